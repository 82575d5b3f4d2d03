#include "components/spectral/core/transport.hpp"

#include <gtest/gtest.h>

#include <numbers>
#include <random>

#include "components/common/planet.hpp"
#include "components/common/roles.hpp"
#include "io/experiment_file.hpp"
#include "tests/support/core_measures.hpp"

namespace ferrel::testing {
namespace {

/// A core that only carries tracers, with whatever winds the test gives it.
template <class Real>
class Carrier final : public Component {
 public:
  std::shared_ptr<const Grid> make_grid(Declarations& d) override {
    const auto longitudes = static_cast<int>(d.integer("longitudes").required());
    sphere_.emplace(5, Planet{}.radius, d.ranks(), spectral::Sphere::Points{longitudes, longitudes / 2});
    return sphere_->grid();
  }
  void declare(Declarations& d) override {
    air_.declare(d);
    transport_.emplace(d, *sphere_, rings_.emplace(*sphere_));
  }
  void initialize(const Step& step) override {
    table_ = constant<Real>(step.device(), {detail::layer_row::count, step.levels()},
                            detail::vertical_table(step.service<HybridLevels>(), {288, 1e-5}, 0));
    air_.initialize(step, {table_, step.levels()});
    rings_->initialize(step.device(), value_type_of<Real>(), step.levels(), true);
    transport_->initialize(step, {table_, step.levels()});
  }
  void cold_start(const Step& step) override {
    air_.cold_start(step, {.begin = [](detail::TimeArrow) {}});
  }
  void run(const Step& step) override {
    transport_->begin(step, air_.columns());
    transport_->advance(step, air_.columns(), step.seconds(), step.clock().steps() % 2 == 0);
  }

 private:
  std::optional<spectral::Sphere> sphere_;
  std::optional<spectral::detail::Rings> rings_;
  std::optional<spectral::detail::Transport<Real>> transport_;
  detail::HydrostaticAir<Real> air_;
  Field<const Real> table_;
};

Model carrier(int longitudes, int steps, int seconds) {
  Registry registry;
  registry.add<Carrier>("carrier", "", roles::dynamics());
  const std::string text = "levels: 2\ntracers: [dye]\ndt: " + std::to_string(seconds) +
                           " s\nduration: " + std::to_string(steps * seconds) +
                           " s\ncomponents: [{type: carrier, longitudes: " + std::to_string(longitudes) + "}]";
  Model model(parse_yaml(text, "test"), registry, Precision::f64);
  model.start(Device::open("cpu", 1));
  return model;
}

/// The l2 error of a hill after half a turn about an axis that is `tilt` from the planet's.
double rotation_error(int longitudes, double tilt) {
  // Up to 0.4 rings a step, and so several cells a step beside the poles.
  const int steps = longitudes * 5 / 4;
  Model model = carrier(longitudes, steps, 1000);
  const double speed = std::numbers::pi * Planet{}.radius / (1000 * steps);
  const auto hill = [](double longitude, double latitude) {
    return std::exp(4 * std::cos(longitude) * std::cos(latitude) - 4);
  };
  set_by_place(model, "eastward_wind", [&](double longitude, double latitude) {
    return speed * (std::cos(tilt) * std::cos(latitude) + std::sin(tilt) * std::sin(latitude) * std::sin(longitude));
  });
  set_by_place(model, "northward_wind",
               [&](double longitude, double) { return speed * std::sin(tilt) * std::cos(longitude); });
  set_by_place(model, "dye", hill);
  run_to_end(model);
  const auto found = values(model, "dye");
  const auto exact = set_by_place(
      model, "dye", [&](double longitude, double latitude) { return hill(longitude + std::numbers::pi, latitude); });
  double sum = 0;
  for (Index i = 0; i < model.grid().columns(); ++i) sum += model.grid().area[i] * square(found[i] - exact[i]);
  return std::sqrt(sum / Planet{}.area());
}

TEST(GridTransport, IsOfSecondOrderAndOfOneAndAHalfOverAPole) {
  const auto order = [](double tilt) { return std::log2(rotation_error(48, tilt) / rotation_error(96, tilt)); };
  EXPECT_GT(order(std::numbers::pi / 6), 2);
  // The flat cells at a pole leave an error of first order, in a streak one cell wide.
  EXPECT_GT(order(std::numbers::pi / 2), 1.5);
}

TEST(GridTransport, KeepsMassAndBoundsInRandomWinds) {
  std::mt19937 random(5);
  const auto within = [&](double low, double high) {
    return [&random, low, high](double, double) { return std::uniform_real_distribution(low, high)(random); };
  };
  for (const int longitudes : {16, 32, 48}) {
    // The winds know nothing of the surface pressure, which stays as it is.
    Model model = carrier(longitudes, 10, 100'000 / longitudes);
    set_by_place(model, "eastward_wind", within(92, 108));
    set_by_place(model, "northward_wind", within(-20, 20));
    set_by_place(model, "dye", [&](double, double) { return 1 + random() % 2; });
    const double mass = tracer_mass(model, "dye");
    run_to_end(model);
    EXPECT_NEAR(tracer_mass(model, "dye") / mass, 1, 1e-14);
    EXPECT_LT(largest_distance(values(model, "dye"), 1.5), 0.5 + 1e-14);
  }
}

}  // namespace
}  // namespace ferrel::testing
