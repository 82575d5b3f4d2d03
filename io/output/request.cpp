#include "io/output/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <functional>
#include <string_view>

#include "framework/error.hpp"
#include "framework/settings/lists.hpp"
#include "framework/settings/units.hpp"
#include "io/output/sampling.kernels.hpp"

namespace ferrel::detail {
namespace {

constexpr std::size_t most_name_bytes = 200;  // file systems allow 255 and NetCDF 256
constexpr double finest_spacing = 0.1;        // [deg]

bool is_alphanumeric(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9'); }

void check_name(const std::string& name, Options& options) {
  const auto is_unsafe = [](unsigned char c) { return c == '/' || c == '\\' || c < ' '; };
  if (name.empty() || name.find("..") != std::string::npos || std::ranges::any_of(name, is_unsafe)) {
    options.fault("name", fmt::format("'{}' cannot name a file in the run folder. Use a name such as 'monthly', "
                                      "without '/', '\\', '..' or control characters.",
                                      name));
  } else if (name.size() > most_name_bytes) {
    options.fault("name", fmt::format("is too long for a file. Use at most {} bytes.", most_name_bytes));
  }
}

RequestedField parse_field(const std::string& text) {
  RequestedField field{.text = text, .variable = {}, .factors = {}};
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find('*', begin), text.size());
    field.factors.push_back(boost::trim_copy(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  field.variable = fmt::format("{}", fmt::join(field.factors, "_"));
  std::ranges::replace_if(field.variable, std::not_fn(is_alphanumeric), '_');
  return field;
}

std::vector<RequestedField> read_fields(Options& options) {
  const Setting* given = options.setting("fields").help("CMIP names, field names and products: [ta, va*ta]").required();
  if (given == nullptr) return {};
  const std::vector<std::string> texts =
      read_texts(options, "fields", *given, "a list of one or more names, such as [ta, pr]");

  std::vector<RequestedField> fields;
  for (const std::string& text : texts) {
    RequestedField field = parse_field(text);
    const auto twin = std::ranges::find(fields, field.variable, &RequestedField::variable);
    if (std::ranges::any_of(field.factors, &std::string::empty)) {
      options.fault("fields", fmt::format("'{}' lacks a name. A product is written va*ta.", text));
    } else if (field.factors.size() > most_factors) {
      options.fault("fields", fmt::format("'{}' has too many factors. Use at most {}.", text, most_factors));
    } else if (field.variable.size() > most_name_bytes) {
      options.fault("fields", fmt::format("'{}' is too long for NetCDF. Use at most {} bytes.", text, most_name_bytes));
    } else if (twin != fields.end()) {
      options.fault("fields", fmt::format("'{}' and '{}' would both be written as '{}'. Remove one.", twin->text, text,
                                          field.variable));
    } else {
      fields.push_back(std::move(field));
    }
  }
  return fields;
}

Period checked_period(Period period, std::string_view key, Options& options) {
  if ((period.months > 0) != (period.fixed > Duration{0})) return period;
  options.fault(key, "must be positive, and either whole months or a fixed length, such as '3 months' or '6 h'.");
  return {.months = 1};
}

void read_grid(Options& options, Request& request) {
  const std::string given =
      options.text("grid").help("native, a spacing such as '2 deg', zonal, or 'zonal 1 deg'").or_default("native");
  request.conserves = options.choice("remap", {"interpolate", "conservative"})
                          .help("Whether a grid has the values at its cells' centres, or the means over its cells")
                          .or_default("interpolate") == "conservative";
  if (given == "native") {
    if (request.conserves) options.fault("remap", "has no effect on the native grid. Remove it, or add 'grid: 2 deg'.");
    return;
  }
  constexpr std::string_view zonal = "zonal";
  const bool is_zonal = given.starts_with(zonal);
  const std::string spacing = given == zonal ? "2 deg" : boost::trim_copy(given.substr(is_zonal ? zonal.size() : 0));
  try {
    const double degrees = parse_quantity(spacing, "deg");
    const double latitudes = 180 / degrees;
    if (degrees >= finest_spacing && degrees <= 90 && std::abs(latitudes - std::round(latitudes)) < 1e-6) {
      request.grid = is_zonal ? OutputGrid::zonal : OutputGrid::latitude_longitude;
      request.latitudes = static_cast<int>(std::lround(latitudes));
    } else {
      options.fault("grid",
                    fmt::format("'{}' must divide 180 deg and lie from {} to 90 deg.", spacing, finest_spacing));
    }
  } catch (const InputError&) {
    options.fault("grid", fmt::format("'{}' is no grid.{} Use native, zonal, '2 deg' or 'zonal 2 deg'.", given,
                                      did_you_mean(given, {"native", "zonal"})));
  }
}

std::vector<double> read_pressures(Options& options) {
  const Setting* given =
      options.setting("levels").help("model (the default), plev19, or pressures: [850 hPa, 250 hPa]").optional();
  constexpr std::string_view wanted = "model, plev19, or pressures with units, such as [850 hPa, 250 hPa]";
  const std::vector<std::string> texts =
      given == nullptr ? std::vector<std::string>{"model"} : read_texts(options, "levels", *given, wanted);
  if (texts.size() == 1 && texts[0] == "model") {
    options.pin("levels", Setting::scalar("model"));
    return {};
  }
  if (texts.size() == 1 && texts[0] == "plev19") {
    return {100000, 92500, 85000, 70000, 60000, 50000, 40000, 30000, 25000, 20000,
            15000,  10000, 7000,  5000,  3000,  2000,  1000,  500,   100};
  }
  std::vector<double> pressures;
  for (const std::string& text : texts) {
    try {
      const double pressure = parse_quantity(text, "Pa");
      // A bare 850 is nearly always meant in hPa, and would give a level in the stratosphere without a word.
      if (!is_bare_number(text) && pressure > 0 && std::isfinite(pressure)) {
        pressures.push_back(pressure);
        continue;
      }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): reported below
    }
    options.fault("levels", fmt::format("'{}' is no positive pressure with a unit.{} Use {}.", text,
                                        did_you_mean(text, {"model", "plev19"}), wanted));
  }
  std::ranges::sort(pressures, std::greater{});
  if (const auto twin = std::ranges::adjacent_find(pressures); twin != pressures.end()) {
    options.fault("levels", fmt::format("{} Pa is listed twice. Remove one.", *twin));
  }
  return pressures;
}

}  // namespace

Request read_request(const std::string& name, Options& options) {
  check_name(name, options);
  Request request;
  request.name = name;
  request.fields = read_fields(options);
  request.every =
      checked_period(options.period("every").help("Time between records").positive().required(), "every", options);

  const std::vector<std::string> statistics{"instant", "mean", "minimum", "maximum"};  // in the order of Statistic
  const std::string statistic =
      options.choice("statistic", statistics).help("What a record holds of its interval").or_default("instant");
  request.statistic = static_cast<Statistic>(std::ranges::find(statistics, statistic) - statistics.begin());

  read_grid(options, request);
  request.pressures = read_pressures(options);
  if (const auto split = options.period("split").help("Time that one file covers").positive().optional()) {
    request.split = checked_period(*split, "split", options);
  }
  return request;
}

}  // namespace ferrel::detail
