#pragma once

#include <functional>

namespace ferrel::detail {

/// Throws RunError if this CPU lacks the build's instructions. Only kernels use those, so any CPU gets this far.
void require_instruction_set();

/// Does a program's work on all ranks, reports its error, and gives the exit status; see `run_program`.
int exit_status_of(const std::function<void()>& work);

}  // namespace ferrel::detail
