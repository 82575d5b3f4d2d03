#pragma once

#include <string>

#include "experiments/reference/catalogue.hpp"

namespace ferrel::detail {

/// The text of docs/reference.md.
std::string reference_text(const Catalogue& catalogue);

}  // namespace ferrel::detail
