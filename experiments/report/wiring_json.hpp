#pragma once

#include <string>

#include "couplers/reports.hpp"

namespace ferrel::detail {

/// The text of a run's wiring.json, so that its report needs neither the run's plugins nor its data.
std::string wiring_json(const WiringReport& wiring, bool is_box);

}  // namespace ferrel::detail
