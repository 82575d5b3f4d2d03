#pragma once

// Cases that more than one global dynamical core must pass. `settings` are lines of an experiment.

#include <random>

#include "tests/support/core_measures.hpp"

namespace ferrel::testing {

struct CoreUnderTest {
  void (*add_types)(Registry&);
  std::string entry;       ///< Its entry under `components:`, for an experiment that has none.
  std::string resolution;  ///< A coarse one.

  Model wired(std::string text, Precision precision = Precision::f64) const;
  Model finished(const std::string& text, Precision precision = Precision::f64,
                 const std::shared_ptr<Device>& device = Device::open("cpu", 1)) const;
  /// A coarse experiment with a moist wave and two tracers. It lacks a duration.
  std::string stormy() const;
};

/// Within a factor of `typical`, evenly in the logarithm.
double around(std::mt19937& random, double typical, double factor);

/// What a core's transport promises besides a tracer's mass. A monotone one also keeps a uniform tracer to the bit.
enum class TracerBounds { positive, monotone };

void expect_conservation(const CoreUnderTest& core, const std::string& settings, TracerBounds bounds);
void expect_devices_to_agree_after_one_step(const CoreUnderTest& core);
void expect_a_small_reported_fixer(const CoreUnderTest& core, const std::string& settings);
void expect_the_same_flow_on_a_scaled_planet(const CoreUnderTest& core);
/// Each run lasts as long as a wave of speed sqrt(R T) takes to travel so many of its planet's radii.
void expect_a_stable_step_on_random_planets(const CoreUnderTest& core, int planets, double radii);
void expect_rest_over_a_mountain(const CoreUnderTest& core, const std::string& settings);
void expect_to_keep_what_another_component_did(const CoreUnderTest& core, const std::string& entry);

/// Relative, in single precision.
double drift_of_dry_mass_in_a_year(const CoreUnderTest& core, const std::string& settings);

}  // namespace ferrel::testing
