#include "couplers/wiring.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "components/common/fields.hpp"
#include "components/common/short_names.hpp"
#include "components/common/surface_fields.hpp"
#include "couplers/own_grid.hpp"
#include "framework/grid/axis.hpp"

namespace ferrel::detail {
namespace {

const char* word_for(Verb verb) {
  constexpr const char* words[] = {"imports", "owns", "updates", "adds to", "tendency of", "state", "scratch"};
  return words[static_cast<int>(verb)];
}

const char* word_for(Levels levels) {
  constexpr const char* words[] = {"one value a column", "layer centres", "layer faces", "one value in all"};
  return words[static_cast<int>(levels)];
}

std::string word_for(const Axis* axis) {
  return axis == nullptr ? "the grid" : fmt::format("{} points of {}", axis->values.size(), axis->name);
}

}  // namespace

ComponentReport report_of(const Member& member) {
  ComponentReport report{.name = member.name(), .type = member.declared->owner()};
  for (const OptionDescription& option : member.declared->described()) {
    constexpr std::array ours{"type", "name", "every", "lag", "ranks"};
    const bool is_ours = std::ranges::count(ours, option.key) > 0;
    if (member.is_stream || !is_ours) report.options.push_back(option);
  }
  for (const FieldDeclaration& field : member.declared->fields()) {
    if (field.verb != Verb::scratch) report.fields.push_back({word_for(field.verb), field.name, field.unit});
  }
  return report;
}

Wiring::Wiring(const std::vector<Member>& members, Duration step, Faults& faults)
    : members_(members), faults_(faults), exchanges_(members.size()) {
  const auto for_each_field = [&](const auto& action) {
    for (std::size_t member = 0; member < members.size(); ++member) {
      for (const FieldDeclaration& field : members[member].declared->fields()) action(member, field);
    }
  };
  for_each_field([&](std::size_t member, const FieldDeclaration& field) {
    if (field.verb == Verb::owns || field.verb == Verb::adds_to) add_source(member, field);
    if (field.verb == Verb::state) keep(member, members[member].name() + "." + field.name, field);
    if (field.verb == Verb::scratch && !members[member].is_away) allocations_.push_back({field.field});
  });
  for_each_field([&](std::size_t member, const FieldDeclaration& field) {
    if (field.verb == Verb::updates || field.verb == Verb::tendency_of) add_change(member, field);
  });

  for (std::size_t member = 0; member < members.size(); ++member) {
    check_role(member);
    ComponentReport& report = report_.components.emplace_back(report_of(members[member]));
    report.period = members[member].period_steps * step;
    auto line = report.fields.begin();
    for (const FieldDeclaration& field : members[member].declared->fields()) {
      if (field.verb == Verb::imports) line->note = add_import(member, field);
      if (field.verb != Verb::scratch) ++line;
    }
    report_own_grid(*members[member].component, report);
    add_lag_and_ranks(member, report);
    if (!members[member].is_away) report_.bytes += members[member].declared->expected_bytes();
  }
  for (const Allocation& allocation : allocations_) report_.bytes += allocation.field.bytes();

  for (std::size_t member = 0; member < members.size(); ++member) {
    std::string unread;
    for (const auto& [name, wire] : wires_) {
      if (wire.owner == member && wire.field.supplied_by_user && wire.readers.empty())
        unread += (unread.empty() ? "" : ", ") + name;
    }
    if (!unread.empty()) {
      faults.warn(
          members[member].declared->where(),
          fmt::format("No component reads what {} supplies, so it has no effect: {}.", members[member].name(), unread));
    }
  }
}

void Wiring::keep(std::size_t member, const std::string& name, const FieldDeclaration& field, StateKind kind) {
  allocations_.push_back({field.field, 0.0});
  if (members_[member].is_stream) kind = StateKind::output;
  // A component may import one mean in two units, or give two of its states one name.
  std::string unique = name;
  const auto is_taken = [&](const Kept& other) { return other.state.kind == kind && other.state.name == unique; };
  for (int count = 2; std::ranges::any_of(kept_, is_taken); ++count) unique = fmt::format("{} ({})", name, count);
  kept_.push_back({{unique, kind, field.unit, field.field, field.points_along_rows}, member, field.verb});
}

void Wiring::add_lag_and_ranks(std::size_t member, ComponentReport& report) {
  const Member& of = members_[member];
  for (FieldDeclaration field : of.held_back) {
    field.verb = Verb::state;
    keep(member, of.name() + "." + field.name, field);
  }
  if (of.ranks > 0) report.fields.insert(report.fields.begin(), {"ranks", fmt::format("{} of its own", of.ranks)});
  if (of.lag == Duration{0}) return;
  report.fields.insert(report.fields.begin(), {"lag", to_string(of.lag)});
  report_.lags.push_back(
      fmt::format("What {} writes reaches the others {} after it has read its imports.", of.name(), to_string(of.lag)));
}

void Wiring::add_source(std::size_t member, const FieldDeclaration& field) {
  const auto [found, is_new] = wires_.try_emplace(field.name, Wire{.field = field, .owner = member});
  Wire& wire = found->second;
  if (!is_new && wire.owner == member) {
    return fault(member, fmt::format("has two fields named {}. If one is a tracer, give it another name.", field.name));
  }
  if (!is_new && (field.verb == Verb::owns || wire.field.verb == Verb::owns)) {
    return fault(member, fmt::format("writes {}, but so does {} ({}). A field has one owner; remove one of the two.",
                                     field.name, members_[wire.owner].name(), members_[wire.owner].declared->where()));
  }
  wire.writers.push_back(member);
  if (field.verb == Verb::owns) return keep(member, field.name, field);

  if (is_new) {
    wire.field.field = wire.sum.total = AnyField(field.field.type(), field.field.shape(), field.space);
    keep(member, field.name, wire.field);
  }
  keep(member, members_[member].name() + ".share_of_" + field.name, field);
  if (const auto to_share = match(member, field, wire, wire.field.unit)) {
    if (to_share->offset != 0) {
      return fault(member, fmt::format("adds to {} in '{}', whose zero is not that of the sum's '{}'. Use that unit.",
                                       field.name, field.unit, wire.field.unit));
    }
    wire.sum.shares.emplace_back(field.field, 1 / to_share->scale);
    exchanges_[member].sums.push_back(&wire.sum);
  }
}

void Wiring::add_change(std::size_t member, const FieldDeclaration& field) {
  const auto found = wires_.find(field.name);
  if (found == wires_.end()) return missing(member, field);
  Wire& wire = found->second;
  if (wire.field.verb == Verb::adds_to)
    return fault(member, fmt::format("changes {}, which is a sum; it can only add to it.", field.name));
  wire.writers.push_back(member);

  if (field.verb == Verb::updates) {
    const auto to_field = match(member, field, wire, wire.field.unit);
    if (!to_field) return;
    if (!to_field->is_identity() || field.field.type() != wire.field.field.type()) {
      return fault(member,
                   fmt::format("updates {} in place, so it must use the unit ('{}') and the precision that {} does.",
                               field.name, wire.field.unit, members_[wire.owner].name()));
    }
    narrow(member, field, wire, *to_field);
    aliases_.emplace_back(field.field, wire.field.field);
    return;
  }

  const Wire* dry_mass = find(std::string(fields::dry_air_mass.name));
  const Wire* humidity = find(std::string(fields::humidity_mixing_ratio.name));
  Tendency tendency{.rate = field.field, .target = wire.field.field};
  tendency.is_heating = field.name == fields::air_temperature.name && conversion(field.unit, "W m-2") &&
                        dry_mass != nullptr && humidity != nullptr;
  if (tendency.is_heating) {
    tendency.dry_mass = dry_mass->field.field;
    tendency.humidity = humidity->field.field;
  }
  keep(member, members_[member].name() + ".held_tendency_of_" + field.name, field);
  if (const auto to_rate = match(member, field, wire, tendency.is_heating ? "W m-2" : wire.field.unit + " s-1")) {
    tendency.scale = 1 / to_rate->scale;
    exchanges_[member].tendencies.push_back(tendency);
  }
}

Wire* Wiring::add_probe(const std::string& name) {
  for (const auto& [field_name, wire] : wires_) {
    for (const std::size_t writer : wire.writers) {
      if (wire.field.verb == Verb::adds_to || tendency_name(members_[writer].name(), field_name) != name) continue;
      const FieldDeclaration rate{
          .verb = Verb::owns,
          .name = name,
          .unit = wire.field.unit + " s-1",
          .levels = wire.field.levels,
          .field = AnyField(wire.field.field.type(), wire.field.field.shape(), wire.field.space),
          .space = wire.field.space,
          .axis = wire.field.axis};
      keep(writer, name, rate, StateKind::coupler);  // for a reader that runs before the writer
      exchanges_[writer].probes.push_back({wire.field.field, rate.field});
      return &wires_.emplace(name, Wire{.field = rate, .owner = writer, .writers = {writer}}).first->second;
    }
  }
  return nullptr;
}

std::string Wiring::add_import(std::size_t member, const FieldDeclaration& field) {
  const auto found = wires_.find(field.name);
  Wire* wire = found != wires_.end() ? &found->second : add_probe(field.name);
  if (wire == nullptr) {
    if (!field.fallback) missing(member, field);
    allocations_.push_back({field.field, field.fallback});
    return fmt::format("nobody writes it: {:g}", field.fallback.value_or(0));
  }
  const auto to_field = match(member, field, *wire, wire->field.unit);
  if (!to_field) return "";
  wire->readers.push_back(member);
  narrow(member, field, *wire, *to_field);
  note_lag(member, *wire);

  std::string note = "from " + members_[wire->owner].name();
  for (std::size_t i = 1; i < wire->sum.shares.size(); ++i) note += " + " + members_[wire->writers[i]].name();
  const AnyField& source = wire->field.field;
  Link link{source, field.field, *to_field, field.time_mean && members_[member].period_steps > 1};
  if (!link.is_mean && to_field->is_identity() && source.type() == field.field.type()) {
    aliases_.emplace_back(field.field, source);
    return note;
  }
  if (!is_real(source) || !is_real(field.field)) {
    fault(member,
          fmt::format("imports {}, but integers are never converted or averaged; use its owner's type and unit.",
                      field.name));
  }
  if (outlives_run(member, link)) {
    keep(member, members_[member].name() + ".held_" + field.name, field, StateKind::coupler);
  } else {
    allocations_.push_back({field.field, 0.0});
  }
  if (link.is_mean) {
    FieldDeclaration total = field;
    total.field = link.total = AnyField(ValueType::f64, source.shape(), source.space());
    total.unit = wire->field.unit;
    keep(member, members_[member].name() + ".total_of_" + field.name, total);
    note += ", time mean";
  }
  if (!to_field->is_identity()) note += ", converted from " + wire->field.unit;
  exchanges_[member].links.push_back(link);
  return note;
}

/// Work between runs sees the means of the last run, and held rates go on counting its budget fluxes.
bool Wiring::outlives_run(std::size_t member, const Link& link) const {
  const Member& of = members_[member];
  if (of.component->runs_between()) return link.is_mean;
  const auto is_link = [&](const BudgetTerm& term) { return are_handles_of_one(term.field, link.target); };
  return !exchanges_[member].tendencies.empty() && std::ranges::any_of(of.declared->budget_terms(), is_link);
}

std::optional<Conversion> Wiring::match(std::size_t member, const FieldDeclaration& field, const Wire& wire,
                                        const std::string& unit) {
  const std::string& owner = members_[wire.owner].name();
  if (field.levels != wire.field.levels) {
    fault(member, fmt::format("has {} on {}, but {} has it on {}.", field.name, word_for(field.levels), owner,
                              word_for(wire.field.levels)));
    return std::nullopt;
  }
  if (!are_alike(field.axis, wire.field.axis)) {
    fault(member, fmt::format("has {} on {}, but {} has it on other points: {}.", field.name, word_for(field.axis),
                              owner, word_for(wire.field.axis)));
    return std::nullopt;
  }
  const std::optional<Conversion> found = conversion(unit, field.unit);
  if (!found) {
    fault(member,
          fmt::format("has {}{} in '{}', which does not convert to the '{}' of {}.",
                      field.verb == Verb::tendency_of ? "a tendency of " : "", field.name, field.unit, unit, owner));
  }
  return found;
}

void Wiring::narrow(std::size_t member, const FieldDeclaration& field, Wire& wire, Conversion to_field) const {
  const double lowest = (field.lowest - to_field.offset) / to_field.scale;
  const double highest = (field.highest - to_field.offset) / to_field.scale;
  const bool raises = field.lowest > FieldKind{}.lowest && lowest > wire.field.lowest;
  const bool lowers = field.highest < FieldKind{}.highest && highest < wire.field.highest;
  if (raises) wire.field.lowest = lowest;
  if (lowers) wire.field.highest = highest;
  if (raises || lowers) wire.range_set_by = members_[member].name();
}

void Wiring::note_lag(std::size_t reader, const Wire& wire) {
  for (const std::size_t writer : wire.writers) {
    if (writer <= reader || (writer != wire.owner && wire.field.verb == Verb::owns)) continue;
    const std::string lag = fmt::format("{} reads {} before {} writes it, so it sees the value of the step before.",
                                        members_[reader].name(), wire.field.name, members_[writer].name());
    if (std::ranges::find(report_.lags, lag) == report_.lags.end()) report_.lags.push_back(lag);
  }
}

void Wiring::check_role(std::size_t member) const {
  const Role& role = members_[member].type->role;
  for (const FieldKind& kind : role.fields) {
    const auto supplies = [&](const FieldDeclaration& field) { return field.name == kind.name && writes(field.verb); };
    if (std::ranges::none_of(members_[member].declared->fields(), supplies)) {
      fault(member, fmt::format("has the role {}, so it must write {}.", role.name, kind.name));
    }
  }
}

void Wiring::missing(std::size_t member, const FieldDeclaration& field) const {
  constexpr std::array of_the_sea{fields::surface_albedo, fields::surface_roughness_length, fields::surface_wetness};
  const bool is_of_the_sea = std::ranges::find(of_the_sea, field.name, &FieldKind::name) != of_the_sea.end();
  if (is_of_the_sea || field.name == fields::surface_heat_transfer_coefficient.name) {
    return fault(member, fmt::format("needs {}, which no component writes. Use {} with 'surface_fields: true'.",
                                     field.name, is_of_the_sea ? "prescribed_sst, or slab_ocean" : "boundary_layer"));
  }
  if (const ShortName* entry = short_name(&ShortName::name, field.name);
      entry != nullptr && wires_.contains(std::string(entry->field))) {
    return fault(member,
                 fmt::format("needs {}, which is a short name. Declare the field as {}.", field.name, entry->field));
  }
  fault(member,
        fmt::format(
            "needs {}, which no component writes.{} Add one that does: 'ferrel components TYPE' lists a type's fields.",
            field.name, did_you_mean(field.name, members_[member].declared->field_names())));
}

void Wiring::fault(std::size_t member, const std::string& message) const {
  faults_.add(members_[member].declared->where(), members_[member].name() + " " + message);
}

const Wire* Wiring::find(const std::string& name) const {
  const auto found = wires_.find(name);
  return found == wires_.end() ? nullptr : &found->second;
}

bool Wiring::may_change(std::size_t member, const Kept& kept) const {
  const Wire* wire = find(kept.state.name);
  return kept.member == member || (wire != nullptr && std::ranges::count(wire->writers, member) > 0);
}

void Wiring::allocate(Device& device) const {
  for (const auto& [field, value] : allocations_) {
    field.allocate(device);
    if (value) fill(field, *value);
  }
  for (const auto& [handle, field] : aliases_) handle.share(field);
}

}  // namespace ferrel::detail
