#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/data/cf_variable.hpp"
#include "io/data/source.hpp"
#include "io/data/to_columns.hpp"
#include "io/initial/named_file.hpp"
#include "io/initial/readers.hpp"
#include "io/initial/smooth_relief.hpp"
#include "io/netcdf_reader.hpp"

namespace ferrel::detail {
namespace {

constexpr double highest_ground = 30e3;  // [m]; Olympus Mons has 22 km.

SmoothRelief relief_of(const CfVariable& variable, double gravity, double width) {
  const Conversion to_metres = variable.conversion_to("m", gravity);
  std::vector<double> heights = variable.read();
  for (double& height : heights) height = std::isnan(height) ? 0 : std::max(to_metres(height), 0.0);
  if (const double summit = std::ranges::max(heights); summit > highest_ground) {
    throw InputError(
        fmt::format("{} rises to {:g} km, and the limit is {:g} km. If it is a geopotential, give 'units: m2 s-2'.",
                    variable.title(), summit / 1e3, highest_ground / 1e3));
  }
  try {
    return {in_radians(variable.longitudes()), in_radians(variable.latitudes()), heights, width};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", variable.title(), error.what()));
  }
}

}  // namespace

InitialFiles::Ground read_topography(Options& options, const Services& services) {
  const NamedFile file(options, services);
  const auto name = options.text("variable").help("The file's height or geopotential of the ground").optional();
  const CfLabels labels = read_cf_labels(options);
  const double smoothing = options.option("smoothing")
                               .help("Standard deviation of a Gaussian, in units of the resolution")
                               .within(0, 100)
                               .or_default(1);
  const auto& planet = services.get<Planet>();
  const double width = smoothing * services.get<Resolution>().spacing / planet.radius;

  const double gravity = planet.gravity;
  const auto open = [name, labels](const std::filesystem::path& path) {
    const std::shared_ptr<const NetcdfSlabs> slabs = NetcdfSlabs::open(path);
    CfVariable variable(slabs, name ? *name : choose_variable(*slabs, "orog", "surface_altitude"), labels);
    if (variable.levels() > 1)
      throw InputError(fmt::format("{} has levels. Name the ground's height as 'variable'.", variable.title()));
    return variable;
  };
  file.check_with(services, [open, gravity, width](const std::filesystem::path& path) {
    const CfVariable variable = open(path);
    variable.conversion_to("m", gravity);
    if (variable.points() <= most_checked_values) relief_of(variable, gravity, width);
  });

  return [file, open, gravity, width](const Grid& grid) {
    const SmoothRelief relief =
        file.with([&](const std::filesystem::path& path) { return relief_of(open(path), gravity, width); });
    std::vector<double> geopotential(grid.columns());
    for (Index column = 0; column < grid.columns(); ++column) {
      geopotential[column] = gravity * relief.at(grid.longitude[column], grid.latitude[column]);
    }
    return geopotential;
  };
}

}  // namespace ferrel::detail
