#include "couplers/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "components/common/hybrid_levels.hpp"
#include "components/common/initial_files.hpp"
#include "components/common/planet.hpp"
#include "couplers/own_grid.hpp"
#include "couplers/range_checks.kernels.hpp"
#include "couplers/world_builder.hpp"
#include "framework/component/framework_keys.hpp"
#include "framework/component/supplier.hpp"
#include "framework/grid/cells.hpp"

namespace ferrel::detail {
namespace {

constexpr double most_columns = 2e7;
constexpr std::size_t most_members = 256;
/// The program takes these out of an experiment before it builds a model.
constexpr std::array program_keys{"checkpoint", "wall_limit", "trace_hashes", "device",
                                  "precision",  "threads",    "plugins"};
constexpr std::array planetary_keys{"planet", "resolution", "levels", "initial", "tracers"};
/// No component may be called so. A new top-level key must not join them, since that would break experiments.
constexpr std::array reserved_names{"format",     "name",   "calendar",  "start",   "duration", "dt",         "planet",
                                    "resolution", "levels", "seed",      "initial", "tracers",  "components", "output",
                                    "checkpoint", "device", "precision", "threads", "coupler"};

/// Gives a default to a key whose text a parser refuses, and reports why.
template <class T, class Parse>
T parsed(Options& options, const char* key, const Parse& parse, T harmless) {
  try {
    return parse();
  } catch (const InputError& error) {
    options.fault(key, error.what());
    return harmless;
  }
}

const std::vector<Setting>& entries(Options& top, const char* key, const Setting* list, const char* example) {
  static const std::vector<Setting> none;
  if (list == nullptr) return none;
  if (!list->is_list()) top.fault(key, fmt::format("must be a list, with entries such as '- {}'.", example));
  if (list->items.size() <= most_members) return list->items;
  top.fault(key, fmt::format("has {} entries; the limit is {}.", list->items.size(), most_members));
  return none;
}

double usual_spacing(const Planet& planet) { return Resolution{}.spacing * (planet.radius / Planet{}.radius); }

HybridLevels usual_levels(const Planet& planet) {
  Faults none;
  Options nothing_given("", Setting::map(), none);
  return read_levels(nothing_given, planet);
}

bool has_levels(const Member& member) {
  return std::ranges::any_of(member.declared->fields(), [](const FieldDeclaration& field) {
    return field.levels == Levels::centres || field.levels == Levels::faces;
  });
}

bool is_change(const FieldDeclaration& field) { return field.verb == Verb::updates || field.verb == Verb::tendency_of; }

std::vector<Demand::Use> uses_of(const std::vector<Member>& members) {
  std::vector<Demand::Use> uses;
  for (std::size_t place = 0; place < members.size(); ++place) {
    for (const FieldDeclaration& field : members[place].declared->fields()) {
      if (field.verb != Verb::state && field.verb != Verb::scratch)
        uses.push_back({members[place].name(), place, &field});
    }
  }
  return uses;
}

bool is_plain_name(const std::string& name) {
  return !name.empty() &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; });
}

}  // namespace

Duration choose_step(double limit, const std::vector<Duration>& periods) {
  std::int64_t common = Duration(std::chrono::hours(1)).count();
  for (const Duration period : periods) common = std::gcd(common, period.count());
  for (std::int64_t grain = 1'000'000; grain >= 1; grain /= 1000) {
    const auto most = static_cast<std::int64_t>(std::min(limit * 1e6, static_cast<double>(common)));
    for (std::int64_t step = most / grain * grain; step > 0; step -= grain) {
      if (common % step == 0) return Duration(step);
    }
  }
  return Duration(1);
}

Plan::Plan(const Setting& experiment, const Registry& registry, Precision precision, Services services,
           Faults& faults) {
  surroundings.services = std::move(services);
  if (surroundings.services.find<Log>() == nullptr) surroundings.services.provide(Log{});
  if (surroundings.services.find<Communicator>() == nullptr) surroundings.services.provide(Communicator{});

  Options top("the experiment", experiment, faults);
  top.integer("format").help("Version of this file's format").within(1, 1).or_default(1);
  top.text("name").help("Names the run; by default after its file").or_default("experiment");
  const std::string calendar_name = top.text("calendar").help("A CF calendar").or_default("noleap");
  const Calendar calendar = parsed(top, "calendar", [&] { return Calendar::named(calendar_name); }, Calendar{});
  const std::string start_text = top.text("start").help("Date of the first step").or_default("2000-01-01");
  const Date start = parsed(top, "start", [&] { return calendar.parse(start_text); }, Date{});
  const Period duration = top.period("duration").help("Length of the run").required();
  const std::optional<Duration> given_step =
      top.duration("dt").help("Coupling step; by default the longest that suits all components").positive().optional();
  surroundings.services.provide(world_builder(registry));
  read_world(top);

  const Setting* components = top.setting("components").help("In the order in which they run").required();
  const Setting* output = top.setting("output").help("Output streams").optional();
  for (const Setting& entry : entries(top, "components", components, "type: gray"))
    add_component(entry, registry, precision, top);
  supply_core(registry, precision, top);
  for (const Setting& entry : entries(top, "output", output, "{name: daily, fields: [ps], every: 1 d}"))
    add_stream(entry, registry, precision, top);
  check_names();
  for (const char* key : program_keys) {
    if (top.setting(key).optional() != nullptr)
      faults.warn(top.where(key), fmt::format("'{}' steers the ferrel program; a Model does not act on it.", key));
  }
  top.finish();

  const auto core = std::ranges::find_if(members, &Member::is_core);
  if (core == members.end()) faults.throw_if_any();
  take_grid(*core);
  for (Member& member : members) {
    if (!member.is_core && !member.is_stream && !is_supplier(*member.type)) declare(member);
  }
  for (std::size_t place = 0; place < members.size(); ++place) {
    if (!is_supplier(*members[place].type)) continue;
    const Period reach{duration.months, duration.fixed + members[place].lag};  // of its clock
    surroundings.services.provide(Demand{calendar, start, reach, place, uses_of(members)});
    declare(members[place]);
  }
  declare(*core);
  for (Member& member : members) {
    if (!member.is_stream) declare_dependent(member);
  }
  place_stray_keys(experiment, top);
  offer_tendencies();
  schedule(top, calendar, start, duration, given_step);

  // Streams have no say in the step, so they can check their periods against it. This copy of the clock never advances.
  surroundings.services.provide(Clock(calendar, start, clock.value().step()));
  if (has_unknown_type_)
    faults.throw_if_any();  // its fields are missing, which would only give faults that follow from it
  for (Member& member : members) {
    if (!member.is_stream) continue;
    declare(member);
    declare_dependent(member);
  }

  pin_members(top);
  resolved = top.resolved();
  box() != nullptr ? leave_planet_out(top) : warn_of_idle_settings(top);
  for (const char* key : program_keys) resolved.erase(key);
  top_keys = top.described();
}

void Plan::read_world(Options& top) {
  const Setting* given = top.setting("planet").help("Planetary constants; Earth's by default").optional();
  Options planet_options("planet", given != nullptr ? *given : Setting::map(), top.faults());
  const Planet planet = read_planet(planet_options);

  double spacing =
      top.option("resolution", "m").help("Mean spacing of columns").positive().or_default(usual_spacing(planet));
  if (const double columns = planet.area() / (spacing * spacing); columns > most_columns) {
    top.fault(
        "resolution",
        fmt::format("{:g} m means {:.2g} columns, and the limit is {:g}. Give a larger value, with its unit: 400 km.",
                    spacing, columns, most_columns));
    spacing = usual_spacing(planet);
  }
  const HybridLevels levels = read_levels(top, planet);
  const auto seed = top.integer("seed").help("Of all random numbers").at_least(0).or_default(0);

  surroundings.levels = levels.layers();
  surroundings.services.provide(planet);
  surroundings.services.provide(Resolution{spacing});
  surroundings.services.provide(levels);
  surroundings.services.provide(Seed{static_cast<std::uint64_t>(seed)});
  surroundings.services.provide(read_initial_state(top, planet_options, surroundings.services));
  planet_options.finish();
  planet_keys = planet_options.described();
  top.pin("planet", planet_options.resolved());
}

void Plan::add_component(const Setting& entry, const Registry& registry, Precision precision, Options& top) {
  const Setting* type_name = entry.find("type");
  const ComponentType* type = type_name != nullptr ? registry.find(type_name->text) : nullptr;
  if (type == nullptr || type->type == "output") {
    has_unknown_type_ = true;
    if (type_name == nullptr) {
      top.faults().add(entry.where,
                       fmt::format("The component '{}' needs a type, as in '- type: gray'.", to_string(entry)));
    } else if (type != nullptr) {
      top.faults().add(type_name->where, "Output streams are listed under the key 'output', not 'components'.");
    } else {
      top.faults().add(type_name->where,
                       fmt::format("There is no component type '{}'.{} 'ferrel components' lists them.",
                                   to_string(*type_name), did_you_mean(type_name->text, registry.types())));
    }
    return;
  }
  const Setting* given_name = entry.find("name");
  const std::string name = given_name != nullptr ? given_name->text : default_name(*type, entry);
  Member& member = members.emplace_back(
      Member{.type = type,
             .component = type->make(precision),
             .declared = std::make_unique<Declaration>(name, type->type, entry, top.faults(), surroundings),
             .is_core = type->role.supplies_grid});
  member.declared->text("type").help("What the component is").required();
  member.declared->text("name").help("By default its role, or else its type").optional();
  member.every = member.declared->duration("every").help("Time between runs").positive().optional();
  member.lag = member.declared->duration("lag")
                   .help("By which its results come late")
                   .at_least(0)
                   .optional()
                   .value_or(Duration{0});
  member.ranks = read_own_ranks(*member.declared);
  if (entry.find("resolution") == nullptr) return;
  if (member.is_core) {
    member.declared->text("resolution").optional();
    member.declared->fault("resolution", "the core's grid is the model's. Give 'resolution' at the top level instead.");
  } else {
    member.component = on_own_grid(std::move(member.component), type->role);
  }
}

void Plan::add_stream(const Setting& entry, const Registry& registry, Precision precision, Options& top) {
  const ComponentType* type = registry.find("output");
  if (type == nullptr) return top.fault("output", "this program has no output component.");
  const Setting* name = entry.find("name");
  Member& member = members.emplace_back(
      Member{.type = type,
             .component = type->make(precision),
             .declared = std::make_unique<Declaration>(name != nullptr ? name->text : "output", "output", entry,
                                                       top.faults(), surroundings),
             .is_stream = true});
  member.declared->text("name").help("Names the file").required();
}

void Plan::supply_core(const Registry& registry, Precision precision, Options& top) {
  const auto cores = std::ranges::count_if(members, &Member::is_core);
  if (cores > 1) top.fault("components", "more than one supplies the grid; keep one dynamical core.");
  if (cores > 0 || has_unknown_type_) return;
  add_component(Setting::map({{"type", Setting::scalar("single_column")}}, top.where("components")), registry,
                precision, top);
  if (!has_unknown_type_) std::rotate(members.begin(), members.end() - 1, members.end());
}

void Plan::take_grid(Member& core) {
  Declaration& declared = *core.declared;
  Faults& faults = declared.faults();
  if (auto* box_core = dynamic_cast<BoxCore*>(core.component.get())) {
    surroundings.services.provide(box_core->make_box(declared));
    surroundings.levels = static_cast<int>(box()->vertical.values.size());
    if (constexpr int most_levels = 1 << RangeRecord::row_bits; surroundings.levels > most_levels) {
      declared.fault("type", fmt::format("has {} levels; the limit is {}.", surroundings.levels, most_levels));
    }
    surroundings.grid = std::make_shared<Grid>(grid_of(*box()));
    for (const Member& member : members) {
      if (member.type->role.name != "radiation" && member.type->role.name != "surface") continue;
      member.declared->fault("type", fmt::format("needs a planet, but {} is a box. Remove one.", declared.owner()));
    }
  } else {
    surroundings.grid = core.component->make_grid(declared);
    const auto* supplier = dynamic_cast<const CellSupplier*>(core.component.get());
    surroundings.services.provide(supplier != nullptr ? supplier->cells() : Cells{});
    if (supplier != nullptr) surroundings.services.provide(supplier->mesh_maker());
  }
  if (!surroundings.grid) {
    faults.throw_if_any();
    throw RunError(fmt::format("{} has the role that supplies the grid, but gave none.", core.name()));
  }
  if (const int ranks = declared.ranks().size(); surroundings.grid->ranks().size() != ranks) {
    declared.fault("type", fmt::format("does not split its grid among ranks. Run it on one rank, not {}.", ranks));
    faults.throw_if_any();
  }
}

void Plan::check_names() const {
  for (auto member = members.begin(); member != members.end(); ++member) {
    const std::string& name = member->name();
    const auto twin = std::find_if(members.begin(), member, [&](const Member& other) {
      return other.name() == name && other.is_stream == member->is_stream;
    });
    if (twin != member) {
      member->declared->fault(
          "name", fmt::format("'{}' is already the name of the entry at {}. Remove one, or give it another 'name'.",
                              name, twin->declared->where()));
    }
    if (member->is_stream) continue;
    if (std::ranges::count(reserved_names, name) > 0) {
      member->declared->fault(
          "name", fmt::format("'{}' is reserved for a top-level key or the framework; choose another.", name));
    } else if (!is_plain_name(name)) {
      member->declared->fault("name", fmt::format("'{}' must be made of letters, digits, '_' and '-'.", name));
    }
  }
}

/// Adds to the fault of an unknown top-level key where it would be known.
void Plan::place_stray_keys(const Setting& experiment, const Options& top) const {
  for (const Setting::Entry& entry : experiment.entries) {
    const std::string& key = entry.first;
    const auto is_among = [&](const std::vector<OptionDescription>& options) {
      return std::ranges::count(options, key, &OptionDescription::key) > 0;
    };
    if (is_among(top.described()) || is_framework_key(key)) continue;
    std::vector<std::string> owners;
    if (is_among(planet_keys)) owners.emplace_back("planet");
    for (const Member& member : members) {
      if (is_among(member.declared->described())) owners.push_back(member.name());
    }
    if (owners.empty()) continue;
    top.faults().add(top.where(key),
                     fmt::format("'{0}' belongs to {1}. Give it there, or as --set {2}.{0}=VALUE.", key,
                                 fmt::join(owners, " or "), owners.size() == 1 ? owners.front() : "NAME"));
  }
}

void Plan::declare(Member& member) {
  member.component->declare(*member.declared);
  offer_fields(member);
}

void Plan::declare_dependent(Member& member) {
  const std::deque<FieldDeclaration>& fields = member.declared->fields();
  const auto earlier = std::ssize(fields);
  member.component->declare_dependent(*member.declared);
  member.declared->finish();
  if (std::ranges::count(member.declared->described(), reserved_key, &OptionDescription::key) > 0)
    member.declared->fault(reserved_key, "the framework reserves this key. Give the option another name.");
  if (std::any_of(fields.begin() + earlier, fields.end(), is_change)) {
    throw RunError(
        fmt::format("{} names a field to change in declare_dependent, which the core cannot see. Name it in declare.",
                    member.name()));
  }
  offer_fields(member);
}

void Plan::offer(const std::string& name, const std::string& unit, Levels levels, const Axis* axis) {
  if (std::ranges::count(surroundings.offered, name, &FieldDeclaration::name) > 0) return;
  surroundings.offered.push_back({.name = name, .unit = unit, .levels = levels, .axis = axis});
}

void Plan::offer_fields(const Member& member) {
  for (const FieldDeclaration& field : member.declared->fields()) {
    if (field.verb == Verb::owns || field.verb == Verb::adds_to)
      offer(field.name, field.unit, field.levels, field.axis);
    if (is_change(field)) surroundings.changed.push_back(field.name);
  }
}

/// Once every writer is known, each can offer what it does to a field.
void Plan::offer_tendencies() {
  for (const Member& writer : members) {
    for (const FieldDeclaration& field : writer.declared->fields()) {
      const std::optional<FieldKind> kind = writer.declared->find(field.name);
      if (!kind || !writes(field.verb) || field.verb == Verb::adds_to) continue;
      offer(tendency_name(writer.name(), field.name), fmt::format("{} s-1", kind->unit), kind->levels, kind->axis);
    }
  }
}

void Plan::schedule(Options& top, Calendar calendar, Date start, Period duration, std::optional<Duration> given_step) {
  double limit = 3600;
  std::vector<Duration> periods;
  for (const Member& member : members) {
    limit = std::min(limit, member.declared->step_limit().value_or(limit));
    if (member.every) periods.push_back(*member.every);
    if (member.lag > Duration{0}) periods.push_back(member.lag);
  }
  const Duration step = given_step.value_or(choose_step(limit, periods));
  top.pin("dt", Setting::scalar(to_string(step)));
  clock.emplace(calendar, start, step);

  const auto no_multiple = [&](Duration length) {
    const Duration below = length / step * step;
    return fmt::format(
        "{} is no multiple of the step, {}. Use {}, or another dt.", to_string(length), to_string(step),
        below > Duration{0} ? fmt::format("{} or {}", to_string(below), to_string(below + step)) : to_string(step));
  };
  const Duration length = parsed(top, "duration", [&] { return clock->after(duration); }, step);
  if (length % step != Duration{0}) top.fault("duration", no_multiple(length));
  total_steps = length / step;

  for (Member& member : members) {
    if (member.is_stream) continue;
    if (member.every && *member.every % step != Duration{0})
      member.declared->fault("every", no_multiple(*member.every));
    if (member.lag % step != Duration{0}) member.declared->fault("lag", no_multiple(std::exchange(member.lag, {})));
    member.period_steps =
        std::max<std::int64_t>(1, member.every.value_or(member.declared->usual_period().value_or(step)) / step);
    if (member.declared->runs_at_end() && total_steps % member.period_steps != 0) {
      top.faults().warn(
          member.declared->where("every"),
          fmt::format("{} runs at the end of each {}, so it will not act on the last {} of the run.", member.name(),
                      to_string(member.period_steps * step), to_string(total_steps % member.period_steps * step)));
    }
    member.declared->pin("every", Setting::scalar(to_string(member.period_steps * step)));
  }
}

/// A pinned experiment lists every key, so only a value other than the default counts as given.
void Plan::warn_of_idle_settings(Options& top) const {
  const auto& planet = surroundings.services.get<Planet>();
  if (surroundings.grid->space->global_size == 1 &&
      surroundings.services.get<Resolution>().spacing != usual_spacing(planet)) {
    top.faults().warn(top.where("resolution"),
                      "resolution has no effect on a single column. Add a dynamical core, or remove it.");
  }
  if (surroundings.services.get<HybridLevels>().a != usual_levels(planet).a &&
      std::ranges::none_of(members, has_levels)) {
    top.faults().warn(top.where("levels"),
                      "levels has no effect, since no component has a field on levels. Remove it.");
  }
  const auto orbit = [](const Planet& of) {
    return std::array{of.obliquity, of.eccentricity, of.orbital_period, of.solar_constant};
  };
  const auto is_radiation = [](const Member& member) { return member.type->role.name == "radiation"; };
  if (orbit(planet) != orbit(Planet{}) && std::ranges::none_of(members, is_radiation)) {
    top.faults().warn(top.where("planet"),
                      "The planet's orbit and solar_constant have no effect without a radiation component.");
  }
}

void Plan::leave_planet_out(Options& top) {
  const std::string& core = std::ranges::find_if(members, &Member::is_core)->declared->owner();
  for (const char* key : planetary_keys) {
    resolved.erase(key);
    if (!top.has(key)) continue;
    top.faults().warn(top.where(key), fmt::format("{0} has no effect, since {1} is a box and no planet. Remove it; "
                                                  "'ferrel components {1}' lists the options of the box.",
                                                  key, core));
  }
}

Setting Plan::named() const {
  Setting experiment = resolved;
  std::vector<Setting>& entries = experiment.find("components")->items;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    entries[i].set("name", Setting::scalar(members[i].name()));
    entries[i].erase("ranks");
  }
  return experiment;
}

void Plan::pin_members(Options& top) const {
  Setting components = Setting::list();
  Setting streams = Setting::list();
  for (const Member& member : members) {
    Setting& entry = (member.is_stream ? streams : components).items.emplace_back(member.declared->resolved());
    if (member.lag == Duration{0}) entry.erase("lag");
  }
  top.pin("components", components);
  top.pin("output", streams);
}

}  // namespace ferrel::detail
