#pragma once

#include "tests/support/largest_difference.hpp"
#include "tests/support/models.hpp"

// What the tests of a dynamical core measure.
namespace ferrel::testing {

/// [kg]
inline double tracer_mass(const Model& model, const std::string& name) {
  const auto ratio = values(model, name);
  const auto air = values(model, "dry_air_mass");
  const auto& area = model.grid().area;
  long double sum = 0;
  for (std::size_t i = 0; i < air.size(); ++i)
    sum += static_cast<long double>(ratio[i] * air[i] * area[i % area.size()]);
  return static_cast<double>(sum);
}

inline double relative_change(const Model& model, Budget budget) {
  const BudgetReport report = model.budgets().at(static_cast<int>(budget));
  return report.present / report.initial - 1;
}

inline BudgetLine core_energy(const Model& model) {
  return model.budgets().at(static_cast<int>(Budget::energy)).lines.at(0);
}

}  // namespace ferrel::testing
