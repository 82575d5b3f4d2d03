#pragma once

#include <functional>

namespace ferrel::detail::python {

/// Does work that all ranks of the job share. An error that all of them meet is thrown on each. Any other would leave
/// some waiting for ever, so it is printed and ends the job. So does a rank's exit with a status other than 0.
void in_job(const std::function<void()>& work);

/// This process's rank. The call that starts MPI also starts to watch for a rank that exits alone; no later one needs
/// the other ranks.
int rank_in_job();

}  // namespace ferrel::detail::python
