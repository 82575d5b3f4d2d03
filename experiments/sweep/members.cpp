#include "experiments/sweep/members.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <boost/crc.hpp>
#include <functional>
#include <locale>
#include <map>

#include "experiments/key_path.hpp"
#include "framework/error.hpp"

namespace ferrel::detail {
namespace {

constexpr std::size_t most_keys = 4;
constexpr std::size_t most_members = 1000;
constexpr std::size_t longest_label = 50;  // with checksums, most_keys of them fit the 255 bytes of a file's name
constexpr std::string_view digits = "0123456789";
constexpr std::size_t nowhere = std::string_view::npos;

bool is_in(char letter, std::string_view set) { return set.find(letter) != nowhere; }

/// Of the first value. As for --set, it is YAML if it starts with a bracket or a quote, and may then hold commas.
std::size_t end_of_value(std::string_view text) {
  if (const std::size_t first = text.find_first_not_of(' '); first == nowhere || !is_in(text[first], "[{\"'"))
    return text.find(',');
  int depth = 0;
  char quote = 0;
  char before = ',';  // spaces aside
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (quote != 0) {
      if (quote == '"' && letter == '\\') ++i;
      if (letter == quote) quote = 0;
    } else if (is_in(letter, "\"'") && is_in(before, "[{,:'")) {
      quote = letter;
    } else if (is_in(letter, "[]{}")) {
      depth += is_in(letter, "[{") ? 1 : -1;
    } else if (letter == ',' && depth <= 0) {
      return i;
    }
    if (letter != ' ') before = letter;
  }
  return nowhere;
}

bool is_whole_number(std::string_view text) {
  if (!text.empty() && is_in(text.front(), "+-")) text.remove_prefix(1);
  return !text.empty() && text.find_first_not_of(digits) == nowhere;
}

/// "2,5m", "1,5e-3" and "0,05" read better as one number than as two. "2,5" and "1,2.5" are two.
void refuse_decimal_comma(const std::string& left, std::string_view right) {
  const std::size_t figures = std::min(right.find_first_not_of(digits), right.size());
  if (!is_whole_number(left) || figures == 0 || right.substr(figures).starts_with('.')) return;
  if (figures == right.size() && (figures == 1 || right.front() != '0')) return;
  throw InputError(
      fmt::format("'{0},{1}' may be one number or two. Write decimals with a point and thousands with no comma. If it "
                  "is two values, give each its unit, or put a space after the comma: '{0}, {1}'.",
                  left, right));
}

/// "400 ppm" is "400ppm".
std::string closed_up(std::string value) {
  const std::size_t space = value.find_first_not_of("0123456789.eE+-");
  if (space > 0 && space < value.size() - 1 && value[space] == ' ' &&
      std::isalpha(value[space + 1], std::locale::classic())) {
    value.erase(space, 1);
  }
  return value;
}

/// KEY=VALUE if that needs no quotes in a shell. If not, what can be kept of it, and a checksum of the whole.
std::string label_of(const std::string& key, const std::string& value) {
  const std::string whole = key + "=" + closed_up(value);
  std::string label;
  for (const char letter : whole) {
    if (std::isalnum(letter, std::locale::classic()) || is_in(letter, "._+-=")) {
      label += letter;
    } else if (!label.empty() && !is_in(label.back(), "_=")) {
      label += '_';
    }
  }
  if (label == whole && label.size() <= longest_label) return label;
  label.resize(std::min(label.size(), longest_label));
  if (label.ends_with('_')) label.pop_back();
  boost::crc_32_type checksum;
  checksum.process_bytes(whole.data(), whole.size());
  return fmt::format("{}-{:08x}", label, checksum.checksum());
}

SweptKey read_sweep(const std::string& assignment) {
  SweptKey swept{key_of(assignment)};
  if (swept.key.empty() || assignment.find('=') == nowhere)
    throw InputError("write KEY=a,b,c, such as seed=1,2,3 or gases.co2=280ppm,560ppm.");
  std::map<std::string, std::string> by_label;
  for (std::string_view rest = std::string_view(assignment).substr(assignment.find('=') + 1);;) {
    const std::size_t end = end_of_value(rest);
    const std::string value = boost::trim_copy(std::string(rest.substr(0, end)));
    if (value.empty()) throw InputError("a value is empty. Remove the comma, or give a value.");
    if (!swept.values.empty() && rest.front() != ' ') refuse_decimal_comma(swept.values.back(), value);
    if (const auto [twin, is_new] = by_label.try_emplace(label_of(swept.key, value), value); !is_new) {
      throw InputError(
          fmt::format("'{}' is given twice. Commas part the values, and decimals take a point.", twin->second));
    }
    swept.values.push_back(value);
    if (end == nowhere) return swept;
    rest.remove_prefix(end + 1);
  }
}

/// Puts what `replacement` gives in the place of each "--NAME VALUE" and "--NAME=VALUE".
Arguments replace_option(const Arguments& arguments, const std::string& name,
                         const std::function<Arguments()>& replacement) {
  Arguments result;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const bool is_apart = arguments[i] == "--" + name;
    if (is_apart || arguments[i].starts_with("--" + name + "=")) {
      std::ranges::copy(replacement(), std::back_inserter(result));
      if (is_apart) ++i;
    } else {
      result.push_back(arguments[i]);
    }
  }
  return result;
}

}  // namespace

std::vector<SweptKey> swept_keys(const CommandLine& line) {
  if (line.all("sweep").size() > most_keys)
    throw InputError(fmt::format("--sweep is given {} times; the limit is {}.", line.all("sweep").size(), most_keys));
  const std::vector<std::string> assignments = line.all("set");
  std::vector<SweptKey> keys;
  std::size_t count = 1;
  for (const std::string& assignment : line.all("sweep")) {
    try {
      SweptKey swept = read_sweep(assignment);
      if (std::ranges::count(keys, swept.key, &SweptKey::key) + std::ranges::count(assignments, swept.key, key_of) > 0)
        throw InputError(fmt::format("another --sweep or --set also gives '{}'. Remove one.", swept.key));
      count *= swept.values.size();
      keys.push_back(std::move(swept));
    } catch (const InputError& error) {
      throw InputError(fmt::format("--sweep {}: {}", assignment, error.what()));
    }
    if (count > most_members)
      throw InputError(fmt::format("--sweep gives more than the limit of {} runs. Split the sweep.", most_members));
  }
  return keys;
}

std::vector<SweepMember> sweep_members(const std::vector<SweptKey>& keys, const Arguments& arguments) {
  std::size_t count = 1;
  for (const SweptKey& swept : keys) count *= swept.values.size();
  std::vector<SweepMember> members(count);
  for (std::size_t place = 0; place < count; ++place) {
    SweepMember& member = members[place];
    auto swept = keys.begin();
    std::size_t stride = count;
    member.arguments = replace_option(arguments, "sweep", [&] {
      const auto& [key, values] = *swept++;
      stride /= values.size();
      const std::string& value = values[place / stride % values.size()];
      member.label += (member.label.empty() ? "" : ",") + label_of(key, value);
      return Arguments{"--set", key + "=" + value, "--sweep", key + "=" + value};
    });
  }
  return members;
}

std::string sweep_text(const SweptKey& swept) {
  const std::size_t count = swept.values.size();
  return fmt::format("{} takes {} value{}: {}", swept.key, count, count == 1 ? "" : "s",
                     fmt::join(swept.values, " | "));
}

Arguments without_option(const Arguments& arguments, const std::string& name) {
  return replace_option(arguments, name, [] { return Arguments{}; });
}

}  // namespace ferrel::detail
