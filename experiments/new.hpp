#pragma once

#include "experiments/command_line.hpp"

namespace ferrel::detail {

/// `ferrel new`: writes the files of a folder of experiments/templates, with @NAME@ filled in.
void new_command(const Arguments& arguments);

}  // namespace ferrel::detail
