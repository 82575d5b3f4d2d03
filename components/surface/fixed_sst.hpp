#pragma once

#include "components/surface/sea_profile.hpp"
#include "framework/component/component.hpp"

namespace ferrel::detail {

/// A sea that keeps its temperature, whatever heat it gives or takes.
template <class Real>
class FixedSst final : public Component {
 public:
  void declare(Declarations& d) override {
    profile_.declare(d);
    temperature_ = d.owns<Real>(fields::surface_temperature);
  }

  void initialize(const Step& step) override { upload(temperature_, profile_.on(step.grid())); }
  void run(const Step& /*step*/) override {}

 private:
  SeaProfile profile_;
  Field<Real> temperature_;
};

}  // namespace ferrel::detail
