#include "experiments/command_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <charconv>
#include <iostream>

#include "framework/error.hpp"
#include "framework/settings/faults.hpp"
#include "framework/settings/home_folder.hpp"

namespace ferrel::detail {

namespace options = boost::program_options;

CommandLine::CommandLine(std::string command, std::string summary)
    : command_(std::move(command)), summary_(std::move(summary)) {}

CommandLine& CommandLine::positional(std::string name, bool required) {
  positionals_.push_back({std::move(name), required});
  return *this;
}

CommandLine& CommandLine::option(std::string name, std::string placeholder, std::string help) {
  named_.push_back({std::move(name), std::move(placeholder), std::move(help)});
  return *this;
}

CommandLine& CommandLine::repeatable(std::string name, std::string placeholder, std::string help) {
  named_.push_back({std::move(name), std::move(placeholder), std::move(help), true});
  return *this;
}

CommandLine& CommandLine::flag(std::string name, std::string help) {
  return option(std::move(name), "", std::move(help));
}

CommandLine& CommandLine::how() {
  return option("device", "NAME", "auto, cpu, cuda, cuda:N or checked (default: FERREL_DEVICE, or auto)")
      .option("precision", "TYPE", "f32 or f64 (default: FERREL_PRECISION, or f32)")
      .option("threads", "N", "CPU threads (default: FERREL_THREADS, or one for each of the rank's cores)")
      .repeatable("set", "KEY=VALUE", "change a setting; may be repeated");
}

std::string CommandLine::usage() const {
  std::string line = "usage: ferrel " + command_;
  for (const auto& [name, required] : positionals_) line += required ? " " + name : " [" + name + "]";
  return named_.empty() ? line : line + " [options]";
}

bool CommandLine::parse(const Arguments& arguments) {
  options::options_description description("options", 110, 70);
  std::vector<std::string> spellings{"--help"};
  for (const auto& [name, placeholder, help, repeatable] : named_) {
    spellings.push_back("--" + name);
    if (placeholder.empty()) {
      description.add_options()(name.c_str(), help.c_str());
    } else {
      description.add_options()(name.c_str(), options::value<std::string>()->value_name(placeholder), help.c_str());
    }
  }
  description.add_options()("help,h", "show this text");

  Arguments words;
  try {
    // An abbreviation that works today would break when a flag is added.
    const int style = options::command_line_style::unix_style & ~options::command_line_style::allow_guessing;
    const auto parsed = options::command_line_parser(arguments).options(description).style(style).run();
    for (const options::option& item : parsed.options) {
      Arguments& values = item.position_key >= 0 ? words : given_[item.string_key];
      // A shell leaves the ~ of --output=~/runs as it is.
      std::ranges::transform(item.value, std::back_inserter(values), with_home);
    }
  } catch (const options::unknown_option& error) {
    const std::string name = error.get_option_name().substr(0, error.get_option_name().find('='));
    throw InputError(fmt::format("{} has no option {}.{}\n{}", command_, name, did_you_mean(name, spellings), usage()));
  } catch (const options::error& error) {
    throw InputError(fmt::format("{}.\n{}", error.what(), usage()));
  }

  if (has("help")) {
    std::cout << usage() << "\n\n" << summary_ << "\n\n" << description;
    return false;
  }
  for (const Named& named : named_) {
    const Arguments values = all(named.name);
    if (values.size() > 1 && !named.repeatable) throw InputError(fmt::format("--{} is given twice.", named.name));
    if (std::ranges::any_of(values,
                            [](const std::string& value) { return value.empty() || value.starts_with("--"); })) {
      throw InputError(fmt::format("--{} needs a value: --{} {}", named.name, named.name, named.placeholder));
    }
  }
  take_positionals(words);
  return true;
}

void CommandLine::take_positionals(const Arguments& words) {
  if (words.size() > positionals_.size()) {
    throw InputError(fmt::format("'{}' is one argument too many. Put a value with spaces in quotes.\n{}",
                                 words[positionals_.size()], usage()));
  }
  for (std::size_t i = 0; i < positionals_.size(); ++i) {
    if (i < words.size()) {
      given_[positionals_[i].name] = {words[i]};
    } else if (positionals_[i].required) {
      throw InputError(fmt::format("{} is missing.\n{}", positionals_[i].name, usage()));
    }
  }
}

std::vector<std::string> CommandLine::all(const std::string& name) const {
  return has(name) ? given_.at(name) : Arguments{};
}

std::optional<std::string> CommandLine::text(const std::string& name) const {
  const Arguments values = all(name);
  return values.empty() ? std::nullopt : std::optional(values.front());
}

std::int64_t CommandLine::count(const std::string& name, std::int64_t fallback, std::int64_t most) const {
  const std::optional<std::string> given = text(name);
  if (!given) return fallback;
  std::int64_t value = 0;
  const char* last = given->data() + given->size();
  if (std::from_chars(given->data(), last, value).ptr != last || value < 1 || value > most) {
    throw InputError(fmt::format("--{} must be a whole number from 1 to {}, not '{}'.", name, most, *given));
  }
  return value;
}

}  // namespace ferrel::detail
