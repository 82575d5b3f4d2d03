#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "components/common/fields.hpp"
#include "components/common/stored_world.hpp"
#include "framework/grid/remap_weights.hpp"
#include "io/checkpoint/reader.hpp"
#include "io/initial/readers.hpp"
#include "io/initial/sounding.hpp"

namespace ferrel::detail {
namespace {

using Rows = std::vector<std::vector<double>>;
using Terms = std::vector<std::vector<StencilTerm>>;

/// The area-weighted mean of a surface pressure. It is summed in integers, which add up alike on any ranks and leave
/// room for 32 times the `typical` value.
double global_mean(const std::vector<double>& values, const Grid& grid, const Planet& planet, double typical) {
  const double scale = std::ldexp(typical, -58);
  std::int64_t sum = 0;
  for (Index column = 0; column < grid.columns(); ++column) {
    sum += std::llround(values[column] * grid.area[column] / planet.area() / scale);
  }
  grid.ranks().sum({&sum, 1});
  return static_cast<double>(sum) * scale;
}

/// Cell means of a much finer source, and otherwise its own core's interpolation.
Terms terms_of(const Mesh& source, const Grid& grid, const Cells* cells) {
  Terms terms;
  if (cells != nullptr && !cells->empty() && !source.cells.empty() &&
      source.grid->space->global_size > 3 * grid.space->global_size) {
    const RemapWeights weights(source.cells, grid, *cells, RemapMethod::conservative);
    for (Index column = 0; column < grid.columns(); ++column) {
      terms.emplace_back(weights.terms(column).begin(), weights.terms(column).end());
    }
    return terms;
  }
  if (!source.grid->stencil) throw InputError("its core does not say how to interpolate on its grid.");
  for (Index column = 0; column < grid.columns(); ++column) {
    terms.push_back(source.grid->stencil(grid.longitude[column], grid.latitude[column]));
  }
  return terms;
}

/// A checkpoint's fields, level by level at this rank's columns. Every rank reads the file by itself.
class StoredAir {
 public:
  StoredAir(const std::filesystem::path& path, const Grid& grid, const Services& services)
      : file_(path, {}), grid_(grid) {
    try {
      if (experiment().find("planet") == nullptr) throw InputError("it is of a box, not of a planet.");
      world_ = services.get<WorldBuilder>().build(experiment());
      if (grid.columns() > 0) terms_ = terms_of(world_.mesh, grid, services.find<Cells>());
    } catch (const InputError& error) {
      throw InputError(fmt::format("cannot start from {}: {}", path.string(), error.what()));
    }
    const Space& space = *world_.mesh.grid->space;
    place_.resize(space.global_size);
    for (Index column = 0; column < space.size(); ++column) place_[space.global_index[column]] = column;
  }

  const StoredWorld& world() const { return world_; }
  const Setting& experiment() const { return file_.header().moment.experiment; }
  bool has(const std::string& name) const { return file_.find(StateKind::model, name).has_value(); }

  /// The place of an array in the file.
  std::size_t require(std::string_view name, Index rows) const {
    const auto array = file_.find(StateKind::model, std::string(name));
    const StoredField* field = array ? &file_.header().fields[*array] : nullptr;
    if (field == nullptr || !is_real(field->type) || field->shape.rows != rows ||
        field->shape.columns != std::ssize(place_)) {
      throw InputError(fmt::format("{} has no {} on the grid and levels of its core.", file_.path().string(), name));
    }
    return *array;
  }

  /// Hands over each whole level, by global index.
  void read(std::string_view name, Index rows, const std::function<void(const std::vector<double>&)>& use) const {
    const std::size_t array = require(name, rows);
    const ValueType type = file_.header().fields[array].type;
    std::vector<double> level(place_.size());
    std::uint64_t checksum = 0;
    for (Index row = 0; row < rows; ++row) {
      checksum += file_.read(array, {row, 0, {1, std::ssize(level)}}, [&](const Box& piece, const std::byte* bytes) {
        const auto take = [&](auto value) {
          for (Index i = 0; i < piece.shape.columns; ++i) {
            std::memcpy(&value, bytes + i * sizeof value, sizeof value);
            level[piece.column + i] = static_cast<double>(value);
          }
        };
        type == ValueType::f32 ? take(0.0F) : take(0.0);
      });
      use(level);
    }
    file_.check(array, checksum, {});
  }

  std::vector<double> remap(const std::vector<double>& level) const {
    std::vector<double> values(terms_.size());
    for (std::size_t column = 0; column < terms_.size(); ++column) {
      for (const StencilTerm& term : terms_[column]) values[column] += term.weight * level[term.column];
    }
    return values;
  }

  Rows sample(std::string_view name, Index rows) const {
    Rows sampled;
    read(name, rows, [&](const std::vector<double>& level) { sampled.push_back(remap(level)); });
    return sampled;
  }

  /// Each source column's east and north are turned into the target's, so that the poles are no special place. A single
  /// column's wind is that of all.
  std::array<Rows, 2> sample_wind() const {
    const int layers = world_.levels.layers();
    const Grid& source = *world_.mesh.grid;
    std::vector<std::array<double, 4>> turns;  // east to east, east to north, north to east, north to north
    for (Index column = 0; column < grid_.columns(); ++column) {
      for (const StencilTerm& term : terms_[column]) {
        const double from = source.latitude[place_[term.column]], to = grid_.latitude[column];
        const double apart = source.longitude[place_[term.column]] - grid_.longitude[column];
        turns.push_back({std::cos(apart), std::sin(to) * std::sin(apart), -std::sin(from) * std::sin(apart),
                         std::sin(from) * std::sin(to) * std::cos(apart) + std::cos(from) * std::cos(to)});
        if (place_.size() == 1) turns.back() = {1, 0, 0, 1};
      }
    }
    std::array<Rows, 2> wind;
    wind.fill(Rows(layers, std::vector<double>(grid_.columns())));
    for (const std::size_t part : {0, 1}) {
      int row = 0;
      read((part == 0 ? fields::eastward_wind : fields::northward_wind).name, layers, [&](const auto& level) {
        auto turn = turns.begin();
        for (Index column = 0; column < grid_.columns(); ++column) {
          for (const StencilTerm& term : terms_[column]) {
            wind[0][row][column] += term.weight * (*turn)[2 * part] * level[term.column];
            wind[1][row][column] += term.weight * (*turn++)[2 * part + 1] * level[term.column];
          }
        }
        ++row;
      });
    }
    return wind;
  }

  /// By global index.
  std::vector<double> dry_surface_pressure() const {
    std::vector<double> pressure(place_.size(), world_.levels.a.front());
    read(fields::dry_air_mass.name, world_.levels.layers(), [&](const std::vector<double>& mass) {
      for (std::size_t i = 0; i < mass.size(); ++i) pressure[i] += world_.planet.gravity * mass[i];
    });
    return pressure;
  }

  double mean_of(const std::vector<double>& level) const {
    std::vector<double> local(level.size());
    for (std::size_t i = 0; i < level.size(); ++i) local[place_[i]] = level[i];
    return global_mean(local, *world_.mesh.grid, world_.planet, std::ranges::max(level));
  }

 private:
  CheckpointReader file_;
  const Grid& grid_;
  StoredWorld world_;
  Terms terms_;
  std::vector<Index> place_;  // in the source's grid, of each global index
};

/// The stored air at the model's columns, but still on the stored levels and over the stored ground.
struct RemappedAir {
  HybridLevels levels;
  double mean_dry_pressure = 0;   ///< At the surface, before remapping [Pa].
  double sea_level_pressure = 0;  ///< The stored planet's `surface_pressure` [Pa].
  bool had_topography = false;
  std::vector<double> ground, log_dry_pressure;
  Rows temperature, vapor;
  std::array<Rows, 2> wind;
  std::vector<Rows> tracers;  ///< Empty for those that are not stored.

  RemappedAir() = default;
  RemappedAir(const StoredAir& file, bool moist, const std::vector<Tracer>& wanted)
      : levels(file.world().levels),
        sea_level_pressure(file.world().planet.surface_pressure),
        had_topography(file.experiment().find("planet")->find("topography") != nullptr),
        ground(file.sample(fields::surface_geopotential.name, 1).front()),
        temperature(file.sample(fields::air_temperature.name, levels.layers())),
        wind(file.sample_wind()) {
    if (moist) vapor = file.sample(fields::humidity_mixing_ratio.name, levels.layers());
    for (const Tracer& tracer : wanted) {
      tracers.push_back(file.has(tracer.name) ? file.sample(tracer.name, levels.layers()) : Rows{});
    }
    // The logarithm is nearly linear in the ground's height, so the two stay in balance between columns.
    std::vector<double> pressure = file.dry_surface_pressure();
    mean_dry_pressure = file.mean_of(pressure);
    for (double& value : pressure) value = std::log(value);
    log_dry_pressure = file.remap(pressure);
  }

  /// With all pressures multiplied by `stretch`.
  Sounding sounding(Index column, double stretch) const {
    const double dry_pressure = std::exp(log_dry_pressure[column]);
    Sounding found;
    found.tracers.resize(tracers.size());
    double face = stretch * levels.a.front();
    for (int k = 0; k < levels.layers(); ++k) {
      const double humidity = vapor.empty() ? 0 : std::max(vapor[k][column], 0.0);
      const double dry = levels.face_pressure(k + 1, dry_pressure) - levels.face_pressure(k, dry_pressure);
      const double weight = stretch * dry * (1 + humidity), centre = face + 0.5 * weight;
      face += weight;
      found.temperature.add(centre, temperature[k][column]);
      found.eastward_wind.add(centre, wind[0][k][column]);
      found.northward_wind.add(centre, wind[1][k][column]);
      found.humidity_mixing_ratio.add(centre, humidity);
      for (std::size_t i = 0; i < tracers.size(); ++i) {
        if (!tracers[i].empty()) found.tracers[i].add(centre, std::max(tracers[i][k][column], 0.0));
      }
    }
    if (found.temperature.values.empty()) throw InputError("the checkpoint's temperatures are not numbers.");
    found.marks = {{face, ground[column], 1}};
    return found;
  }
};

void tell_of_tracers(const StoredAir& file, const std::vector<Tracer>& wanted, const Log& log) {
  const Setting* stored = file.experiment().find("tracers");
  for (const Setting& item : stored != nullptr ? stored->items : std::vector<Setting>{}) {
    const Setting* name = item.find("name");
    if (name == nullptr || std::ranges::count(wanted, name->text, &Tracer::name) > 0) continue;
    log.say(fmt::format("initial: the checkpoint's tracer '{}' is left out, as 'tracers' lacks it.", name->text));
  }
}

}  // namespace

InitialFiles::Air read_stored_air(const NamedFile& file, bool moist, const Services& services) {
  file.check_with(services, [moist, &services](const std::filesystem::path& path) {
    const Grid nowhere{.space = std::make_shared<Space>()};
    const StoredAir source(path, nowhere, services);
    source.require(fields::air_temperature.name, source.world().levels.layers());
    if (moist) source.require(fields::humidity_mixing_ratio.name, source.world().levels.layers());
  });
  return [file, moist, &services](const Grid& grid, const std::vector<double>* ground,
                                  const std::vector<Tracer>& tracers) {
    const auto& planet = services.get<Planet>();
    const auto& levels = services.get<HybridLevels>();
    RemappedAir stored;
    grid.ranks().together([&] {
      file.with([&](const std::filesystem::path& path) {
        const StoredAir source(path, grid, services);
        stored = RemappedAir(source, moist, tracers);
        tell_of_tracers(source, tracers, services.get<Log>());
      });
    });
    // The ground of a test case belongs to its state, and comes along.
    const bool keeps_ground = ground == nullptr && !stored.had_topography;
    InitialColumns air = blank_air(grid, levels.layers(), keeps_ground ? &stored.ground : ground, tracers);

    // Stretching all pressures alike keeps every geopotential, and so the balance.
    const auto place = [&](double stretch) {
      grid.ranks().together([&] {
        for (Index column = 0; column < grid.columns(); ++column) {
          const Sounding sounding = stored.sounding(column, stretch);
          const double pressure = fit_surface(sounding, air.surface_geopotential[column], planet).pressure;
          put_on_levels(sounding, pressure, planet, levels, column, air);
        }
      });
    };
    place(planet.surface_pressure / stored.sea_level_pressure);
    if (planet.surface_pressure != stored.sea_level_pressure || grid.space->global_size == 1) return air;

    const auto shortfall = [&, wanted = stored.mean_dry_pressure] {
      return wanted / global_mean(air.dry_surface_pressure, grid, planet, wanted);
    };
    place(shortfall());
    const double last_shortfall = shortfall();
    for (double& pressure : air.dry_surface_pressure) pressure *= last_shortfall;
    return air;
  };
}

}  // namespace ferrel::detail
