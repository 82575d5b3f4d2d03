#include "experiments/radiate_finder.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "framework/error.hpp"
#include "framework/settings/unit_text.hpp"
#include "io/data/cf_units.hpp"

namespace ferrel::detail::radiate {
namespace {

/// RFMIP gives a gas a number for a unit, such as "1.e-6".
std::optional<Conversion> conversion_or_factor(const std::string& from, std::string_view to) {
  double scale = 0;
  const char* end = from.data() + from.size();
  const bool is_ratio = to == "mol mol-1" || to == "kg kg-1";
  if (is_ratio && std::from_chars(from.data(), end, scale).ptr == end && scale > 0) return Conversion{scale};
  return conversion(from, to);
}

/// A unit such as kg kg-1 or ppm settles whether a ratio is by mass. A plain number leaves it to the name.
bool set_conversion(const Quantity& q, const std::string& unit, const std::string& label, Source& source) {
  auto convert = conversion_or_factor(unit, q.unit);
  const auto by_mass = q.is_gas() || q.is_condensate() ? conversion_or_factor(unit, "kg kg-1") : std::nullopt;
  const bool is_dry = label == "humidity_mixing_ratio";
  const bool says_mass = is_dry || label == "q" || label == "hus" || label.ends_with("_mmr") ||
                         label.find("mass_") != std::string::npos || label.starts_with("specific_");
  if (by_mass && (!convert || says_mass)) {
    source.basis = is_dry ? Basis::mass_in_dry_air : Basis::mass_in_moist_air;
    convert = by_mass;
  }
  source.convert = convert.value_or(Conversion{});
  return convert.has_value();
}

}  // namespace

Finder::Finder(const NetcdfSlabs& file, Options& options, Sources& found)
    : file_(file), options_(options), found_(found), variables_(file.names()) {
  for (const Quantity& q : quantities()) {
    flags_[q.key] = {options.text(q.key).optional(), options.text(q.key + ".variable").optional(),
                     options.text(q.key + ".units").optional()};
  }
  calendar_flag_ = options.text("time.calendar").optional();
}

std::vector<Dimension> Finder::dimensions_of(const std::string& variable) const {
  const auto shape = file_.shape(variable);
  std::vector<Dimension> dimensions;
  for (const std::string& name : file_.dimensions(variable)) dimensions.push_back({name, shape[dimensions.size()]});
  return dimensions;
}

bool Finder::is_extent(const Dimension& dimension) const {
  return std::ranges::count(extents_, dimension.name, &Dimension::name) > 0;
}
bool Finder::is_level(const Dimension& dimension) const {
  return !is_extent(dimension) && dimension.size == found_.grid.layer.size + 1;
}

bool Finder::fits(const Quantity& q, const std::string& variable) const {
  const auto dimensions = dimensions_of(variable);
  if (extents_.empty()) return !dimensions.empty();
  const Grid& grid = found_.grid;
  Names seen;
  bool has_levels = false;
  for (const Dimension& dimension : dimensions) {
    if (contains(seen, dimension.name)) return false;
    seen.push_back(dimension.name);
    if (q.vertical == Vertical::level && is_level(dimension) && !std::exchange(has_levels, true)) continue;
    if (dimension.name == grid.layer.name ? q.vertical != Vertical::layer
                                          : !is_extent(dimension) && dimension.size != 1)
      return false;
  }
  if (q.key == "layer_pressure") return grid.layer.size == 0 ? !seen.empty() : contains(seen, grid.layer.name);
  return has_levels || q.vertical != Vertical::level;
}

std::string Finder::choose(const Quantity& q) const {
  if (const auto& named = flags_.at(q.key).variable) {
    if (contains(variables_, *named)) return *named;
    options_.fault(q.key + ".variable",
                   fmt::format("{} has no variable '{}'.{}", file_.path(), *named, did_you_mean(*named, variables_)));
    return "";
  }
  if (is_rfmip()) return contains(variables_, q.rfmip_name) ? q.rfmip_name : "";
  if (found_.dialect == Dialect::all_sky && contains(variables_, q.all_sky_name)) return q.all_sky_name;

  // A standard name says what a variable is, whatever it is called. Of several, the one of most dimensions is taken.
  Names best;
  std::size_t most = 0;
  for (const std::string& variable : variables_) {
    const std::string standard_name = file_.attribute(variable, "standard_name");
    const bool is_named = contains(q.names, variable) && (standard_name.empty() || standard_name == "unknown");
    if (!is_named && !contains(q.standard_names, standard_name)) continue;
    if (!fits(q, variable) && (q.example.empty() || !is_named)) continue;
    if (flags_.at(q.key).constant) found_.replaced.insert(variable);
    const std::size_t rank = 2 * file_.shape(variable).size() + (is_named ? 0 : 1);
    if (rank > most) best.clear();
    if (rank >= most) best.push_back(variable);
    most = std::max(most, rank);
  }
  if (extents_.empty() && best.size() == 2) {  // Of the temperatures in layers and at levels, layers have fewer.
    const auto first = file_.shape(best[0]), second = file_.shape(best[1]);
    if (first != second) return best[first < second ? 0 : 1];
  }
  if (best.size() > 1 && !flags_.at(q.key).constant) {
    fault(fmt::format("'{}' could each be {}. Choose with --set {}.variable=NAME.", fmt::join(best, "', '"), q.key,
                      q.key));
  }
  return best.empty() ? "" : best[0];
}

void Finder::take(const Quantity& q, const std::string& variable) {
  const Flags& flags = flags_.at(q.key);
  if (flags.constant) options_.fault(q.key, fmt::format("it cannot be a constant. Use --set {}.variable=NAME.", q.key));
  const Grid& grid = found_.grid;
  const Names dimensions = file_.dimensions(variable);
  if (!fits(q, variable)) {
    fault(fmt::format("'{}' has the dimensions ({}), but {} has ({}){}.", variable, fmt::join(dimensions, ", "), q.key,
                      fmt::join(grid.dimensions(q.vertical), ", "),
                      q.vertical == Vertical::level ? ", with one level more than there are layers" : ""));
  }
  Source source = {.variable = variable,
                   .given_unit = standard_spelling(flags.unit.value_or(file_.attribute(variable, "units"))),
                   .has_vertical = contains(dimensions, grid.layer.name) || contains(dimensions, grid.level.name)};
  if (source.given_unit.empty() && found_.dialect == Dialect::all_sky && variable == q.all_sky_name)
    source.given_unit = q.all_sky_unit;
  const std::string standard_name = file_.attribute(variable, "standard_name");
  const std::string label = standard_name.empty() || standard_name == "unknown" ? variable : standard_name;
  const std::string fix = fmt::format("--set {}.units=UNIT, such as {}.", q.key, q.unit == "Pa" ? "Pa or hPa" : q.unit);
  if (q.key == "time") {
    count_time(source);
  } else if (source.given_unit.empty() && q.unit != "1") {
    fault(fmt::format("'{}' has no units. Give them with {}", variable, fix));
  } else if (!set_conversion(q, source.given_unit, label, source)) {
    fault(fmt::format("'{}' is in \"{}\", which does not convert to {}. If the label is wrong, use {}", variable,
                      source.given_unit, q.unit, fix));
  }
  check_meaning(q, label, source);
  if (q.key == "ice_diameter" && label.find("radius") != std::string::npos) {
    source.convert.scale *= 2;
    found_.notes.push_back(fmt::format("'{}' is a radius, so ice_diameter is twice it.", variable));
  }
  found_.by_key[q.key] = source;
  read_.insert(variable);
}

void Finder::check_meaning(const Quantity& q, const std::string& label, const Source& source) const {
  const bool is_path = q.key == "aerosol_mass" || (q.is_condensate() && source.basis == Basis::plain);
  if (is_path && !source.has_vertical) {
    fault(fmt::format("'{}' is a whole column's amount, and {} is each layer's. Name a variable with layers.",
                      source.variable, q.key));
  }
  if (!q.is_gas() || is_rfmip() || source.basis != Basis::plain) return;
  const bool says_moles = contains(q.names, label) || label.find("mole_") != std::string::npos;
  if (label.find("relative_humidity") != std::string::npos) {
    fault(fmt::format("'{}' is a relative humidity. Name a specific humidity or a mixing ratio.", source.variable));
  } else if (!says_moles && conversion_or_factor(source.given_unit, "kg kg-1")) {
    fault(
        fmt::format("'{0}' could be by mass or by moles. Say which: --set {1}.units=kg/kg or --set {1}.units=mol/mol.",
                    source.variable, q.key));
  }
}

bool Finder::find_calendar(const std::string& variable) const {
  const std::string name =
      lower_case(calendar_flag_.value_or(variable.empty() ? "" : file_.attribute(variable, "calendar")));
  try {
    if (!name.empty()) found_.calendar = Calendar::named(name);
    return true;
  } catch (const InputError& error) {
    if (calendar_flag_) {
      options_.fault("time.calendar", error.what());
    } else {
      fault(fmt::format("'{}': {} Choose one with --set time.calendar=NAME.", variable, error.what()));
    }
    return false;
  }
}

void Finder::count_time(Source& source) const {
  if (!find_calendar(source.variable)) return;
  try {
    source.convert = time_conversion(source.given_unit, found_.calendar);
  } catch (const InputError& error) {
    fault(fmt::format("'{}': {} Use --set time.units=UNIT or a constant, such as --set time={}.", source.variable,
                      error.what(), quantity("time").example));
  }
}

void Finder::take_constant(const Quantity& q, const std::string& text, const std::string& replaced) {
  if (flags_.at(q.key).variable || flags_.at(q.key).unit)
    options_.fault(q.key, "a constant goes with no .variable or .units. Write its unit after the number.");
  Source& source = found_.by_key[q.key];
  if (q.key == "time" && !find_calendar(replaced)) return;
  const std::string unit = text.substr(std::min(text.find_first_not_of("+-.0123456789eE "), text.size()));
  if (!unit.empty() && q.key != "time") set_conversion(q, unit, "", source);
  source.convert = {};
  try {
    source.constant = q.key == "time" ? time_of(text, found_.calendar)
                                      : parse_quantity(text, source.basis == Basis::plain ? q.unit : "kg kg-1");
    if (q.is_condensate() && unit.empty() && source.constant != 0) throw InputError("needs a unit: kg/kg or g/m2.");
    if (source.constant < q.least || source.constant > q.greatest)
      throw InputError(fmt::format("must be from {:g} to {:g}{}.", q.least, q.greatest, unit_suffix(q.unit)));
  } catch (const InputError& error) {
    const std::string hint =
        file_.has(text) ? fmt::format(" For the variable, use --set {}.variable={}.", q.key, text) : "";
    options_.fault(q.key, error.what() + hint);
  }
}

bool Finder::look_for(const std::string& key) {
  const Quantity& q = quantity(key);
  const Flags& flags = flags_.at(key);
  const std::string variable = choose(q);
  if (flags.constant && !q.example.empty()) {
    take_constant(q, *flags.constant, variable);
    if (!variable.empty()) replace(variable, key);
  } else if (!variable.empty()) {
    take(q, variable);
  } else if (!flags.variable) {
    refuse({key}, "the file has no such variable");
  }
  return found_.has(key) || flags.variable;
}

void Finder::replace(const std::string& variable, const std::string& key) {
  found_.notes.push_back(fmt::format("--set {} replaces '{}'.", key, variable));
  found_.replaced.insert(variable);
  read_.insert(variable);
}

void Finder::report_missing(const Quantity& q) const {
  if (flags_.at(q.key).variable) return;  // It has its own fault.
  const std::string what = is_rfmip() && !q.rfmip_name.empty() ? fmt::format("variable '{}'", q.rfmip_name) : q.key;
  const std::string constant = q.example.empty() ? "" : fmt::format("--set {}={} (say) or ", q.key, q.example);
  const char* other_way =
      q.key == "solar_zenith_angle" ? " With --set sun=instant or sun=daily_mean it follows from time and place." : "";
  fault(fmt::format("it has no {}. Supply it with {}--set {}.variable=NAME.{}", what, constant, q.key, other_way));
}

void Finder::require(const std::string& key) {
  if (!look_for(key)) report_missing(quantity(key));
}

/// RFMIP's files are complete, so nothing is assumed for them.
void Finder::assume(const std::string& key, double value) {
  if (is_rfmip() && !quantity(key).rfmip_name.empty()) return require(key);
  if (look_for(key)) return;
  found_.by_key[key] = {.constant = value};
  found_.notes.push_back(fmt::format("{} is taken as {:.7g}; --set {}=VALUE changes it.", key, value, key));
}

void Finder::refuse(const Names& keys, std::string_view reason) const {
  for (const std::string& key : keys) {
    for (const std::string& flag : {key, key + ".variable", key + ".units", key + ".calendar"}) {
      if (options_.has(flag)) options_.fault(flag, fmt::format("it would have no effect, since {}.", reason));
    }
  }
}

/// RFMIP's files hold dozens of gases that the tables lack, by design.
void Finder::note_unread() {
  Names unread;
  for (const std::string& variable : variables_) {
    const bool is_coordinate = file_.dimensions(variable) == Names{variable} || variable == "time";
    if (!read_.contains(variable) && !is_coordinate) unread.push_back(variable);
  }
  if (unread.empty() || is_rfmip()) return;
  found_.notes.push_back(fmt::format("these variables play no part: {}.", fmt::join(unread, ", ")));
}

}  // namespace ferrel::detail::radiate
