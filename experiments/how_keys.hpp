#pragma once

#include <string>

#include "framework/settings/options.hpp"

namespace ferrel::detail {

/// The keys that say where a run computes.
struct HowKeys {
  std::string device;
  std::string precision;
  int threads = 0;  ///< Zero for the rank's share of the cores.
};

inline HowKeys read_how_keys(Options& options) {
  constexpr int most_threads = 1024;
  return {options.text("device").help("auto (a GPU if there is one), cpu, cuda, cuda:N or checked").or_default("auto"),
          options.choice("precision", {"f32", "f64"})
              .help("Of the fields; a restart takes its checkpoint's by default")
              .or_default("f32"),
          static_cast<int>(options.integer("threads")
                               .help("Of each rank; by default its share of the node's cores")
                               .within(1, most_threads)
                               .optional()
                               .value_or(0))};
}

}  // namespace ferrel::detail
