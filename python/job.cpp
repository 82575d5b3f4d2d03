#include "python/job.hpp"

#include <mpi.h>

#include <cstdio>
#include <cstdlib>

#include "experiments/how.hpp"
#include "framework/error.hpp"
#include "framework/parallel/ending.hpp"

namespace ferrel::detail::python {
namespace {

constexpr std::chrono::seconds patience{3};

void end_job_if_failed(int status, void* spare) {
  int has_ended = 0;  // mpi4py ends MPI itself
  MPI_Finalized(&has_ended);
  if (status != 0 && has_ended == 0 && !all_arrive(*static_cast<Communicator*>(spare), patience)) end_job(status);
}

const Communicator& spare_ranks() {
  static Communicator spare = program_ranks().split(0);
  // Handlers run from the last to the first, so this one comes before MPI_Finalize, which would wait for the others.
  [[maybe_unused]] static const bool is_watched = spare.size() > 1 && on_exit(end_job_if_failed, &spare) == 0;
  return spare;
}

}  // namespace

void in_job(const std::function<void()>& work) {
  const Communicator& spare = spare_ranks();
  try {
    work();
  } catch (const std::exception& error) {
    if (all_arrive(spare, patience)) throw;
    std::fprintf(stderr, "error on rank %d: %s\n", spare.rank(), error.what());
    end_job(dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1);
  }
}

int rank_in_job() {
  int has_started = 0;
  MPI_Initialized(&has_started);
  return (has_started != 0 ? program_ranks() : spare_ranks()).rank();
}

}  // namespace ferrel::detail::python
