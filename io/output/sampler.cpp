#include "io/output/sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "components/common/fields.hpp"
#include "io/output/cf_layout.hpp"

namespace ferrel::detail {
namespace {

Quantity product_of(const std::vector<Quantity>& factors) {
  if (factors.size() == 1) return factors.front();
  std::vector<std::string> units;
  std::vector<std::string> names;
  Levels levels = Levels::none;
  std::optional<std::vector<Axis>> axes = factors.front().axes;
  for (const Quantity& factor : factors) {
    const bool is_plain = factor.units.find_first_of("/@") == std::string::npos;
    if (!factor.units.empty() && factor.units != "1")
      units.push_back(is_plain ? factor.units : "(" + factor.units + ")");
    names.push_back(factor.long_name);
    levels = std::max(levels, factor.levels);
    if (axes && (!factor.axes || axes->empty())) axes = factor.axes;
  }
  return {.units = units.empty() ? "1" : fmt::format("{}", fmt::join(units, " ")),
          .long_name = fmt::format("{}", fmt::join(names, " * ")),
          .levels = levels,
          .axes = axes};
}

/// These change steadily with log pressure, so holding the lowest level's value down to the ground would bias them.
bool keeps_its_slope(std::string_view field) {
  constexpr std::array sloping{fields::air_temperature, fields::geopotential_height, fields::air_pressure};
  return std::ranges::find(sloping, field, &FieldKind::name) != sloping.end();
}

}  // namespace

template <class Real>
void Sampler<Real>::declare(Declarations& d, const Request& request) {
  targets_ = static_cast<int>(request.pressures.size());
  if (targets_ > 0 && d.levels() < 2) d.fault("levels", "pressure levels need two or more model levels. Use model.");
  const bool turns_vectors = request.grid != OutputGrid::native;
  for (const RequestedField& field : request.fields) declare_variable(d, field, turns_vectors);

  if (d.services().find<BoxGrid>() != nullptr || !d.find(fields::dry_air_mass.name)) return;
  const std::string term = dry_surface_pressure_variable;
  const auto has_levels = [](const Variable& variable) {
    return variable.quantity.levels != Levels::none && variable.axis == nullptr;
  };
  if (targets_ == 0 && std::ranges::any_of(variables_, has_levels) &&
      std::ranges::find(variables_, term, &Variable::name) == variables_.end()) {
    declare_variable(d, {term, term, {term}}, turns_vectors);
  }
}

template <class Real>
void Sampler<Real>::declare_variable(Declarations& d, const RequestedField& field, bool turns_vectors) {
  std::vector<int> sources;
  std::vector<Quantity> quantities;
  for (const std::string& factor : field.factors) {
    if (const auto named = sources_.resolve(d, factor)) {
      sources.push_back(named->source);
      quantities.push_back(named->quantity);
    }
  }
  if (sources.size() < field.factors.size() || !check_axis(d, field, sources)) return;
  const auto* box = d.services().find<BoxGrid>();
  if (std::ranges::count(coordinate_names(box), field.variable) > 0) {
    d.fault("fields", fmt::format("'{}' is the name of a coordinate in the file. Rename the field.", field.text));
    return;
  }
  const auto has = [&](Levels levels) { return std::ranges::count(quantities, levels, &Quantity::levels) > 0; };
  if (box != nullptr && has(Levels::faces)) {
    d.fault("fields", fmt::format("'{}' is on layer faces, for which a box has no coordinate. Remove it.", field.text));
    return;
  }
  if (targets_ == 0 && has(Levels::centres) && has(Levels::faces)) {
    d.fault("fields", fmt::format("'{}' mixes layer centres and faces. Write it on pressure levels.", field.text));
    return;
  }

  Variable variable{.name = field.variable, .quantity = product_of(quantities), .axis = sources_[sources.front()].axis};
  const Levels levels = variable.quantity.levels;
  variable.rows = targets_ > 0 && levels != Levels::none ? targets_ : static_cast<int>(d.shape_of(levels).rows);

  // Each vector among the factors doubles the products: first those with its eastward part, then its northward.
  std::vector<std::vector<int>> components{sources};
  for (std::size_t factor = 0; turns_vectors && variable.axis == nullptr && factor < sources.size(); ++factor) {
    const auto vector = sources_.vector_of(d, sources[factor]);
    if (!vector) continue;
    if (sources[factor] == vector->north) variable.wanted |= 1 << variable.rank;
    const std::size_t count = std::size_t{1} << variable.rank++;
    components.resize(2 * count);
    for (std::size_t i = 0; i < count; ++i) {
      components[count + i] = components[i];
      components[i][factor] = vector->east;
      components[count + i][factor] = vector->north;
    }
  }
  for (const auto& component : components) variable.products.push_back(declare_product(d, component, variable));
  variables_.push_back(std::move(variable));
}

template <class Real>
bool Sampler<Real>::check_axis(Declarations& d, const RequestedField& field, const std::vector<int>& sources) const {
  const auto refuse = [&](const std::string& reason) {
    d.fault("fields", fmt::format("'{}' {}", field.text, reason));
    return false;
  };
  const Axis* axis = sources_[sources.front()].axis;
  for (const int source : sources) {
    if (!are_alike(axis, sources_[source].axis))
      return refuse("multiplies fields that do not lie on the same points. Write each by itself.");
    if (axis != nullptr && targets_ > 0 && sources_[source].levels != Levels::none)
      return refuse(fmt::format("lies along {}, and has only model levels. Give it a stream on those.", axis->name));
  }
  const auto is_axis = [](const std::string& name, const Axis* of) { return of != nullptr && of->name == name; };
  for (const Variable& other : variables_) {
    const bool is_twin = axis != nullptr && is_axis(axis->name, other.axis) && !are_alike(axis, other.axis);
    if (is_twin || is_axis(field.variable, other.axis) || is_axis(other.name, axis)) {
      return refuse(fmt::format("and '{}' mean different things by '{}'. Write them in different streams.", other.name,
                                is_axis(other.name, axis) || is_twin ? axis->name : field.variable));
    }
  }
  return true;
}

template <class Real>
int Sampler<Real>::declare_product(Declarations& d, std::vector<int> sources, const Variable& variable) {
  std::ranges::sort(sources);
  const auto known = std::ranges::find(products_, sources, &Factors::sources);
  if (known != products_.end()) return static_cast<int>(known - products_.begin());
  for (const int source : sources) declare_location(d, sources_[source].levels);
  products_.push_back({std::move(sources), variable.quantity.levels, variable.rows});
  return product_count() - 1;
}

template <class Real>
void Sampler<Real>::declare_location(Declarations& d, Levels levels) {
  std::optional<Location>& location = levels == Levels::faces ? faces_ : centres_;
  if (targets_ == 0 || levels == Levels::none || location) return;
  if (!d.find(fields::air_pressure.name) || !d.find(fields::air_pressure_at_faces.name))
    return d.fault("levels", "this experiment's core has no pressure. Use 'levels: model'.");
  const auto core = [&](const FieldKind& kind) {
    return sources_[sources_.find(d, std::string(kind.name)).value()].field;
  };
  const FieldKind& pressure = levels == Levels::faces ? fields::air_pressure_at_faces : fields::air_pressure;
  const Shape shape{targets_, d.grid().columns()};
  face_pressure_ = core(fields::air_pressure_at_faces);
  location = {core(pressure), d.scratch<std::int32_t>(fmt::format("level above, by {}", pressure.name), shape),
              d.scratch<Real>(fmt::format("fraction of a level, by {}", pressure.name), shape)};
}

template <class Real>
void Sampler<Real>::initialize(Device& device, const Request& request) {
  if (targets_ > 0) target_pressures_ = constant<Real>(device, {1, targets_}, request.pressures);
}

template <class Real>
std::string Sampler<Real>::name_of(int product) const {
  std::vector<std::string> names;
  for (const int source : products_[product].sources) names.push_back(sources_[source].name);
  return fmt::format("{}", fmt::join(names, "*"));
}

template <class Real>
void Sampler<Real>::prepare(Device& device) const {
  sources_.compute(device);
  for (const std::optional<Location>* each : {&centres_, &faces_}) {
    if (!each->has_value()) continue;
    const Location& location = **each;
    device.launch(
        {location.pressure.shape().columns, targets_},
        LocateLevels<Real>{target_pressures_, location.pressure, face_pressure_, location.above, location.fraction});
  }
}

template <class Real>
Product<Real> Sampler<Real>::product(int product) const {
  Product<Real> result;
  Factor<Real>* factor = result.factors;
  for (const int index : products_[product].sources) {
    const auto& source = sources_[index];
    const std::optional<Location>& location = source.levels == Levels::faces ? faces_ : centres_;
    factor->values = source.field;
    if (location && source.levels != Levels::none) {
      factor->above = location->above;
      factor->fraction = location->fraction;
      factor->extrapolates = keeps_its_slope(source.name);
    }
    ++factor;
  }
  return result;
}

template class Sampler<float>;
template class Sampler<double>;

}  // namespace ferrel::detail
