#pragma once

#include "components/physics/condensation.kernels.hpp"
#include "components/physics/moist_air.hpp"
#include "framework/component/component.hpp"

namespace ferrel::detail {

/// Brings supersaturated air to saturation over liquid water, and rains the excess out without re-evaporation.
template <class Real>
class Condensation final : public Component {
 public:
  void declare(Declarations& d) override { air_.declare(d); }

  void run(const Step& step) override {
    step.device().launch(step.columns(), Condense<Real>{air_.views(), Real(step.seconds())});
  }

 private:
  MoistAirFields<Real> air_;
};

}  // namespace ferrel::detail
