#include "io/data/source.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "components/common/fields.hpp"
#include "components/common/short_names.hpp"
#include "framework/error.hpp"
#include "framework/settings/unit_text.hpp"
#include "io/data/cf_units.hpp"

namespace ferrel::detail {
namespace {

/// Empty if the field is no gas's mole fraction.
std::string_view formula_of(const std::string& field) {
  if (field == fields::mole_fraction_of_ozone_in_air.name) return "o3";
  const auto* gas = std::ranges::find(fields::well_mixed_gases, field, &fields::WellMixedGas::field);
  return gas != std::end(fields::well_mixed_gases) ? gas->formula : "";
}

bool is_described_by(const CfVariable& variable, std::initializer_list<std::string_view> words) {
  const std::string text =
      lower_case(variable.name() + variable.attribute("standard_name") + variable.attribute("long_name"));
  return std::ranges::any_of(words, [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

}  // namespace

std::string choose_variable(const NetcdfSlabs& file, const std::string& word, const std::string& field) {
  std::vector<std::string> names{word, field};
  if (const ShortName* entry = short_name(&ShortName::field, field)) names.emplace_back(entry->name);
  if (field == fields::humidity_mixing_ratio.name) names.insert(names.end(), {"hus", "specific_humidity"});
  std::vector<std::string> variables = file.names();
  if (const auto named = find_cf_variable(file, names)) {
    if (std::ranges::count(names, *named) > 0) return *named;
    const std::string standard_name = file.attribute(*named, "standard_name");
    std::erase_if(variables,
                  [&](const std::string& name) { return file.attribute(name, "standard_name") != standard_name; });
    if (variables.size() == 1) return *named;
    throw InputError(fmt::format("{} has several variables of {}. Choose one with 'variable': {}.", file.path(),
                                 standard_name, fmt::join(variables, ", ")));
  }

  for (const std::string& name : file.names()) {
    for (const std::string& helper : file.dimensions(name)) std::erase(variables, helper);
    for (const char* key : {"bounds", "climatology"}) std::erase(variables, file.attribute(name, key));
  }
  std::erase_if(variables,
                [&](const std::string& name) { return file.attribute(name, "standard_name") == "cell_area"; });
  std::size_t most = 0;
  for (const std::string& name : variables) most = std::max(most, file.shape(name).size());
  const auto is_largest = [&](const std::string& name) { return file.shape(name).size() == most; };
  if (std::ranges::count_if(variables, is_largest) == 1) return *std::ranges::find_if(variables, is_largest);
  throw InputError(fmt::format("{} has no variable named as {}. Choose one with 'variable': {}.", file.path(), field,
                               fmt::join(variables, ", ")));
}

DataSource::DataSource(CfVariable variable, Meaning meaning, DataTarget& target, const Planet& planet)
    : variable_(std::move(variable)), meaning_(std::move(meaning)) {
  if (!target.is_known) {
    target.unit = meaning_.is_fraction() || variable_.unit().empty() ? "1" : variable_.unit();
    if (meaning_.is_rate) target.unit += " s";
    target.levels = variable_.levels() > 1 ? Levels::centres : Levels::none;
  }
  target_ = target;
  if (variable_.levels() > 1 && (target.levels == Levels::none || target.levels == Levels::global)) {
    throw InputError(fmt::format("{} has {} levels, and {} has none. Choose another 'variable', or cut one level out.",
                                 variable_.title(), variable_.levels(), target.name));
  }
  if (meaning_.is_fraction() && !conversion("1", target.unit)) {
    throw InputError(
        fmt::format("'categories' and 'above' give a fraction, but {} is in {}.", target.name, target.unit));
  }
  conversion_ = meaning_.is_fraction() ? conversion("1", target.unit).value_or(Conversion{}) : conversion_for(planet);
  is_specific_humidity_ =
      target.name == fields::humidity_mixing_ratio.name && !meaning_.is_rate &&
      (is_described_by(variable_, {"specific"}) || variable_.name() == "hus" || lower_case(variable_.name()) == "q");
  if (target.name == fields::humidity_mixing_ratio.name && is_described_by(variable_, {"relative"})) {
    throw InputError(fmt::format(
        "{} is a relative humidity. As 'variable', name a specific humidity or a mixing ratio.", variable_.title()));
  }
}

Conversion DataSource::conversion_for(const Planet& planet) const {
  const std::string per = meaning_.is_rate ? " s-1" : "";
  if (!target_.is_known) return {};
  if (!meaning_.is_rate && conversion(variable_.unit(), target_.unit + " s-1")) {
    throw InputError(fmt::format("{} is in \"{}\", which is a rate of change of {}. For that, set 'use: tendency'.",
                                 variable_.title(), variable_.unit(), target_.name));
  }
  const std::string_view gas = formula_of(target_.name);
  if (gas.empty()) {
    const auto has = [&](const char* word) { return target_.name.find(word) != std::string::npos; };
    const bool is_height = has("geopotential") || has("height") || has("altitude");
    Conversion convert =
        variable_.conversion_to(target_.unit + per, is_height ? std::optional(planet.gravity) : std::nullopt);
    if (meaning_.is_rate) convert.offset = 0;
    return convert;
  }
  // A unit such as kg kg-1 or ppm settles whether a ratio is by mass. A plain number leaves it to the names.
  const auto by_mass = conversion(variable_.unit(), "kg kg-1" + per);
  const auto by_moles = conversion(variable_.unit(), target_.unit + per);
  const bool says_moles = is_described_by(variable_, {"mole_", "mole ", "vmr", "volume"});
  const bool says_mass = is_described_by(variable_, {"mass", "mmr"});
  if (!by_mass || (by_moles && says_moles && !says_mass)) return variable_.conversion_to(target_.unit + per);
  if (by_moles && says_moles == says_mass) {
    throw InputError(
        fmt::format("{} could be by mass or by moles. Say which, as in 'units: kg/kg', 'units: mol/mol' or "
                    "'units: ppm'.",
                    variable_.title()));
  }
  const double air_molar_mass = molar_gas_constant / planet.gas_constant;
  return {by_mass->scale * air_molar_mass / molar_mass_of(gas) *
          conversion("mol mol-1", target_.unit).value_or(Conversion{}).scale};
}

void DataSource::convert(std::vector<double>& values, std::size_t record) const {
  for (double& value : values) {
    if (std::isnan(value)) continue;
    if (meaning_.above) value = value > *meaning_.above ? 1 : 0;
    if (!meaning_.categories.empty()) value = std::ranges::count(meaning_.categories, value) > 0 ? 1 : 0;
    value = conversion_(value);
  }
  if (meaning_.is_rate) return;
  fit_range(values, record);
  if (!is_specific_humidity_) return;
  for (double& value : values) value /= 1 - value;
}

/// Packing and spectral truncation leave amounts a little below 0 and fractions a little above 1, which is put right.
void DataSource::fit_range(std::vector<double>& values, std::size_t record) const {
  double least = HUGE_VAL, greatest = -HUGE_VAL;
  for (const double value : values) {
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
  if (least > greatest) {
    throw InputError(fmt::format("{} has only missing values in record {}. Remove it, or choose another 'variable'.",
                                 variable_.title(), record + 1));
  }
  const bool is_amount = std::abs(target_.lowest) < 1e-6;
  const double floor = is_amount ? 0 : target_.lowest;
  const double slack = is_amount ? 1e-3 * std::min(std::abs(greatest), target_.highest) : 0;
  const bool is_fraction = is_amount && target_.highest == 1;
  if (least >= target_.lowest - slack && greatest <= target_.highest + (is_fraction ? 1e-3 : 0)) {
    for (double& value : values) value = std::clamp(value, floor, target_.highest);
    return;
  }
  const std::string range = target_.highest == FieldKind{}.highest
                                ? fmt::format("at least {:g}", target_.lowest)
                                : fmt::format("from {:g} to {:g}", target_.lowest, target_.highest);
  const char* other_way =
      is_fraction && target_.unit == "1"
          ? " If they are classes, list those that count as 1 in 'categories'; 'above' sets a threshold."
          : "";
  throw InputError(
      fmt::format("{0}, taken as \"{1}\", runs from {2:g} to {3:g}{4} in record {5}, but {6} must be {7}{4}. {8}{9}",
                  variable_.title(), variable_.unit(), least, greatest, unit_suffix(target_.unit), record + 1,
                  target_.name, range, variable_.how_to_relabel("UNIT"), other_way));
}

}  // namespace ferrel::detail
