#pragma once

#include "couplers/plan.hpp"

namespace ferrel::detail {

/// A stored experiment, with the plan's spelling wherever the two mean the same: "1 d" for "24h", and an option at its
/// default for a key that is missing. Components are matched by name, or else by their place in the list.
Setting in_words_of(const Plan& plan, Setting stored);

/// An experiment's `planet.topography`; null if it has none.
const Setting* topography_of(const Setting& experiment);

}  // namespace ferrel::detail
