#include "components/spectral/spectra/spectra.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <sstream>

#include "components/common/fields.hpp"
#include "components/common/planet.hpp"
#include "components/common/short_names.hpp"
#include "components/spectral/spectra/spectra.kernels.hpp"
#include "framework/component/box_core.hpp"
#include "framework/settings/lists.hpp"

namespace ferrel::spectral::detail {
namespace {

using ferrel::detail::short_name;
using ferrel::detail::ShortName;

/// A field on the grid, as its writer has it.
struct Subject {
  std::string name;
  std::string unit;
  Levels levels;

  FieldKind kind() const { return {name, unit, levels}; }
};

std::vector<std::string> read_names(Options& options, const char* key, const char* help) {
  const Setting* given = options.setting(key).help(help).optional();
  if (given == nullptr || *given == Setting::list()) return {};
  return ferrel::detail::read_texts(options, key, *given, "a list of names, such as [ta, ps]");
}

std::string unknown_field(const Declarations& d, const std::string& name) {
  if (const ShortName* entry = short_name(&ShortName::name, name)) {
    return fmt::format(
        "'{}' is {}, which no component of this experiment writes. 'ferrel check' lists the fields; those that only "
        "output streams derive cannot be used.",
        name, entry->field);
  }
  std::vector<std::string> known = d.field_names();
  for (const ShortName& entry : ferrel::detail::short_names()) {
    if (d.find(entry.field)) known.emplace_back(entry.name);
  }
  return fmt::format("there is no field '{}'.{} 'ferrel check' lists the fields.", name,
                     ferrel::detail::did_you_mean(name, known));
}

/// What a user's name stands for: a scalar, or both components of a vector with the named one's place among them.
/// Tendencies are made on demand, so they are known by the field that they change.
std::pair<std::vector<Subject>, int> resolve(Declarations& d, const char* key, const std::string& text) {
  if (d.faults().is_full()) return {};
  constexpr std::string_view mark = ".tendency_of_";
  const std::size_t split = text.find(mark) == std::string::npos ? 0 : text.find(mark) + mark.size();
  const auto subject_of = [&](const FieldKind& kind) {
    return Subject{text.substr(0, split).append(kind.name), std::string(kind.unit) + (split > 0 ? " s-1" : ""),
                   kind.levels};
  };
  std::string name = text.substr(split);
  if (const ShortName* entry = d.find(name) ? nullptr : short_name(&ShortName::name, name);
      entry != nullptr && d.find(entry->field))
    name = entry->field;
  const std::optional<FieldKind> kind = d.find(name);
  if (!kind || kind->levels == Levels::global || kind->axis != nullptr) {
    d.fault(key, kind ? fmt::format("'{}' has no value for each column of the grid. Remove it.", text)
                      : unknown_field(d, name));
    return {};
  }
  constexpr std::string_view directions[] = {"eastward", "northward"};
  for (const int own : {0, 1}) {
    const std::size_t word = name.find(directions[own]);
    if (word == std::string::npos) continue;
    const auto partner = d.find(std::string(name).replace(word, directions[own].size(), directions[1 - own]));
    if (!partner || partner->levels != kind->levels || partner->axis != nullptr) continue;
    std::vector pair{subject_of(own == 0 ? *kind : *partner), subject_of(own == 0 ? *partner : *kind)};
    pair[0].unit = pair[1].unit = pair[own].unit;
    return {pair, own};
  }
  return {{subject_of(*kind)}, 0};
}

}  // namespace

std::string squared_unit(const std::string& unit) {
  std::istringstream words(unit);
  std::string square;
  for (std::string word; words >> word;) {
    if (word == "1") continue;
    const auto digits = std::ranges::find_if(word, [](unsigned char c) { return std::isalpha(c) == 0; });
    const std::string symbol(word.begin(), digits);
    const char* end = word.data() + word.size();
    short exponent = 1;
    if (symbol.empty() || std::from_chars(word.data() + symbol.size(), end, exponent).ptr != end)
      return "(" + unit + ")^2";
    square += fmt::format("{}{}{}", square.empty() ? "" : " ", symbol, 2 * exponent);
  }
  return square.empty() ? "1" : square;
}

template <class Real>
void Spectra<Real>::declare(Declarations& d) {
  power_names_ = read_names(d, "power", "Fields for NAME.power_of_FIELD, by total wavenumber: [ta, ps]");
  filter_names_ = read_names(d, "filter", "Fields for NAME.filtered_FIELD, which keeps a band of wavenumbers");
  const bool has_other_work = !power_names_.empty() || !filter_names_.empty();
  wants_energy_ = d.flag("kinetic_energy")
                      .help("The wind's spectra; on unless power or filter is given")
                      .or_default(!has_other_work);
  if (!wants_energy_ && !has_other_work)
    d.fault("kinetic_energy",
            "is off, and there is nothing else to do. Turn it on, or name fields under power or filter.");

  const bool is_box = d.services().find<BoxGrid>() != nullptr;
  is_on_sphere_ = !is_box && d.grid().stencil && d.grid().space->global_size > 1;
  if (!is_on_sphere_) {
    d.fault("type", fmt::format("needs a grid that covers a sphere, but this one {}. Use a global core, or remove it.",
                                is_box             ? "is a box"
                                : d.grid().stencil ? "is a single column"
                                                   : "has no stencil"));
  }
  read_wavenumbers(d);
  d.runs_at_end_of_period();
}

template <class Real>
void Spectra<Real>::read_wavenumbers(Declarations& d) {
  const double radius = d.service<Planet>().radius;
  const auto truncation =
      d.integer("truncation").help("Last total wavenumber; by default the grid's own").at_least(1).optional();
  const auto lowest =
      d.integer("filter_from").help("First wavenumber that a filter keeps; by default 0").at_least(0).optional();
  const auto highest =
      d.integer("filter_to").help("Last that it keeps; by default the truncation").at_least(0).optional();
  if (is_on_sphere_) {
    const int limit = Analyser<Real>::highest_truncation(d.grid(), radius);
    const std::int64_t wanted = truncation.value_or(Analyser<Real>::usual_truncation(d.grid(), radius));
    if (wanted > limit)
      d.fault("truncation", fmt::format("this grid cannot resolve {}. Use at most {}.", wanted, limit));
    truncation_ = static_cast<int>(std::min<std::int64_t>(wanted, limit));
    d.pin("truncation", Setting::scalar(std::to_string(truncation_)));
  }
  for (int degree = 0; degree <= truncation_; ++degree) wavenumber_.values.push_back(degree);

  const char* given = lowest ? "filter_from" : "filter_to";
  if (filter_names_.empty()) {
    if (lowest || highest)
      d.fault(given, "has no effect without fields to filter. Name some under filter, or remove it.");
  } else if (!lowest && !highest) {
    d.fault("filter", "needs a band of wavenumbers. Give filter_from, filter_to or both.");
  } else if (is_on_sphere_ && std::max(lowest, highest) > truncation_) {
    d.fault(highest > truncation_ ? "filter_to" : given,
            fmt::format("lies past the truncation. Use at most {}.", truncation_));
  } else if (highest && lowest > highest) {
    d.fault(given, fmt::format("lies above filter_to, so nothing would be kept. Use at most {}.", *highest));
  } else {
    band_ = {static_cast<int>(lowest.value_or(0)), static_cast<int>(highest.value_or(truncation_))};
  }
}

template <class Real>
Field<const Real> Spectra<Real>::read_field(Declarations& d, const FieldKind& kind) {
  most_rows_ = std::max(most_rows_, static_cast<int>(d.shape_of(kind.levels).rows));
  return d.imports<Real>(kind);
}

template <class Real>
Field<double> Spectra<Real>::own_spectrum(Declarations& d, const std::string& name, const std::string& unit,
                                          Levels levels) {
  return d.owns<double>({.name = d.name() + "." + name, .unit = unit, .levels = levels, .axis = &wavenumber_});
}

template <class Real>
void Spectra<Real>::declare_dependent(Declarations& d) {
  if (d.services().find<BoxGrid>() != nullptr) return;
  std::size_t components = wants_energy_ ? 2 : 1;
  const auto import_all = [&](const std::vector<Subject>& subjects) {
    components = std::max(components, subjects.size());
    Components field;
    for (const Subject& subject : subjects) field.push_back(read_field(d, subject.kind()));
    return field;
  };
  std::set<std::string> done;
  for (const std::string& text : power_names_) {
    const auto [subjects, own] = resolve(d, "power", text);
    if (subjects.empty() || !done.insert(subjects[own].name).second) continue;
    const auto& [name, unit, levels] = subjects[own];
    powers_.push_back({import_all(subjects), own, own_spectrum(d, "power_of_" + name, squared_unit(unit), levels)});
  }
  done.clear();
  for (const std::string& text : filter_names_) {
    const std::vector<Subject> subjects = resolve(d, "filter", text).first;
    if (subjects.empty() || !done.insert(subjects.front().name).second) continue;
    filtered_.push_back({import_all(subjects), {}});
    for (const auto& [name, unit, levels] : subjects)
      filtered_.back().copy.push_back(d.owns<Real>({d.name() + ".filtered_" + name, unit, levels}));
  }
  if (wants_energy_) {
    const auto spectrum = [&](const char* name) { return own_spectrum(d, name, "m2 s-2", Levels::centres); };
    energy_ = {{read_field(d, fields::eastward_wind), read_field(d, fields::northward_wind)},
               spectrum("kinetic_energy"),
               spectrum("rotational_kinetic_energy"),
               spectrum("divergent_kinetic_energy")};
  }
  if (is_on_sphere_)
    analyser_.emplace(d, d.service<Planet>().radius, truncation_, most_rows_, static_cast<int>(components), band_);
}

template <class Real>
void Spectra<Real>::run(const Step& step) {
  const Analyser<Real>& analyser = analyser_.value();
  for (const auto& [field, component, spectrum] : powers_) analyser.power(field, component, spectrum);
  for (const auto& [field, copy] : filtered_) analyser.filter(field, copy);
  if (!energy_) return;
  const auto& [wind, total, rotational, divergent] = *energy_;
  analyser.kinetic_energy(wind, rotational, divergent);
  step.device().launch(all_of(total), AddSpectra{rotational, divergent, total});
}

template class Spectra<float>;
template class Spectra<double>;

}  // namespace ferrel::spectral::detail
