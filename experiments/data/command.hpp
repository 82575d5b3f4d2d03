#pragma once

// `ferrel data`. See docs/installing.md.

#include "experiments/command_line.hpp"

namespace ferrel::detail {

void data_command(const Arguments& arguments);

}  // namespace ferrel::detail
