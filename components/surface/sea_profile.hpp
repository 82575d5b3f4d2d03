#pragma once

#include <cmath>
#include <vector>

#include "components/common/fields.hpp"
#include "framework/component/declarations.hpp"

namespace ferrel::detail {

/// T = temperature + contrast (1/3 - sin^2 latitude), whose mean over a sphere is `temperature`.
class SeaProfile {
 public:
  void declare(Declarations& d) {
    constexpr FieldKind valid = fields::surface_temperature;
    mean_ = d.option("temperature", "K")
                .help("Global mean, at the start")
                .within(valid.lowest, valid.highest)
                .or_default(usual_mean);
    contrast_ = d.option("contrast", "K")
                    .difference()
                    .help("From equator to pole, at the start")
                    .within(0, 500)
                    .or_default(usual_contrast);
    if (mean_ - 2 * contrast_ / 3 < valid.lowest || mean_ + contrast_ / 3 > valid.highest) {
      d.fault("contrast",
              "it takes the poles or the equator outside the surface temperature's valid range. Reduce it.");
    }
  }

  /// For a sea that starts from something else.
  void refuse(Declarations& d, std::string_view reason) const {
    if (mean_ != usual_mean) d.fault("temperature", reason);
    if (contrast_ != usual_contrast) d.fault("contrast", reason);
  }

  /// [K]. A lone column stands for the planet, and takes the mean.
  std::vector<double> on(const Grid& grid) const {
    if (grid.space->global_size == 1) return std::vector<double>(grid.columns(), mean_);
    std::vector<double> temperature = grid.latitude;
    for (double& value : temperature) value = mean_ + contrast_ * (1.0 / 3 - std::pow(std::sin(value), 2));
    return temperature;
  }

 private:
  static constexpr double usual_mean = 288, usual_contrast = 40;  ///< [K]

  double mean_ = 0;
  double contrast_ = 0;
};

}  // namespace ferrel::detail
