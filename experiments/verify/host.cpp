#include "experiments/verify/host.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "components/common/fields.hpp"
#include "couplers/branch.hpp"
#include "couplers/model.hpp"
#include "couplers/plan.hpp"
#include "experiments/overrides.hpp"
#include "experiments/run_controls.hpp"
#include "experiments/verify/stand_ins.hpp"
#include "io/experiment_file.hpp"

namespace ferrel::detail::verify {
namespace {

constexpr double spacing_in_radii = 0.267;   // 1700 km on the Earth, which makes 24 elements
constexpr std::int64_t longest_period = 12;  // steps

/// Built-in types that need no options, in an order in which they can run.
constexpr const char* built_in_suppliers[] = {"gases",        "clouds",         "gray",     "betts_miller",
                                              "condensation", "boundary_layer", "fixed_sst"};

/// These take over columns of a surface that another owns, which leaves such columns to them.
constexpr const char* built_in_covers[] = {"land", "sea_ice"};

/// A box takes its size from options of its own.
constexpr std::pair<const char*, const char*> small_boxes[] = {
    {"rayleigh_benard", "{x_modes: 24, z_modes: 12, rayleigh: 1e4, noise: 0.5}"},
    {"taylor_green", "{modes: 8}"},
    {"nonhydrostatic_box",
     "{x_elements: 10, layers: 8, bubble_temperature: -5, mountain_height: 300, diffusivity: 50, absorbing_depth: 2 "
     "km}"}};

Setting entry_of(const std::string& type) { return Setting::map({{"type", Setting::scalar(type)}}); }

std::vector<Setting>& entries_of(Setting& experiment) { return experiment.find("components")->items; }

bool is_users(const Setting* value) { return value != nullptr && is_override(*value); }

bool supplies_grid(const Setting& entry, const Registry& registry) {
  const ComponentType* type = registry.find(text_at(entry, {"type"}));
  return type != nullptr && type->role.supplies_grid;
}

/// An experiment as its components declare it, whatever is wrong with it. Members are in the order of its entries.
struct Draft {
  explicit Draft(const Host& host) : plan(host.experiment, host.registry, Precision::f32, host.services, unheeded) {}

  /// The size of `members` if there is none.
  std::size_t find(const std::string& subject) const {
    const auto& members = plan.members;
    auto found = std::ranges::find(members, subject, &Member::name);
    if (found == members.end())
      found = std::ranges::find(members, subject, [](const Member& member) { return member.declared->owner(); });
    return found - members.begin();
  }
  std::size_t core() const { return std::ranges::find_if(plan.members, &Member::is_core) - plan.members.begin(); }

  bool has(Verb verb, const std::string& name) const {
    return std::ranges::any_of(plan.members, [&](const Member& member) {
      return std::ranges::any_of(member.declared->fields(),
                                 [&](const auto& field) { return field.verb == verb && field.name == name; });
    });
  }

  /// Of imports that have a default, only the subject's.
  std::vector<Need> needs(const std::string& subject) const {
    std::vector<Need> needs;
    for (const Member& member : plan.members) {
      for (const FieldDeclaration& field : member.declared->fields()) {
        const bool takes =
            field.verb == Verb::imports || field.verb == Verb::updates || field.verb == Verb::tendency_of;
        if (!takes || member.declared->find(field.name) || (field.fallback && member.name() != subject)) continue;
        const auto same = std::ranges::find(needs, field.name, [](const Need& need) { return need.declared.name; });
        if (same == needs.end()) {
          needs.emplace_back(field);
        } else if (field.verb == Verb::updates) {
          *same = Need(field);
        } else if (field.verb == Verb::tendency_of) {
          same->declared.verb = field.verb;
        }
      }
    }
    return needs;
  }

  Faults unheeded;
  Plan plan;
};

void shrink(Setting& experiment) {
  experiment.set("resolution", Setting::scalar("1700 km"));
  experiment.set("levels", Setting::scalar("8"));
  experiment.set("duration", Setting::scalar("1 d"));
  for (Setting& entry : entries_of(experiment)) {
    for (const auto& [type, options] : small_boxes) {
      if (text_at(entry, {"type"}) != type) continue;
      for (const auto& [key, value] : parse_yaml(options, "verify").entries) entry.set(key, value);
    }
  }
}

/// The checks choose all of these.
void leave_out_controls(Setting& experiment, Faults& faults) {
  const auto leave_out = [&](Setting& map, const char* key) {
    if (is_users(map.find(key))) faults.add(map.find(key)->where, fmt::format("verify takes no '{}'. Remove it.", key));
    map.erase(key);
  };
  for (const char* key : {"device", "precision", "threads", "output"}) leave_out(experiment, key);
  for (const char* key : RunControls::keys) leave_out(experiment, key);
  for (Setting& entry : entries_of(experiment)) leave_out(entry, "ranks");
}

void find_subject(Host& host, const std::string& subject) {
  std::vector<Setting>& entries = entries_of(host.experiment);
  if (std::ranges::none_of(entries, [&](const Setting& entry) { return supplies_grid(entry, host.registry); }))
    entries.insert(entries.begin(), entry_of("single_column"));
  const Draft draft(host);
  const std::size_t index = draft.find(subject);
  if (index == entries.size()) {
    std::vector<std::string> names;
    for (const Member& member : draft.plan.members) names.push_back(member.name());
    throw InputError(fmt::format("no component of the experiment has the name or type '{}'; the names are {}.{}",
                                 subject, fmt::join(names, ", "), did_you_mean(subject, names)));
  }
  host.name = draft.plan.members[index].name();
  host.type = *host.registry.find(draft.plan.members[index].declared->owner());
  host.is_box = draft.plan.box() != nullptr;
  host.is_surface = std::ranges::any_of(draft.plan.members[index].declared->fields(), [](const auto& field) {
    return field.name == fields::surface_temperature.name && (field.verb == Verb::owns || field.verb == Verb::updates);
  });
  host.planet = draft.plan.surroundings.services.get<Planet>();
  if (host.is_box) return;

  const double spacing = std::round(spacing_in_radii * host.planet.radius);
  if (!is_users(host.experiment.find("resolution"))) host.experiment.set("resolution", Setting::number(spacing));
  for (Setting& entry : entries) {
    if (Setting* own = entry.find("resolution"); own != nullptr && !is_users(own)) *own = Setting::number(2 * spacing);
  }
  // A core meets its forcing in the first step, and all others meet it straight after the core.
  if (draft.plan.members[draft.core()].type->role.name == "dynamics")
    entries.insert(entries.begin() + draft.core() + (index == draft.core() ? 0 : 1), entry_of(forcing_type));
}

/// Whether the type writes something that is needed, and clashes with nobody. A field that is to be changed in place
/// must have its changer's unit and precision, so it is always made up.
bool is_of_use(const ComponentType& type, const Host& host, const Draft& draft) {
  if (std::ranges::count(draft.plan.members, type.default_name(), &Member::name) > 0 ||
      draft.find(type.type) < draft.plan.members.size())
    return false;
  const std::vector<Need> needs = draft.needs(host.name);
  bool is_needed = false;
  for (const FieldReport& field : describe(type, host.registry).fields) {
    if (field.verb != "owns" && field.verb != "adds to") continue;
    if (draft.has(Verb::owns, field.name) || (field.verb == "owns" && draft.has(Verb::adds_to, field.name)))
      return false;
    const auto need = std::ranges::find(needs, field.name, [](const Need& each) { return each.declared.name; });
    if (need != needs.end() && need->declared.verb != Verb::imports) return false;
    is_needed |= need != needs.end();
  }
  return is_needed;
}

void add_suppliers(Host& host) {
  std::vector<Setting>& entries = entries_of(host.experiment);
  const auto first = static_cast<std::ptrdiff_t>(Draft(host).find(host.name));
  for (const char* name : built_in_covers) {
    const ComponentType* type = host.registry.find(name);
    if (type != nullptr && host.type.role.name == "surface" && is_of_use(*type, host, Draft(host)))
      entries.push_back(entry_of(name));
  }
  for (bool has_grown = !host.is_box; has_grown;) {
    const Draft draft(host);
    has_grown = false;
    if (draft.needs(host.name).empty()) return;
    auto place = entries.begin() + first;
    for (const char* name : built_in_suppliers) {
      const ComponentType* type = host.registry.find(name);
      const bool is_there = text_at(*place, {"type"}) == name && type->type != host.type.type;
      if (!is_there && (type == nullptr || !is_of_use(*type, host, draft))) continue;
      if (!is_there) place = entries.insert(place, entry_of(name));
      has_grown |= !is_there;
      ++place;
    }
  }
  std::vector<Need> needs = Draft(host).needs(host.name);
  if (needs.empty()) return;
  host.registry.add(supplier(std::move(needs)));
  entries.insert(entries.begin() + first, entry_of(supplier_type));
}

/// Three periods of two steps or more, so that a restart falls both between the subject's runs and at one.
void set_times(Host& host) {
  const Draft draft(host);
  const std::size_t index = draft.find(host.name);
  Setting& entry = entries_of(host.experiment)[index];
  const Duration step = draft.plan.clock->step();
  std::int64_t period = draft.plan.members[index].period_steps;
  const bool is_chosen = is_users(entry.find("every")) || (entry.find("every") != nullptr && period <= longest_period);
  if (!is_chosen && index != draft.core()) {
    period = 2;
    entry.set("every", Setting::scalar(to_string(period * step)));
  }
  if (!is_users(host.experiment.find("duration")))
    host.experiment.set("duration", Setting::scalar(to_string((period == 1 ? 6 : 3 * period) * step)));
  if (host.experiment.find("dt") == nullptr) host.experiment.set("dt", Setting::scalar(to_string(step)));
}

std::string summary_of(const Host& host) {
  const Model model(host.experiment, host.registry, Precision::f32, host.services);
  std::vector<std::string> others, made_up;
  for (const ComponentReport& component : model.wiring().components) {
    if (component.name == host.name && component.period > model.total_steps() * model.clock().step()) {
      throw InputError(fmt::format("the run is too short for {}. Give a duration of at least {}.", host.name,
                                   to_string(component.period)));
    }
    if (component.type == supplier_type) {
      for (const FieldReport& field : component.fields) made_up.push_back(field.name);
    } else if (component.type == forcing_type) {
      made_up.emplace_back("forcing");
    } else if (component.name != host.name) {
      others.push_back(component.type);
    }
  }
  return fmt::format("{} for {} steps of {}, on {} column{} of {} levels{}{}.{}{}{}", host.type.type,
                     model.total_steps(), to_string(model.clock().step()), model.grid().columns(),
                     model.grid().columns() == 1 ? "" : "s", model.levels(), others.empty() ? "" : ", with ",
                     fmt::join(others, ", "), made_up.empty() ? "" : " Made up: ", fmt::join(made_up, ", "),
                     made_up.empty() ? "" : ".");
}

}  // namespace

Setting bare_experiment(const std::string& type, const Registry& registry) {
  if (type == "output") throw InputError("output streams cannot be verified. Name a type that 'components' may list.");
  if (registry.find(type) == nullptr) {
    throw InputError(fmt::format("there is no component type '{}'.{} 'ferrel components' lists them.", type,
                                 did_you_mean(type, registry.types())));
  }
  // The steps cross the end of a month, in air that is in motion and near saturation.
  Setting experiment = parse_yaml(
      "{start: 2000-01-31 22:00, initial: {type: baroclinic_wave, relative_humidity: 0.9}, components: []}", "verify");
  if (!registry.find(type)->role.supplies_grid) entries_of(experiment).push_back(entry_of("spectral_element"));
  entries_of(experiment).push_back(entry_of(type));
  entries_of(experiment).back().where = "verify " + type;
  return experiment;
}

Host make_host(Setting experiment, const std::string& subject, const std::vector<std::string>& assignments,
               Registry registry, Services services) {
  const auto require_components = [&] {
    const Setting* list = experiment.find("components");
    if (list == nullptr || !list->is_list() || !std::ranges::all_of(list->items, &Setting::is_map))
      throw InputError("the experiment needs a list of 'components', with entries such as '- type: gray'.");
  };
  Faults faults;
  require_components();
  shrink(experiment);
  apply_overrides(experiment, assignments, registry, faults);
  require_components();
  leave_out_controls(experiment, faults);
  faults.throw_if_any();

  Host host{std::move(experiment), std::move(registry), std::move(services)};
  host.registry.add(forcing());
  find_subject(host, subject);
  add_suppliers(host);
  set_times(host);
  host.summary = summary_of(host);
  return host;
}

Setting Host::unforced() const {
  Setting changed = experiment;
  for (Setting& entry : entries_of(changed)) {
    if (text_at(entry, {"type"}) == forcing_type) entry.set("strength", Setting::number(0));
  }
  return changed;
}

Setting Host::elsewhere() const {
  Setting changed = experiment;
  changed.set("seed", Setting::scalar(text_at(changed, {"seed"}) == "1" ? "2" : "1"));
  Setting* constants = changed.find("planet");
  if (constants == nullptr) constants = &changed.set("planet", Setting::map());
  constants->set("gravity", Setting::number(1.01 * planet.gravity));
  return changed;
}

Setting Host::in_one_column() const {
  Setting changed = experiment;
  for (Setting& entry : entries_of(changed)) {
    if (supplies_grid(entry, registry)) entry = entry_of("single_column");
  }
  return changed;
}

}  // namespace ferrel::detail::verify
