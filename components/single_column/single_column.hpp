#pragma once

#include <cmath>
#include <numbers>

#include "components/common/fields.hpp"
#include "components/common/hybrid_levels.hpp"
#include "components/common/hydrostatic.kernels.hpp"
#include "components/common/initial_state.hpp"
#include "framework/component/component.hpp"

namespace ferrel::detail {

/// The dynamics role for one column that stands for the whole planet. Nothing moves: it only keeps pressure and height
/// in hydrostatic balance with what others do to temperature and vapour. The column is on rank 0.
template <class Real>
class SingleColumn final : public Component {
 public:
  std::shared_ptr<const Grid> make_grid(Declarations& d) override {
    constexpr double degree = std::numbers::pi / 180;
    const double latitude = d.option("latitude", "deg").help("Of the column").within(-90, 90).or_default(0.0);
    const double longitude = d.option("longitude", "deg").help("Of the column").within(-180, 360).or_default(0.0);
    return std::make_shared<Grid>(Grid::single_column(std::fmod(longitude + 360, 360) * degree, latitude * degree,
                                                      d.service<Planet>().area(), d.ranks()));
  }

  void declare(Declarations& d) override {
    temperature_ = d.owns<Real>(fields::air_temperature);
    eastward_wind_ = d.owns<Real>(fields::eastward_wind);
    northward_wind_ = d.owns<Real>(fields::northward_wind);
    vapor_ = d.owns<Real>(fields::humidity_mixing_ratio);
    dry_mass_ = d.owns<Real>(fields::dry_air_mass);
    pressure_ = d.owns<Real>(fields::air_pressure);
    face_pressure_ = d.owns<Real>(fields::air_pressure_at_faces);
    surface_pressure_ = d.owns<Real>(fields::surface_air_pressure);
    height_ = d.owns<Real>(fields::geopotential_height);
    face_height_ = d.owns<Real>(fields::geopotential_height_at_faces);
    surface_geopotential_ = d.owns<Real>(fields::surface_geopotential);
    d.owns<Real>(fields::lagrangian_tendency_of_air_pressure);
    for (const Tracer& tracer : d.service<InitialState>().tracers) {
      tracers_.push_back(d.owns<Real>({tracer.name, "kg kg-1", Levels::centres}));
    }
  }

  void cold_start(const Step& step) override {
    const auto& planet = step.service<Planet>();
    const auto& levels = step.service<HybridLevels>();
    const auto& initial = step.service<InitialState>();
    const InitialColumns air = initial.on(step.grid(), planet, levels, step.service<Seed>());
    if (step.grid().columns() == 0) return;
    std::vector<double> dry_mass(levels.layers());
    for (int level = 0; level < levels.layers(); ++level) {
      const double ground = air.dry_surface_pressure.front();
      dry_mass[level] =
          (levels.face_pressure(level + 1, ground) - levels.face_pressure(level, ground)) / planet.gravity;
    }
    upload(dry_mass_, dry_mass);
    upload(temperature_, air.temperature);
    upload(eastward_wind_, air.eastward_wind);
    upload(northward_wind_, air.northward_wind);
    upload(vapor_, air.humidity_mixing_ratio);
    upload(surface_geopotential_, air.surface_geopotential);
    for (std::size_t i = 0; i < tracers_.size(); ++i) upload(tracers_[i], air.tracers[i]);
    run(step);
  }

  void run(const Step& step) override {
    step.device().launch(step.columns(), Hydrostatic<Real>{.air = Thermodynamics<Real>::of(step.service<Planet>()),
                                                           .top_pressure = Real(step.service<HybridLevels>().a.front()),
                                                           .dry_air_mass = dry_mass_,
                                                           .temperature = temperature_,
                                                           .humidity_mixing_ratio = vapor_,
                                                           .surface_geopotential = surface_geopotential_,
                                                           .pressure = pressure_,
                                                           .face_pressure = face_pressure_,
                                                           .surface_pressure = surface_pressure_,
                                                           .height = height_,
                                                           .face_height = face_height_});
  }

 private:
  Field<Real> temperature_, eastward_wind_, northward_wind_, vapor_, dry_mass_;
  Field<Real> pressure_, face_pressure_, surface_pressure_, height_, face_height_, surface_geopotential_;
  std::vector<Field<Real>> tracers_;
};

}  // namespace ferrel::detail
