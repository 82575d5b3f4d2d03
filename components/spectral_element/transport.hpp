#pragma once

#include "components/spectral_element/transport.kernels.hpp"
#include "framework/device/device.hpp"

namespace ferrel::spectral_element::detail {

/// Conservative, sign-preserving transport of tracers by a given flux of air, on arrays that the caller owns.
template <class Real>
struct Transport {
  Teams<nodes> elements;
  Carrier<Real> carrier;
  View<Real> amounts;         ///< The tracers between steps, unassembled.
  View<Real> work[2];         ///< Shaped like `amounts`.
  View<Real> element_inflow;  ///< [element][level], as is `inflow`.
  View<Real> inflow;

  /// Fills the carrier from `amounts` and an unassembled surface anomaly. Each step begins with this.
  void assemble(Device& device, View<const Real> anomaly) const {
    device.launch({elements.count, carrier.parts}, AssembleTracers<Real>{carrier, amounts, anomaly});
  }

  /// One of three stages; `mass_flux` is that of AdvectTracers. The next part assembles `work[stage % 2]`, and after
  /// the first stage `element_inflow` too.
  void advect(Device& device, int stage, View<const Real> mass_flux, double seconds) const {
    device.launch({elements.count, carrier.parts},
                  AdvectTracers<Real>{carrier, stage, static_cast<Real>(seconds), mass_flux, element_inflow, inflow,
                                      work[(stage + 1) % 2], work[stage % 2]});
  }

  /// The next part assembles `work[1]`.
  void remap(Device& device) const {
    device.launch(elements, RemapTracers<Real>{carrier, inflow, work[0], amounts, work[1]});
  }

  /// Ends the step. `hyperviscosity` is in m4 s-1.
  void diffuse(Device& device, double seconds, double hyperviscosity) const {
    device.launch({elements.count, carrier.parts},
                  DiffuseTracers<Real>{carrier, static_cast<Real>(seconds * hyperviscosity), work[1], amounts});
  }
};

}  // namespace ferrel::spectral_element::detail
