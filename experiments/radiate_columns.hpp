#pragma once

// Columns on the host and their solution on a device, with no input checks between: what `ferrel bench rrtmgp` times.

#include <filesystem>
#include <map>
#include <vector>

#include "components/radiation/rrtmgp_solver.hpp"

namespace ferrel::detail {

/// `[layer][column]`, `[level][column]` or `[column]`, from the top down, in SI units.
struct HostColumns {
  Index columns = 0;
  int layers = 0;
  std::vector<double> layer_pressure, level_pressure, layer_temperature, level_temperature;
  std::vector<double> surface_temperature, surface_emissivity, surface_albedo, cos_zenith, irradiance;
  /// Mole fractions in dry air, `[layer][column]` or `[column]`, by `rrtmgp::gas_index`.
  std::map<int, std::vector<double>> gases;
  /// Clouds that fill their cells [kg m-2, m]; none if empty.
  std::vector<double> liquid_path, ice_path, liquid_radius, ice_diameter;
  /// Masses [kg m-2] by their place in `rrtmgp::aerosol_names`.
  std::map<int, std::vector<double>> aerosols;
  std::vector<double> relative_humidity;
};

/// All of an RFMIP input file, as `ferrel radiate` reads it. Throws InputError.
HostColumns read_rfmip(const std::filesystem::path& path, const std::filesystem::path& table_folder);

/// Columns and a solver on a device, under the gravity and molar masses that RFMIP's reference fluxes assume.
template <class Real>
class DeviceColumns {
 public:
  DeviceColumns(Device& device, const HostColumns& host, const std::filesystem::path& table_folder,
                const rrtmgp::Method& method = {});

  void solve() const { solver_.solve(atmosphere_, {longwave_up, longwave_down}, {shortwave_up, shortwave_down}); }
  std::size_t work_bytes() const { return solver_.work_bytes(); }

  Field<Real> longwave_up, longwave_down, shortwave_up, shortwave_down;  ///< `[level][column]` [W m-2]

 private:
  rrtmgp::Solver<Real> solver_;
  std::vector<Field<const Real>> inputs_;
  rrtmgp::Atmosphere<Real> atmosphere_;
};

}  // namespace ferrel::detail
