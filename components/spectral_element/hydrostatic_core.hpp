#pragma once

#include <memory>

#include "components/spectral_element/element_solver.hpp"
#include "framework/grid/cells.hpp"

namespace ferrel::spectral_element::detail {

/// The component `spectral_element`. Its exported fields are its state: each run starts from them as others left them.
/// docs/dynamics.md has the equations and the numerics.
template <class Real>
class HydrostaticCore final : public Component, public ferrel::detail::CellSupplier {
 public:
  std::shared_ptr<const Grid> make_grid(Declarations& d) override;
  ferrel::detail::Cells cells() const override;
  ferrel::detail::MeshMaker mesh_maker() const override;
  void declare(Declarations& d) override;
  void initialize(const Step& step) override;
  void cold_start(const Step& step) override;
  void run(const Step& step) override;

 private:
  std::shared_ptr<const CubedSphere> sphere_;
  std::unique_ptr<const Partition> part_;
  std::unique_ptr<ElementSolver<Real>> solver_;
  ferrel::detail::HydrostaticAir<Real> air_;
};

}  // namespace ferrel::spectral_element::detail
