#include "experiments/reference/markdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>
#include <charconv>

namespace ferrel::detail {
namespace {

constexpr std::string_view preface = R"(# Reference

Every key of an experiment, and every type of component, as the program declares them. Do not edit this page:
`ferrel components --markdown` writes it. A number may be given in any unit that converts to the one shown, and a time
should have its unit; see [values](running.md#values). Defaults are those on Earth.
)";

/// A declaration's words stay text, whatever marks they hold.
std::string plain(std::string_view words) {
  std::string text;
  bool is_code = false;
  for (const char letter : words) {
    if (letter == '`') is_code = !is_code;
    if (letter == '|' || (!is_code && (letter == '*' || letter == '<'))) text += '\\';
    text += letter == '\n' ? ' ' : letter;
  }
  return text;
}

std::string anchor_of(std::string heading) {
  std::erase(heading, '.');
  return heading;
}

/// Of a default or of bounds: without the unit, which stands beside it, and without the digits in which builds differ.
std::string figures(std::string text, const std::string& unit) {
  if (unit != "1" && text.ends_with(" " + unit)) text.resize(text.size() - unit.size() - 1);
  std::vector<std::string> words;
  boost::split(words, text, boost::is_space());
  for (std::string& word : words) {
    double value = 0;
    const char* last = word.data() + word.size();
    if (!word.empty() && std::from_chars(word.data(), last, value).ptr == last) word = fmt::format("{:.9g}", value);
  }
  return boost::join(words, " ");
}

std::string default_text(const OptionDescription& option) {
  if (option.required) return "required";
  return plain(option.type == "number" ? figures(option.default_value, option.unit) : option.default_value);
}

std::string value_text(const Key& key, const std::string& path) {
  const OptionDescription& option = key.description;
  if (!key.inside.empty()) return fmt::format("see [{}](#{})", path, anchor_of(path));
  if (!key.choices.empty()) return plain(fmt::format("`{}`", fmt::join(key.choices, "`, `")));
  if (key.form == Key::Form::words) return "word or list";
  if (key.form == Key::Form::list) return "list";
  if (option.type == "setting") return "as described";
  if (option.type == "flag") return "`true`, `false`";
  std::string kind = option.type;
  if (option.type == "duration") kind = "time";
  if (option.type == "period") kind = "time or months";
  if (!option.unit.empty() && option.unit != "1") kind = option.unit;
  return plain(option.bounds.empty() ? kind : kind + ", " + figures(option.bounds, option.unit));
}

std::string table_of(const std::vector<Key>& keys, const std::string& path) {
  std::string text = "\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
  for (const Key& key : keys) {
    const OptionDescription& option = key.description;
    text += fmt::format("| `{}` | {} | {} | {} |\n", option.key, value_text(key, path + option.key),
                        default_text(option), plain(option.help));
  }
  return text;
}

std::string inner_tables(const std::vector<Key>& keys, const std::string& path) {
  std::string text;
  for (const Key& key : keys) {
    if (key.inside.empty()) continue;
    const std::string name = path + key.description.key;
    text += fmt::format("\n### {}\n{}{}", name, table_of(key.inside, name + "."), inner_tables(key.inside, name + "."));
  }
  return text;
}

/// One line for each verb, and for each option that adds fields.
std::string field_list(const std::vector<FieldReport>& fields) {
  std::string text;
  for (auto first = fields.begin(); first != fields.end(); ++first) {
    const auto is_alike = [&](const FieldReport& field) {
      return field.verb == first->verb && field.note == first->note;
    };
    if (first->verb == "state" || std::any_of(fields.begin(), first, is_alike)) continue;
    std::vector<std::string> names;
    for (const FieldReport& field : fields) {
      if (is_alike(field)) names.push_back(fmt::format("`{}` ({})", field.name, plain(field.unit)));
    }
    text += fmt::format("- **{}**{}: {}\n", first->verb,
                        first->note.empty() ? "" : fmt::format(", with `{}`", first->note), fmt::join(names, ", "));
  }
  return text.empty() ? "" : "\n" + text;
}

std::string section_of(const TypeDescription& description) {
  const ComponentType& type = *description.type;
  std::string text = fmt::format("\n### {}\n\n{}.", type.type, plain(type.help));
  if (!type.role.name.empty()) text += fmt::format(" Its role is `{}`.", type.role.name);
  if (description.period > Duration{0})
    text += fmt::format(" By default it runs every {}.", to_string(description.period));
  text += description.options.empty() ? " It has no options.\n" : "\n" + table_of(description.options, "");
  return text + field_list(description.fields);
}

}  // namespace

std::string reference_text(const Catalogue& catalogue) {
  std::string text =
      fmt::format("{}\n## Experiment\n{}{}", preface, table_of(catalogue.top, ""), inner_tables(catalogue.top, ""));
  text +=
      "\n## Types of component\n\nEach also takes [the keys of all components](#components). Its [fields]"
      "(components.md#fields) are those that it\ndeclares when it is alone; `ferrel check` shows them in an experiment."
      "\n\n| Type | Role | What it is |\n|---|---|---|\n";
  for (const TypeDescription& description : catalogue.types) {
    const ComponentType& type = *description.type;
    text += fmt::format("| [{0}](#{0}) | {1} | {2} |\n", type.type, type.role.name, plain(type.help));
  }
  for (const TypeDescription& description : catalogue.types) text += section_of(description);
  return text;
}

}  // namespace ferrel::detail
