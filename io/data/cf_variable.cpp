#include "io/data/cf_variable.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "framework/error.hpp"
#include "io/data/cf_units.hpp"

namespace ferrel::detail {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// NaN if there are no values.
std::pair<double, double> extremes(const std::vector<double>& values) {
  double least = missing, greatest = missing;
  for (const double value : values) {
    least = std::fmin(least, value);
    greatest = std::fmax(greatest, value);
  }
  return {least, greatest};
}

void check_labels(const NetcdfSlabs& file, const std::string& variable, const CfLabels& labels) {
  const std::vector<std::string> dimensions = file.dimensions(variable);
  for (const auto& [name, unit] : labels.units) {
    if (name.empty() || file.has(name) || std::ranges::count(dimensions, name) > 0) continue;
    throw InputError(
        fmt::format("'units' names '{}', which the file lacks.{}", name, did_you_mean(name, file.names())));
  }
}

}  // namespace

CfLabels read_cf_labels(Options& options) {
  const Setting* units = options.setting("units")
                             .help("In place of the file's: a unit, or a map from the file's names to units")
                             .optional();
  CfLabels labels;
  if (units == nullptr) return labels;
  if (units->is_scalar()) labels.units[""] = units->text;
  for (const auto& [name, unit] : units->entries) labels.units[name] = unit.text;
  const auto is_text = [](const Setting::Entry& entry) { return entry.second.is_scalar(); };
  if (units->is_list() || !std::ranges::all_of(units->entries, is_text))
    options.fault("units", "must be a unit, or a map such as {T: K, level: hPa}.");
  return labels;
}

std::optional<std::string> find_cf_variable(const NetcdfSlabs& file, const std::vector<std::string>& names) {
  const std::vector<std::string> variables = file.names();
  if (const auto named = std::ranges::find_first_of(names, variables); named != names.end()) return *named;
  for (const std::string& name : names) {
    for (const std::string& variable : variables) {
      if (!name.empty() && file.attribute(variable, "standard_name") == name) return variable;
    }
  }
  return std::nullopt;
}

CfVariable::CfVariable(std::shared_ptr<const NetcdfSlabs> file, std::string name, const CfLabels& labels)
    : file_(std::move(file)), name_(std::move(name)) {
  if (const std::vector<std::string> names = file_->names(); std::ranges::count(names, name_) == 0) {
    constexpr std::ptrdiff_t most_shown = 30;
    throw InputError(fmt::format(
        "{} has no variable '{}'.{} 'variable' may be: {}.", file_->path(), name_, did_you_mean(name_, names),
        fmt::join(names.begin(), names.begin() + std::min(most_shown, std::ssize(names)), ", ")));
  }
  const auto given = labels.units.find(labels.units.contains(name_) ? name_ : "");
  has_given_unit_ = given != labels.units.end();
  unit_ = standard_spelling(has_given_unit_ ? given->second : attribute("units"));
  try {
    check_labels(*file_, name_, labels);
    axes_ = find_axes(*file_, name_, labels);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", title(), error.what()));
  }
  if (points() > most_in_record / levels()) {
    throw InputError(fmt::format("{} has {} points on {} levels, and the limit for one time is {} values. Coarsen it.",
                                 title(), points(), levels(), most_in_record));
  }
}

std::string CfVariable::title() const { return fmt::format("'{}' in {}", name_, file_->path()); }
std::string CfVariable::attribute(const std::string& key) const { return file_->attribute(name_, key); }

std::string CfVariable::how_to_relabel(std::string_view example) const {
  return fmt::format("Give its true unit with 'units:', as in 'units: {{{}: {}}}'.", name_, example);
}

Conversion CfVariable::conversion_to(std::string_view unit, std::optional<double> gravity) const {
  std::optional<Conversion> convert = conversion(unit_, unit);
  if (!convert && gravity) {
    const auto from_height = conversion(unit_, "m"), to_geopotential = conversion("m2 s-2", unit);
    const auto from_geopotential = conversion(unit_, "m2 s-2"), to_height = conversion("m", unit);
    if (from_height && to_geopotential) convert = Conversion{from_height->scale * *gravity * to_geopotential->scale};
    if (from_geopotential && to_height) convert = Conversion{from_geopotential->scale / *gravity * to_height->scale};
  }
  if (convert && (has_given_unit_ || convert->offset <= 0)) return *convert;

  constexpr double hottest_celsius = 100;
  if (convert && !(extremes(read(0, levels() - 1)).first > hottest_celsius)) return *convert;
  const auto [least, greatest] = extremes(read(0));
  const std::string label = unit_.empty() ? "has no unit" : fmt::format("is labelled \"{}\"", unit_);
  const std::string cause = convert ? "which looks like kelvin" : fmt::format("but the field is in {}", unit);
  throw InputError(fmt::format("{} {} and has values from {:g} to {:g}, {}. {}", title(), label, least, greatest, cause,
                               how_to_relabel(unit)));
}

std::vector<double> CfVariable::read(std::size_t record) const { return read_levels(record, std::nullopt); }
std::vector<double> CfVariable::read(std::size_t record, std::size_t level) const { return read_levels(record, level); }

std::vector<double> CfVariable::read_levels(std::size_t record, std::optional<std::size_t> level) const {
  std::vector<std::size_t> count = file_->shape(name_), start(count.size());
  const auto narrow = [&](const CfAxis& axis, std::size_t point) {
    const std::size_t place = axis.places.at(point);
    if (!axis.dimension) return;
    start[*axis.dimension] = place;
    count[*axis.dimension] = 1;
  };
  narrow(axes_.time, record);
  if (level) narrow(axes_.level, *level);
  const std::vector<double> slab = file_->slab(name_, start, count);

  const auto offsets = [&](const CfAxis& axis) {
    if (!axis.dimension || count[*axis.dimension] == 1) return std::vector<std::size_t>{0};
    std::vector<std::size_t> places = axis.places;
    for (std::size_t d = *axis.dimension + 1; d < count.size(); ++d) {
      for (std::size_t& place : places) place *= count[d];
    }
    return places;
  };
  const auto down = offsets(axes_.level), north = offsets(axes_.latitude), east = offsets(axes_.longitude);
  constexpr double unwritten = 9.9e36;  // NetCDF's fill value where a file names none
  const auto [least, greatest] = file_->valid_range(name_);
  std::vector<double> values;
  values.reserve(down.size() * points());
  for (const std::size_t k : down) {
    for (const std::size_t j : north) {
      for (const std::size_t i : east) {
        const double value = slab[k + j + i];
        values.push_back(value >= least && value <= greatest && std::abs(value) < unwritten ? value : missing);
      }
    }
  }
  return values;
}

}  // namespace ferrel::detail
