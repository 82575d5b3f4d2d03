#pragma once

#include <string>

#include "experiments/reference/catalogue.hpp"

namespace ferrel::detail {

/// A JSON Schema (draft 7, which yaml-language-server reads) of experiment files.
std::string schema_text(const Catalogue& catalogue);

void schema_command(const Arguments& arguments);

}  // namespace ferrel::detail
