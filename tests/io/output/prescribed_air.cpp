#include "tests/io/output/prescribed_air.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <netcdf>
#include <numbers>
#include <numeric>

#include "components/common/hybrid_levels.hpp"
#include "components/common/roles.hpp"
#include "framework/grid/cells.hpp"
#include "io/experiment_file.hpp"
#include "io/output/register.hpp"

namespace ferrel::testing {
namespace {

using detail::description_of;
using detail::register_output;

using std::numbers::pi;

/// Lagrange's weight of node `i` of 0, 1, 2, 3 at `x`.
double cubic_weight(int i, double x) {
  double weight = 1;
  for (int j = 0; j < 4; ++j) weight *= j == i ? 1 : (x - j) / (i - j);
  return weight;
}

/// Each face has its own (n + 1)^2 equiangular columns. Faces 2 a and 2 a + 1 lie across axis a.
Grid cubed_sphere(int n, const Communicator& ranks) {
  Grid grid;
  const int side = n + 1;
  std::vector<Index> indices(Index{6} * side * side);
  std::iota(indices.begin(), indices.end(), 0);
  if (ranks.size() > 1) {
    const int idle = ranks.size() > 2 ? 1 : 0;
    std::ranges::reverse(indices);
    std::erase_if(indices, [&](Index column) { return idle + column / 7 % (ranks.size() - idle) != ranks.rank(); });
  }
  for (const Index index : indices) {
    const auto column = static_cast<int>(index);
    const int face = column / (side * side);
    std::array<double, 3> x{};
    x[face / 2] = face % 2 == 0 ? 1 : -1;
    x[(face / 2 + 1) % 3] = std::tan(pi / 2 * (column % side) / n - pi / 4);
    x[(face / 2 + 2) % 3] = std::tan(pi / 2 * (column / side % side) / n - pi / 4);
    grid.longitude.push_back(std::fmod(std::atan2(x[1], x[0]) + 2 * pi, 2 * pi));
    grid.latitude.push_back(std::atan2(x[2], std::hypot(x[0], x[1])));
    grid.area.push_back(Planet{}.area() / (6 * side * side));
  }
  grid.space = std::make_shared<Space>(Space{"columns", Index{6} * side * side, indices, ranks});
  grid.stencil = [n, side](double longitude, double latitude) {
    const std::array x{std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude),
                       std::sin(latitude)};
    const auto axis = std::ranges::max_element(x, {}, [](double value) { return std::abs(value); }) - x.begin();
    const auto along = [&](int turn) {
      return (std::atan(x[(axis + turn) % 3] / std::abs(x[axis])) * 2 / pi + 0.5) * n;
    };
    const int first_i = std::clamp(static_cast<int>(along(1)) - 1, 0, n - 3);
    const int first_j = std::clamp(static_cast<int>(along(2)) - 1, 0, n - 3);
    const Index face = 2 * axis + (x[axis] < 0 ? 1 : 0);
    std::vector<StencilTerm> terms;
    for (int j = 0; j < 4; ++j) {
      for (int i = 0; i < 4; ++i) {
        terms.push_back({(face * side + first_j + j) * side + first_i + i,
                         cubic_weight(i, along(1) - first_i) * cubic_weight(j, along(2) - first_j)});
      }
    }
    return terms;
  };
  return grid;
}

class Prescribed final : public Component, public detail::CellSupplier {
 public:
  Prescribed(const PrescribedAir& air, Precision precision) : air_(&air), precision_(precision) {}

  std::shared_ptr<const Grid> make_grid(Declarations& d) override {
    if (air_->grid) return air_->grid;
    if (air_->latitudes == 0) return std::make_shared<Grid>(cubed_sphere(air_->cells_per_edge, d.ranks()));
    mesh_ = detail::lat_lon_mesh(2 * air_->latitudes, air_->latitudes, Planet{}.radius, d.ranks());
    return mesh_.grid;
  }
  detail::Cells cells() const override { return mesh_.cells; }
  detail::MeshMaker mesh_maker() const override { return {}; }
  void declare(Declarations& d) override {
    std::vector<FieldKind> kinds = roles::dynamics().fields;
    kinds.insert(kinds.end(), {fields::precipitation_flux, {"global_amount", "1", Levels::global}});
    for (const FieldKind& kind : kinds) {
      fields_.emplace_back(kind, precision_ == Precision::f32 ? AnyField(Field<float>(d.owns<float>(kind)))
                                                              : AnyField(Field<double>(d.owns<double>(kind))));
    }
    fields_.emplace_back(fields::surface_temperature, Field<double>(d.owns<double>(fields::surface_temperature)));
  }
  void cold_start(const Step& step) override { set(step, 0); }
  void run(const Step& step) override {
    if (!air_->is_steady) set(step, seconds(step.begin() + step.period()) / 86400);
  }

 private:
  void set(const Step& step, double day) const {
    const auto& levels = step.service<HybridLevels>();
    for (const auto& [kind, field] : fields_) {
      const bool is_global = kind.levels == Levels::global;
      const auto formula = air_->formulas.find(std::string(kind.name));
      std::vector<double> values(field.shape().size());
      for (Index column = 0; column < field.shape().columns; ++column) {
        Point point{is_global ? 0 : step.grid().longitude[column], is_global ? 0 : step.grid().latitude[column], 0,
                    day};
        const double surface = air_->formulas.at("surface_air_pressure")(point);
        const auto face = [&](int k) { return levels.face_pressure(k, surface); };
        for (int k = 0; k < field.shape().rows; ++k) {
          point.pressure = kind.levels == Levels::faces     ? face(k)
                           : kind.levels == Levels::centres ? (face(k) + face(k + 1)) / 2
                                                            : surface;
          double& value = values[k * field.shape().columns + column];
          if (formula != air_->formulas.end()) value = formula->second(point);
          if (kind.name == fields::dry_air_mass.name) value = (face(k + 1) - face(k)) / Planet{}.gravity;
        }
      }
      upload(field, std::span<const double>(values));
    }
  }

  const PrescribedAir* air_;
  Precision precision_;
  detail::Mesh mesh_;
  std::vector<std::pair<FieldKind, AnyField>> fields_;
};

template <class Real>
class Heater final : public Component {
 public:
  void declare(Declarations& d) override {
    heating_ = d.tendency_of<Real>(fields::air_temperature, "K s-1");
    moistening_ = d.tendency_of<Real>(fields::humidity_mixing_ratio, "kg kg-1 s-1");
  }
  void run(const Step& /*step*/) override {
    fill(heating_, PrescribedAir::heating_rate);
    fill(moistening_, PrescribedAir::moistening_rate);
  }

 private:
  Field<Real> heating_;
  Field<Real> moistening_;
};

std::vector<double> values_of(const netCDF::NcVar& variable) {
  std::size_t size = 1;
  for (const netCDF::NcDim& dimension : variable.getDims()) size *= dimension.getSize();
  std::vector<double> values(size);
  if (size > 0) variable.getVar(values.data());
  return values;
}

}  // namespace

PrescribedAir::PrescribedAir(std::shared_ptr<Device> device, Precision chosen)
    : precision(chosen), device_(std::move(device)) {
  run_folder = folder_.path();
  formulas["surface_air_pressure"] = [](const Point&) { return 101000; };
  formulas["air_temperature"] = formulas["surface_temperature"] = [](const Point&) { return 280; };
  formulas["air_pressure"] = formulas["air_pressure_at_faces"] = [](const Point& at) { return at.pressure; };
  registry_.add(
      {"prescribed", roles::dynamics(), "", [this](Precision p) { return std::make_unique<Prescribed>(*this, p); }});
  registry_.add<Heater>("heater", "");
  register_output(registry_);
}

void PrescribedAir::stir() {
  const auto wave = [](double mean, double amplitude, double phase) {
    return [=](const Point& at) {
      return mean + amplitude * std::sin(at.longitude + 2 * at.latitude + at.pressure / 3e4 + 2.3 * at.day + phase);
    };
  };
  formulas["surface_air_pressure"] = wave(88000, 9000, 0);
  formulas["surface_temperature"] = wave(290, 10, 1);
  formulas["air_temperature"] = wave(260, 30, 2);
  formulas["eastward_wind"] = wave(5, 20, 3);
  formulas["northward_wind"] = wave(0, 10, 4);
}

Model PrescribedAir::build(const std::string& streams) {
  Services services;
  services.provide(RunFolder{folder()});
  services.provide(ranks);
  services.provide(Log{[this](const std::string& line) { log_ += line + "\n"; }});
  const std::string text =
      "output: [" + streams + "]\n" + timing + "\nlevels: " + levels + "\ncomponents: " + components;
  return {parse_yaml(text, "test.yaml"), registry_, precision, services};
}

Model& PrescribedAir::start(const std::string& streams) {
  discard_model();
  model_ = std::make_unique<Model>(build(streams));
  model_->start(device_);
  return *model_;
}

Model& PrescribedAir::resume(const std::string& streams, const StateSource& source) {
  discard_model();
  model_ = std::make_unique<Model>(build(streams));
  model_->resume(device_, source);
  return *model_;
}

void PrescribedAir::run(const std::string& streams) { run_to_end(start(streams)); }

void step_to(Model& model, std::int64_t steps) {
  while (model.clock().steps() < steps) model.step();
}

SavedState::SavedState(const Snapshot& snapshot) : moment_(snapshot.moment) {
  for (const StateField& state : snapshot.fields) {
    const Shape shape = fields_.emplace_back(description_of(state)).shape;
    std::vector<double>& values = values_[{state.kind, state.name}] = to_host_as_double(state.field);
    const std::shared_ptr<const Space>& space = state.field.space();
    if (!space) continue;
    const auto points = space->ranks.all_to_all(std::vector(space->ranks.size(), space->global_index));
    const auto parts = space->ranks.all_to_all(std::vector(space->ranks.size(), values));
    values.resize(shape.size());
    for (std::size_t rank = 0; rank < parts.size(); ++rank) {
      const Index count = std::ssize(points[rank]);
      for (Index i = 0; i < shape.rows * count; ++i) {
        values[i / count * shape.columns + points[rank][i % count]] = parts[rank][i];
      }
    }
  }
}

void SavedState::read(const StateField& target) const {
  const std::vector<double>& values = values_.at({target.kind, target.name});
  const std::shared_ptr<const Space>& space = target.field.space();
  if (!space) return upload(target.field, std::span(values));
  std::vector<double> own;
  for (Index row = 0; row < target.field.shape().rows; ++row) {
    for (const Index point : space->global_index) own.push_back(values[row * space->global_size + point]);
  }
  upload(target.field, std::span<const double>(own));
}

Contents contents_of(const std::filesystem::path& folder) {
  Contents contents;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
    contents[path.filename().string()] = {};
    if (path.extension() != ".nc") continue;
    const netCDF::NcFile file(path.string(), netCDF::NcFile::read);
    for (const auto& [name, variable] : file.getVars()) {
      std::vector<std::uint64_t>& bits = contents[path.filename().string() + ":" + name];
      std::ranges::transform(values_of(variable), std::back_inserter(bits),
                             [](double value) { return std::bit_cast<std::uint64_t>(value); });
    }
  }
  return contents;
}

std::vector<std::string> differences(const Contents& a, const Contents& b) {
  Contents unshared;
  std::ranges::set_symmetric_difference(a, b, std::inserter(unshared, unshared.end()));
  std::vector<std::string> names;
  for (const auto& entry : unshared) names.push_back(entry.first);
  return names;
}

std::string every_kind_of_stream(const std::string& settings, const std::string& prefix) {
  std::string streams;
  for (const char* statistic : {"instant", "mean", "minimum", "maximum"}) {
    for (const auto& [name, grid] : {std::pair{"native", "native"}, {"map", "30 deg"}, {"zonal", "zonal 60 deg"}}) {
      streams += fmt::format(
          "{{name: {0}{1}_{2}, statistic: {1}, grid: {3}, fields: [ts, ua*va], "
          "levels: [850 hPa, 500 hPa], {4}}},",
          prefix, statistic, name, grid, settings);
    }
  }
  return streams;
}

std::vector<double> PrescribedAir::read(const std::string& variable, const std::string& file) const {
  const netCDF::NcFile source((folder() / (file + ".nc")).string(), netCDF::NcFile::read);
  const netCDF::NcVar stored = source.getVar(variable);
  std::vector<double> values = values_of(stored);
  EXPECT_TRUE(std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) << variable;
  if (stored.getAtts().contains("_FillValue")) {
    double fill_value = 0;
    stored.getAtt("_FillValue").getValues(&fill_value);
    std::ranges::replace(values, fill_value, std::nan(""));
  }
  return values;
}

std::string PrescribedAir::attribute(const std::string& variable, const std::string& name) const {
  const netCDF::NcFile source((folder() / "out.nc").string(), netCDF::NcFile::read);
  const auto attributes = source.getVar(variable).getAtts();
  std::string text;
  if (attributes.contains(name)) attributes.at(name).getValues(text);
  return text;
}

std::vector<Point> PrescribedAir::points() const {
  const std::vector<double> longitudes = read("lon");
  const std::vector<double> latitudes = read("lat");
  const bool is_native = longitudes.size() == latitudes.size();
  std::vector<Point> points(is_native ? latitudes.size() : latitudes.size() * longitudes.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i].longitude = longitudes[i % longitudes.size()] * pi / 180;
    points[i].latitude = latitudes[is_native ? i : i / longitudes.size()] * pi / 180;
  }
  return points;
}

}  // namespace ferrel::testing
