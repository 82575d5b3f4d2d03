#include "experiments/reference/catalogue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "components/common/short_names.hpp"
#include "couplers/plan.hpp"
#include "couplers/wiring.hpp"
#include "experiments/builtin.hpp"
#include "experiments/how_keys.hpp"
#include "experiments/plugins.hpp"
#include "experiments/run_controls.hpp"
#include "experiments/shipped.hpp"
#include "framework/settings/option_log.hpp"
#include "io/experiment_file.hpp"

namespace ferrel::detail {
namespace {

/// Between them, these make every map of an experiment declare its keys. They need not be able to run.
constexpr std::array probes{
    "{initial: rest, planet: {topography: {}}, levels: {}, tracers: [a], output: [{}],"
    " components: [{type: single_column}]}",
    "{initial: baroclinic_wave, levels: 32,"
    " components: [{type: spectral_element}, {type: components, resolution: 90 deg}]}",
    "{initial: {file: a.nc, variables: {}}}"};

/// All that is declared for it, every component has.
template <class Real>
struct Blank final : Component {
  void declare(Declarations& /*d*/) override {}
  void run(const Step& /*step*/) override {}
};

const std::string& name_of(const OptionRules& key) { return key.description.key; }

/// The plan also names the program's keys, but has no help for them.
void add(std::vector<Key>& keys, const OptionRules& rules) {
  const auto is_alike = [&](const Key& key) { return name_of(key) == name_of(rules); };
  const auto is_same = [&](const Key& key) {
    return is_alike(key) && (rules.description.help.empty() || key.description.help == rules.description.help);
  };
  if (std::ranges::any_of(keys, is_same)) return;
  std::erase_if(keys, [&](const Key& key) { return is_alike(key) && key.description.help.empty(); });
  const auto alike = std::ranges::find_if(keys, is_alike);
  keys.insert(alike == keys.end() ? alike : alike + 1, Key{rules});
}

/// An inner map's `Options` are named by its path: "planet.topography".
std::vector<Key> keys_of(OptionLog& log, const std::string& owner, const std::string& path) {
  std::vector<Key> keys;
  for (const OptionRules& rules : log.of(owner)) add(keys, rules);
  for (Key& key : keys) {
    if (key.description.type == "setting") key.inside = keys_of(log, path + name_of(key), path + name_of(key) + ".");
  }
  return keys;
}

Key& at(std::vector<Key>& keys, const std::string& name) {
  const auto found = std::ranges::find(keys, name, name_of);
  if (found == keys.end()) throw RunError(fmt::format("nothing declares the key '{}'.", name));
  return *found;
}

/// The program acts on these before anything declares itself.
void declare_first_keys(Faults& faults) {
  Options top("the experiment", Setting::map(), faults);
  top.text("extend").help("An experiment to start from: a file, or a shipped one").optional();
  top.setting("remove").help("With extend: components, streams and keys to leave out, as --set names them").optional();
  top.setting("plugins").help("Files that add types of component").optional();
  read_how_keys(top);
  Options entry("components", Setting::map(), faults);
  entry.text("before").help("With extend: the component before which it runs").optional();
  entry.text("after").help("With extend: the component after which it runs").optional();
}

std::vector<Key> top_keys() {
  Registry registry = builtin_registry();
  registry.add<Blank>("components", "");
  OptionLog log;
  Faults unheeded;
  for (const char* probe : probes) {
    const Plan plan(parse_yaml(probe, ""), registry, Precision::f64, builtin_services(), unheeded);
  }
  Setting nothing;
  take_run_controls(nothing, unheeded);
  declare_first_keys(unheeded);

  std::vector<Key> top = keys_of(log, "the experiment", "");
  for (const char* key : {"planet", "levels"}) at(top, key).form = Key::Form::map;
  for (const char* key : {"components", "output", "tracers"}) at(top, key).form = Key::Form::list;
  for (const char* key : {"plugins", "remove"}) at(top, key).form = Key::Form::words;
  for (Key& key : at(top, "levels").inside) key.form = Key::Form::list;
  at(top, "name").description.default_value.clear();  // the program gives it the file's
  at(top, "calendar").examples = Calendar::names();
  at(top, "extend").examples = shipped_experiments();
  Key& initial = at(top, "initial");
  initial.examples = at(initial.inside, "type").choices;
  at(initial.inside, "file").description.required = false;  // a type will do
  Key& fields = at(at(top, "output").inside, "fields");
  fields.form = Key::Form::words;
  for (const ShortName& field : short_names()) fields.examples.emplace_back(field.name);
  return top;
}

/// Adds what a type declares when it is given no option, or one.
void probe(TypeDescription& description, const Registry& registry, Setting options) {
  const std::string& type = description.type->type;
  std::string note;
  for (const auto& [key, value] : options.entries) note = key + ": " + value.text;
  options.set("type", Setting::scalar(type));
  const Setting experiment =
      Setting::map({{"duration", Setting::scalar("1 d")}, {"components", Setting::list({std::move(options)})}});
  OptionLog log;
  Faults unheeded;
  const Plan plan(experiment, registry, Precision::f64, {}, unheeded);
  const ComponentReport report = report_of(plan.members.back());
  if (note.empty()) description.period = plan.members.back().declared->usual_period().value_or(Duration{0});
  for (const OptionRules& rules : log.of(type)) {
    const bool is_own = std::ranges::count(report.options, name_of(rules), &OptionDescription::key) > 0;
    if (is_own && std::ranges::count(description.options, name_of(rules), name_of) == 0)
      description.options.push_back({rules});
  }
  for (const FieldReport& field : report.fields) {
    const auto is_same = [&](const FieldReport& other) { return other.verb == field.verb && other.name == field.name; };
    if (std::ranges::any_of(description.fields, is_same)) continue;
    description.fields.push_back({field.verb, field.name, field.unit, note});
  }
}

/// A type may declare some options and fields only for other values of its flags and choices, so each is tried.
TypeDescription describe_fully(const ComponentType& type, const Registry& registry) {
  TypeDescription description{&type};
  probe(description, registry, Setting::map());
  for (const Key& key : std::vector(description.options)) {
    const std::vector<std::string> values =
        key.description.type == "flag" ? std::vector<std::string>{"true", "false"} : key.choices;
    for (const std::string& value : values) {
      if (value != key.description.default_value)
        probe(description, registry, Setting::map({{name_of(key), Setting::scalar(value)}}));
    }
  }
  return description;
}

}  // namespace

Registry registry_of(const CommandLine& line) {
  Setting no_experiment;
  std::vector<std::string> assignments = line.all("set");
  Registry registry = take_plugins(no_experiment, assignments).registry;
  if (assignments.empty()) return registry;
  throw InputError(fmt::format("--set {}: this command can set only 'plugins'.", assignments.front()));
}

Catalogue catalogue_of(const Registry& registry) {
  Catalogue catalogue{top_keys()};
  for (const std::string& type : registry.types()) {
    if (type != "output") catalogue.types.push_back(describe_fully(*registry.find(type), registry));
  }
  return catalogue;
}

}  // namespace ferrel::detail
