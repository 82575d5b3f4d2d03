#include "experiments/reference/schema.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace ferrel::detail {
namespace {

using Json = nlohmann::ordered_json;

// YAML calls "400 km" a string, and any value may stand in quotes. These catch slips; Ferrel itself checks the units.
constexpr const char* number_pattern = R"(^\s*[-+]?\.?[0-9][^,]*$)";
constexpr const char* time_pattern = R"(^\s*\+?\.?[0-9][^,]*[A-Za-z]\s*$)";
constexpr const char* flag_pattern = "^(true|True|TRUE|false|False|FALSE)$";

/// The number or flag that YAML makes of the text, if it does.
Json typed(const std::string& text) {
  const Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  return value.is_number() || value.is_boolean() ? value : Json(text);
}

std::string help_of(const Key& key) {
  const OptionDescription& option = key.description;
  std::string text = option.help.empty() ? "" : option.help + ".";
  if (!option.unit.empty() && option.unit != "1") text += fmt::format("\nUnit: {}, or any that converts.", option.unit);
  if (!option.bounds.empty() && key.choices.empty()) text += fmt::format("\nRange: {}.", option.bounds);
  if (!option.default_value.empty()) text += fmt::format("\nDefault: {}.", option.default_value);
  return text;
}

/// Editors show the advice in place of the pattern.
Json spelt_as(const Json& types, const char* pattern, const char* advice) {
  return {{"type", types}, {"pattern", pattern}, {"patternErrorMessage", advice}};
}

Json number_schema(const Key& key) {
  Json schema =
      spelt_as(Json::array({key.description.type, "string"}), number_pattern, "Give a number, with no comma.");
  if (std::isfinite(key.lowest)) schema["minimum"] = key.lowest;
  if (std::isfinite(key.highest)) schema["maximum"] = key.highest;
  if (key.positive) schema["exclusiveMinimum"] = 0;
  return schema;
}

Json time_schema() {
  constexpr const char* advice = "Give a time with its unit, such as 1.5 h or 30 d.";
  Json schema = spelt_as("string", time_pattern, advice);
  schema["errorMessage"] = advice;  // for a bare number
  return schema;
}

Json choice_schema(const Key& key) {
  Json values(key.choices);
  for (const std::string& choice : key.choices) {
    if (!typed(choice).is_string()) values.push_back(typed(choice));
  }
  return {{"enum", values}};
}

Json map_schema(const std::vector<Key>& keys);

/// Rules for keys hold only if the value is a map, so a word may stand for one.
Json setting_schema(const Key& key) {
  Json schema = key.inside.empty() ? Json::object() : map_schema(key.inside);
  if (key.form == Key::Form::map) schema["type"] = "object";
  if (key.form == Key::Form::words) schema["items"]["examples"] = key.examples;
  return key.form == Key::Form::list ? Json{{"type", "array"}, {"items", schema}} : schema;
}

Json value_schema(const Key& key) {
  const std::string& type = key.description.type;
  if (type == "number" || type == "integer") return number_schema(key);
  if (type == "duration" || type == "period") return time_schema();
  if (type == "flag") return spelt_as(Json::array({"boolean", "string"}), flag_pattern, "Give true or false.");
  if (type == "choice") return choice_schema(key);
  if (type == "text") return {{"type", Json::array({"string", "number"})}};
  return setting_schema(key);
}

Json map_schema(const std::vector<Key>& keys) {
  Json properties = Json::object();
  for (const Key& key : keys) {
    Json schema{{"description", help_of(key)}};
    schema.update(value_schema(key));
    if (!key.description.default_value.empty()) schema["default"] = typed(key.description.default_value);
    if (!key.examples.empty() && key.form != Key::Form::words) schema["examples"] = key.examples;
    Json& property = properties[key.description.key];
    if (!property.is_null()) {
      schema = {{"description", property["description"].get<std::string>() + "\n\n" + help_of(key)},
                {"anyOf", Json::array({property, schema})}};
    }
    property = schema;
  }
  return {{"properties", properties}, {"additionalProperties", false}};
}

/// The keys that must be given, at every depth.
Json demands_of(const std::vector<Key>& keys) {
  Json demands = Json::object();
  for (const Key& key : keys) {
    if (key.description.required) demands["required"].push_back(key.description.key);
    if (const Json inner = demands_of(key.inside); !inner.empty())
      demands["properties"][key.description.key] = key.form == Key::Form::list ? Json{{"items", inner}} : inner;
  }
  return demands;
}

Json has_key(const char* key) { return {{"required", Json::array({key})}}; }

/// Which further keys an entry of `components` takes follows from its type.
void add_types(Json& entry, const std::vector<TypeDescription>& types) {
  entry["type"] = "object";
  entry.erase("additionalProperties");
  Json known = Json::array();
  for (const TypeDescription& description : types) {
    const ComponentType& type = *description.type;
    known.push_back({{"const", type.type}, {"description", type.help}});
    Json is_of_type = has_key("type");
    is_of_type["properties"]["type"]["const"] = type.type;
    Json options = map_schema(description.options);
    for (const auto& common : entry["properties"].items()) options["properties"].emplace(common.key(), true);
    entry["allOf"].push_back({{"if", is_of_type}, {"then", options}});
  }
  known.push_back({{"type", "string"}});
  entry["properties"]["type"]["anyOf"] = known;
}

Json only_types(const std::vector<TypeDescription>& types) {
  Json schema;
  Json& names = schema["properties"]["components"]["items"]["properties"]["type"]["enum"];
  for (const TypeDescription& description : types) names.push_back(description.type->type);
  return schema;
}

}  // namespace

std::string schema_text(const Catalogue& catalogue) {
  Json schema{
      {"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "Ferrel experiment"}, {"type", "object"}};
  schema.update(map_schema(catalogue.top));
  add_types(schema["properties"]["components"]["items"], catalogue.types);
  // A file may inherit what it must have, and its plugins may bring types of which this schema knows nothing.
  schema["allOf"].push_back({{"if", has_key("extend")}, {"else", demands_of(catalogue.top)}});
  schema["allOf"].push_back({{"if", has_key("plugins")}, {"else", only_types(catalogue.types)}});
  return schema.dump(1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

void schema_command(const Arguments& arguments) {
  CommandLine line("schema", "Prints a JSON Schema of experiment files, which gives editors completion and help.");
  line.repeatable("set", "plugins=FILES", "add the types of these plugins");
  if (!line.parse(arguments)) return;
  const Registry registry = registry_of(line);
  fmt::print("{}", schema_text(catalogue_of(registry)));
}

}  // namespace ferrel::detail
