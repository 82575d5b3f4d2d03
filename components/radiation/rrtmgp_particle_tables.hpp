#pragma once

// RRTMGP's tables of clouds and aerosols, repacked as `[node][Property][16 bands]`.

#include "components/radiation/rrtmgp_particles.kernels.hpp"
#include "components/radiation/rrtmgp_tables.hpp"

namespace ferrel::detail::rrtmgp {

/// One phase of water, at evenly spaced sizes.
struct PhaseOptics {
  double least_size = 0, greatest_size = 0;  ///< [m]
  int nodes = 0;
  std::vector<double> properties;
};

struct CloudOptics {
  PhaseOptics liquid;  ///< by radius
  PhaseOptics ice;     ///< by diameter
};

struct AerosolOptics {
  std::vector<double> humidities;
  std::vector<double> properties;  ///< `[species][humidity]` are the nodes; species that take up no water repeat theirs
};

/// These refuse a table whose bands are not those of `gas_file`.
CloudOptics read_cloud_optics(const DataReader& reader, const std::filesystem::path& folder, Light light,
                              const DataFile& gas_file, IceRoughness roughness);
AerosolOptics read_aerosol_optics(const DataReader& reader, const std::filesystem::path& folder, Light light,
                                  const DataFile& gas_file);

}  // namespace ferrel::detail::rrtmgp
