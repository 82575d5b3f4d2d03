#pragma once

#include <cmath>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "components/common/fields.hpp"
#include "components/common/planet.hpp"
#include "components/radiation/gases.kernels.hpp"
#include "framework/component/component.hpp"

namespace ferrel::detail {

/// Well-mixed gases, and the analytic ozone of RCEMIP (Wing et al. 2018), whose gases are also the defaults.
template <class Real>
class Gases final : public Component {
 public:
  void declare(Declarations& d) override {
    std::map<std::string_view, double> usual{
        {"co2", 348e-6}, {"ch4", 1650e-9}, {"n2o", 306e-9}, {"o2", 0.2095}, {"n2", 0.7808}};
    for (const auto& gas : fields::well_mixed_gases) {
      const double amount = d.option(gas.formula, "mol mol-1")
                                .help("Mole fraction in dry air")
                                .within(0, 1)
                                .or_default(usual[gas.formula]);
      auto field = d.owns<Real>(gas.kind());
      if (amount != usual[gas.formula]) field.supplied_by_user();
      well_mixed_.emplace_back(field, amount);
    }

    constexpr double usual_ozone = 10.28e-6;
    peak_ = d.option("o3", "mol mol-1").help("Ozone's greatest mole fraction").within(0, 1e-2).or_default(usual_ozone);
    polar_peak_ = d.option("polar_o3", "mol mol-1")
                      .help("Peak of a second, lower layer at the poles")
                      .within(0, 1e-2)
                      .or_default(0);
    peak_pressure_ = 9.4455e-3 * d.service<Planet>().surface_pressure;
    pressure_ = d.imports<Real>(fields::air_pressure);
    auto ozone = d.owns<Real>(fields::mole_fraction_of_ozone_in_air);
    if (peak_ != usual_ozone || polar_peak_ > 0) ozone.supplied_by_user();
    ozone_ = ozone;
  }

  void initialize(const Step& step) override {
    for (const auto& [field, amount] : well_mixed_) fill(field, amount);
    if (polar_peak_ == 0) return;
    std::vector<double> peaks = step.grid().latitude;
    for (double& value : peaks) value = polar_peak_ * std::pow(std::sin(value), 2);
    lower_peak_ = constant<Real>(step.device(), {1, step.grid().columns()}, peaks);
  }

  void cold_start(const Step& step) override { run(step); }

  void run(const Step& step) override {
    step.device().launch(step.columns(step.levels()),
                         OzoneProfile<Real>{pressure_, ozone_, Real(peak_), Real(peak_pressure_), lower_peak_,
                                            Real(0.05 * step.service<Planet>().surface_pressure)});
  }

 private:
  std::vector<std::pair<Field<Real>, double>> well_mixed_;
  double peak_ = 0;
  double polar_peak_ = 0;
  double peak_pressure_ = 0;
  Field<const Real> pressure_, lower_peak_;
  Field<Real> ozone_;
};

}  // namespace ferrel::detail
