#pragma once

// What a model tells about itself.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "framework/component/declarations.hpp"
#include "framework/time/calendar.hpp"

namespace ferrel {

struct FieldReport {
  std::string verb;  ///< "imports", "owns", "updates", "adds to", "tendency of" or "state"
  std::string name;
  std::string unit;
  std::string note;  ///< Where an import comes from, and what the coupler does to it on the way.
};

struct ComponentReport {
  std::string name;
  std::string type;
  Duration period{0};
  std::vector<OptionDescription> options;
  std::vector<FieldReport> fields;
};

struct WiringReport {
  std::vector<ComponentReport> components;  ///< In the order in which they run.
  std::vector<std::string> lags;            ///< Values that are read before their writer has run in that step.
  std::size_t bytes = 0;                    ///< Device memory that `start` will take.
};

/// How a resumed model differs from the stored one. All is empty if it goes on exactly.
struct BranchReport {
  std::vector<std::string> differences;  ///< Between the two experiments, such as "surface.depth: 20 m -> 50 m".
  std::vector<std::string> fresh;        ///< State that starts afresh.
  std::vector<std::string> dropped;      ///< Stored state that nothing takes up.
};

struct Timer {
  std::string name;  ///< A component, or "coupler".
  double seconds = 0;
};

/// One component's part in a budget, as global means since the start or the last change of components, in
/// `BudgetReport::unit`.
struct BudgetLine {
  std::string component;
  double change = 0;  ///< Of the air and of the component's own stores.
  std::vector<std::pair<std::string, double>> fluxes;
  double residual = 0;  ///< The change less the fluxes.
};

struct BudgetReport {
  std::string name;    ///< dry_mass, water or energy
  std::string unit;    ///< kg m-2 s-1 or W m-2
  double initial = 0;  ///< The air's global mean, in kg m-2 or J m-2.
  double present = 0;
  std::vector<BudgetLine> lines;
  Date since = {};  ///< The rates are means from then to now.
};

namespace detail {

/// A service. If a model has it, it hears the hash of each field that a component writes, after every turn. Step 0 is
/// the cold start, and the date is that of the step's end.
struct HashTrace {
  std::function<void(std::int64_t step, const Date& date, const std::string& component, const std::string& field,
                     std::uint64_t hash)>
      note;
};

}  // namespace detail
}  // namespace ferrel
