#include "io/output/sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "components/common/fields.hpp"
#include "components/common/hybrid_levels.hpp"
#include "components/common/short_names.hpp"
#include "framework/component/box_core.hpp"
#include "io/output/diagnostics.kernels.hpp"

namespace ferrel::detail {
namespace {

constexpr std::string_view tendency_mark = ".tendency_of_";

/// "radiation.tendency_of_ta" as the prefix "radiation.tendency_of_" and the subject "ta"; likewise what
/// `spectra` makes of a field. Other names have no prefix.
struct NameParts {
  std::string prefix;
  std::string subject;
};

NameParts parts_of(const std::string& name) {
  const std::size_t dot = std::min(name.rfind('.'), name.size());
  std::size_t split = 0;
  for (const std::string_view mark : {tendency_mark, {".power_of_"}, {".filtered_"}}) {
    if (name.compare(dot, mark.size(), mark) == 0) split = dot + mark.size();
  }
  return {name.substr(0, split), name.substr(split)};
}

bool is_in_box(const Declarations& d) { return d.services().find<BoxGrid>() != nullptr; }

std::vector<std::string> known_names(const Declarations& d) {
  std::vector<std::string> names;
  for (const ShortName& entry : short_names()) names.emplace_back(entry.name);
  for (const std::string& field : d.field_names()) {
    const auto [prefix, subject] = parts_of(field);
    const std::string_view stored =
        subject == fields::humidity_mixing_ratio.name ? "specific_humidity" : subject.c_str();
    if (const ShortName* entry = short_name(&ShortName::field, stored)) {
      names.push_back(prefix + std::string(entry->name));
    }
    names.push_back(field);
  }
  return names;
}

std::string unknown_field(const Declarations& d, const std::string& name) {
  if (is_in_box(d)) {
    std::vector<std::string> names = d.field_names();
    std::erase_if(names, [](const std::string& field) { return !parts_of(field).prefix.empty(); });
    return fmt::format("there is no field '{}'.{} This box has {}.", name, did_you_mean(name, d.field_names()),
                       fmt::join(names, ", "));
  }
  if (const ShortName* entry = short_name(&ShortName::name, name)) {
    if (entry->field.ends_with("_assuming_clear_sky"))
      return fmt::format("'{}' needs rrtmgp with 'clear_sky: true'. Give it that, or remove '{}'.", name, name);
    return fmt::format("'{}' is {}, which no component of this experiment writes. Add one that does, or remove '{}'.",
                       name, entry->field, name);
  }
  const std::string prefix = parts_of(name).prefix;
  std::vector<std::string> siblings = d.field_names();
  std::erase_if(siblings, [&](const std::string& field) { return prefix.empty() || !field.starts_with(prefix); });
  const std::string advice = siblings.empty() ? "`ferrel components` lists each component's fields."
                                              : fmt::format("That component has {}.", fmt::join(siblings, ", "));
  return fmt::format("there is no field '{}'.{} {}", name, did_you_mean(name, known_names(d)), advice);
}

}  // namespace

template <class Real>
auto Sources<Real>::resolve(Declarations& d, const std::string& name) -> std::optional<Named> {
  if (d.faults().is_full()) return std::nullopt;
  const auto [prefix, subject] = parts_of(name);
  // A field's own name wins, so that a tracer may be called "pr".
  const ShortName* entry = d.find(name) ? nullptr : short_name(&ShortName::name, subject);
  const std::string field = entry != nullptr ? std::string(entry->field) : subject;
  const std::optional<int> source = find(d, prefix + field);
  if (!source) {
    d.fault("fields", unknown_field(d, name));
    return std::nullopt;
  }
  Quantity quantity{.units = sources_[*source].units, .long_name = prefix + field, .levels = sources_[*source].levels};
  if (const auto kind = d.find(prefix + field); is_in_box(d) && kind && kind->levels == Levels::global)
    quantity.axes.emplace();
  if (const Axis* axis = sources_[*source].axis) quantity.axes = std::vector{*axis};
  entry = short_name(&ShortName::field, field);
  if (entry != nullptr && prefix.empty()) {
    quantity.standard_name = entry->standard_name.value_or(entry->field);
    quantity.long_name = entry->long_name;
    quantity.positive = entry->positive;
  }
  return Named{*source, quantity};
}

template <class Real>
std::optional<int> Sources<Real>::find(Declarations& d, const std::string& name) {
  const auto known = std::ranges::find(sources_, name, &Source::name);
  if (known != sources_.end()) return static_cast<int>(known - sources_.begin());
  if (const std::optional<int> source = declare_import(d, name)) return source;
  if (is_in_box(d)) return std::nullopt;  // all diagnostics are of air
  return declare_diagnostic(d, name);
}

template <class Real>
auto Sources<Real>::vector_of(Declarations& d, int source) -> std::optional<Vector> {
  const auto [prefix, subject] = parts_of(sources_[source].name);
  const std::string eastward = boost::replace_first_copy(subject, "northward", "eastward");
  const std::string northward = boost::replace_first_copy(subject, "eastward", "northward");
  if (eastward == northward) return std::nullopt;
  const std::optional<int> east = find(d, prefix + eastward);
  const std::optional<int> north = find(d, prefix + northward);
  if (!east || !north || sources_[*east].levels != sources_[*north].levels) return std::nullopt;
  return Vector{*east, *north};
}

template <class Real>
void Sources<Real>::compute(Device& device) const {
  for (const auto& diagnostic : diagnostics_) diagnostic(device);
}

template <class Real>
int Sources<Real>::add(Source source) {
  sources_.push_back(std::move(source));
  return static_cast<int>(sources_.size()) - 1;
}

template <class Real>
std::optional<int> Sources<Real>::declare_import(Declarations& d, const std::string& name) {
  std::optional<FieldKind> kind = d.find(name);
  if (!kind) return std::nullopt;
  if (const ShortName* entry = short_name(&ShortName::field, name)) kind->unit = entry->units;
  const Field<const Real> field = d.imports<Real>(*kind);
  if (kind->axis != nullptr) {
    const Levels levels = kind->levels == Levels::global ? Levels::none : kind->levels;
    return add({name, std::string(kind->unit), levels, field, kind->axis});
  }
  if (kind->levels != Levels::global) return add({name, std::string(kind->unit), kind->levels, field});
  return add_diagnostic(d, name, std::string(kind->unit), Levels::none,
                        [=](View<Real> result) { return Spread<Real>{field, result}; });
}

template <class Real>
template <class MakeKernel>
int Sources<Real>::add_diagnostic(Declarations& d, const std::string& name, std::string units, Levels levels,
                                  MakeKernel kernel) {
  const Field<Real> result = d.scratch<Real>(name, levels);
  const Columns shape{result.shape().columns, static_cast<int>(result.shape().rows)};
  diagnostics_.emplace_back([=](Device& device) { device.launch(shape, kernel(result)); });
  return add({name, std::move(units), levels, result});
}

template <class Real>
std::optional<int> Sources<Real>::declare_diagnostic(Declarations& d, const std::string& name) {
  // The dynamics role has all of these, but a core need not fill it.
  const auto has = [&](const auto&... kinds) { return (d.find(kinds.name).has_value() && ...); };
  const auto core = [&](const FieldKind& kind) { return sources_[find(d, std::string(kind.name)).value()].field; };
  const auto air = Thermodynamics<Real>::of(d.service<Planet>());
  const auto [prefix, subject] = parts_of(name);

  if (subject == "specific_humidity" && has(fields::humidity_mixing_ratio)) {
    Field<const Real> rate;
    if (!prefix.empty()) {
      if (std::string_view(prefix).substr(prefix.find('.')) != tendency_mark) return std::nullopt;
      const std::optional<int> source = find(d, prefix + std::string(fields::humidity_mixing_ratio.name));
      if (!source) return std::nullopt;
      rate = sources_[*source].field;
    }
    return add_diagnostic(d, name, prefix.empty() ? "1" : "s-1", Levels::centres,
                          [rate, r = core(fields::humidity_mixing_ratio)](View<Real> result) {
                            return SpecificHumidity<Real>{r, rate, result};
                          });
  }
  if (name == "relative_humidity" &&
      has(fields::air_temperature, fields::humidity_mixing_ratio, fields::air_pressure)) {
    const auto kernel = [air, t = core(fields::air_temperature), r = core(fields::humidity_mixing_ratio),
                         p = core(fields::air_pressure)](View<Real> result) {
      return RelativeHumidity<Real>{air, t, r, p, result};
    };
    return add_diagnostic(d, name, "%", Levels::centres, kernel);
  }
  if (name == "atmosphere_mass_content_of_water_vapor" && has(fields::dry_air_mass, fields::humidity_mixing_ratio)) {
    const auto kernel = [mass = core(fields::dry_air_mass), r = core(fields::humidity_mixing_ratio)](
                            View<Real> result) { return ColumnMass<Real>{mass, r, 1, 0, result}; };
    return add_diagnostic(d, name, "kg m-2", Levels::none, kernel);
  }
  if (name == "dry_surface_air_pressure" && has(fields::dry_air_mass)) {
    const auto kernel = [mass = core(fields::dry_air_mass), gravity = d.service<Planet>().gravity,
                         top = d.service<HybridLevels>().a.front()](View<Real> result) {
      return ColumnMass<Real>{mass, {}, gravity, top, result};
    };
    return add_diagnostic(d, name, "Pa", Levels::none, kernel);
  }
  if (name == "air_pressure_at_mean_sea_level" && has(fields::air_temperature, fields::geopotential_height,
                                                      fields::surface_air_pressure, fields::surface_geopotential)) {
    const auto kernel = [air, t = core(fields::air_temperature), z = core(fields::geopotential_height),
                         ps = core(fields::surface_air_pressure), ground = core(fields::surface_geopotential)](
                            View<Real> result) { return SeaLevelPressure<Real>{air, t, z, ps, ground, result}; };
    return add_diagnostic(d, name, "Pa", Levels::none, kernel);
  }
  return std::nullopt;
}

template class Sources<float>;
template class Sources<double>;

}  // namespace ferrel::detail
