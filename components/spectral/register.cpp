#include "components/spectral/register.hpp"

#include "components/common/roles.hpp"
#include "components/spectral/core/spectral_core.hpp"
#include "components/spectral/flows/register.hpp"
#include "components/spectral/spectra/spectra.hpp"
#include "framework/component/registry.hpp"

namespace ferrel::detail {

void register_spectral(Registry& registry) {
  spectral::detail::register_flows(registry);
  registry.add_built_in<spectral::detail::Spectra>("spectra", "Spectra by total wavenumber, and filtered fields");
  registry.add_built_in<spectral::detail::SpectralCore>(
      "spectral_transform", "Moist hydrostatic dynamics in spherical harmonics, with tracers on a Gaussian grid",
      roles::dynamics());
}

}  // namespace ferrel::detail
