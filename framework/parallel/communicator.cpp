#include "framework/parallel/communicator.hpp"

#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>
#include <cstdlib>

#include "framework/error.hpp"
#include "framework/parallel/launch.hpp"
#include "framework/parallel/message_path.hpp"
#include "framework/parallel/pieces.hpp"

namespace ferrel {

/// MPI's default error handler ends the job, so no call's status needs a check.
struct detail::Group {
  explicit Group(MPI_Comm own) : comm(own) {}
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group() {
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended == 0) MPI_Comm_free(&comm);
  }
  MPI_Comm comm;
};

namespace {

using detail::for_each_piece;

void start_mpi(const detail::Launcher& launcher) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  std::atexit([] {
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended == 0) MPI_Finalize();
  });
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size > 1 || !launcher.has_other_ranks) return;
  throw InputError(
      fmt::format("A launcher started several processes ({}), but MPI finds each alone. Use the mpirun of {}, or srun "
                  "with an --mpi that suits it. If the processes are meant to be separate runs, "
                  "set FERREL_MPI=no.",
                  launcher.evidence, detail::mpi_library()));
}

template <class T>
void reduce(const detail::Group* group, std::span<T> values, MPI_Datatype type, MPI_Op operation) {
  if (group == nullptr) return;
  for_each_piece(values.size(), [&](std::size_t offset, int count) {
    MPI_Allreduce(MPI_IN_PLACE, &values[offset], count, type, operation, group->comm);
  });
}

}  // namespace

Communicator::Communicator(std::shared_ptr<const detail::Group> group) {
  MPI_Comm_rank(group->comm, &rank_);
  MPI_Comm_size(group->comm, &size_);
  if (size_ > 1) group_ = std::move(group);
}

Communicator Communicator::world() {
  int started = 0;
  MPI_Initialized(&started);
  if (started == 0) {
    const std::optional<detail::Launcher> launcher = detail::find_launcher(std::getenv);
    if (!launcher) return {};
    start_mpi(*launcher);
  }
  return from_handle(MPI_Comm_c2f(MPI_COMM_WORLD));
}

Communicator Communicator::from_handle(int handle) {
  MPI_Comm own = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_Comm_f2c(handle), &own);
  return Communicator(std::make_shared<detail::Group>(own));
}

int Communicator::handle() const {
  if (!group_) throw RunError("A rank that is alone has no MPI communicator.");
  return MPI_Comm_c2f(group_->comm);
}

Communicator Communicator::split(int group) const {
  if (!group_) return {};
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(group_->comm, group, rank_, &part);
  return Communicator(std::make_shared<detail::Group>(part));
}

Communicator Communicator::node() const {
  if (!group_) return {};
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split_type(group_->comm, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part);
  return Communicator(std::make_shared<detail::Group>(part));
}

void Communicator::barrier() const {
  if (group_) MPI_Barrier(group_->comm);
}

void Communicator::sum(std::span<std::int64_t> values) const { reduce(group_.get(), values, MPI_INT64_T, MPI_SUM); }
void Communicator::sum(std::span<std::uint64_t> values) const { reduce(group_.get(), values, MPI_UINT64_T, MPI_SUM); }
void Communicator::minimum(std::span<std::int64_t> values) const { reduce(group_.get(), values, MPI_INT64_T, MPI_MIN); }
void Communicator::maximum(std::span<double> values) const { reduce(group_.get(), values, MPI_DOUBLE, MPI_MAX); }

std::string Communicator::broadcast(std::string text, int root) const {
  if (!group_) return text;
  std::uint64_t length = text.size();
  MPI_Bcast(&length, 1, MPI_UINT64_T, root, group_->comm);
  text.resize(length);
  for_each_piece(length,
                 [&](std::size_t offset, int count) { MPI_Bcast(&text[offset], count, MPI_CHAR, root, group_->comm); });
  return text;
}

std::vector<std::string> Communicator::all_gather(const std::string& text) const {
  std::vector<std::string> texts(size_);
  trade(std::vector(size_, std::as_bytes(std::span(text))), [&](int from, std::size_t bytes) -> void* {
    texts[from].resize(bytes);
    return texts[from].data();
  });
  return texts;
}

void Communicator::trade(const std::vector<std::span<const std::byte>>& sent,
                         const std::function<void*(int from, std::size_t bytes)>& room) const {
  if (std::ssize(sent) != size_) throw RunError("An exchange among all ranks needs one part for each rank.");
  if (!group_) {
    std::ranges::copy(sent.front(), static_cast<std::byte*>(room(0, sent.front().size())));
    return;
  }
  std::vector<std::uint64_t> lengths(size_);
  std::ranges::transform(sent, lengths.begin(), &std::span<const std::byte>::size);
  MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, lengths.data(), 1, MPI_UINT64_T, group_->comm);

  std::vector<MPI_Request> requests;
  for (int peer = 0; peer < size_; ++peer) {
    auto* target = static_cast<std::byte*>(room(peer, lengths[peer]));
    for_each_piece(lengths[peer], [&](std::size_t offset, int count) {
      MPI_Irecv(target + offset, count, MPI_BYTE, peer, 0, group_->comm, &requests.emplace_back());
    });
    for_each_piece(sent[peer].size(), [&](std::size_t offset, int count) {
      MPI_Isend(&sent[peer][offset], count, MPI_BYTE, peer, 0, group_->comm, &requests.emplace_back());
    });
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

void Communicator::together(const std::function<void()>& work) const {
  if (!group_) return work();
  std::string error;  // its first letter tells the kind
  try {
    work();
  } catch (const InputError& caught) {
    error = std::string("I") + caught.what();
  } catch (const std::exception& caught) {
    error = std::string("R") + caught.what();
  }
  std::int64_t first = error.empty() ? size_ : rank_;
  minimum({&first, 1});
  if (first == size_) return;
  error = broadcast(error, static_cast<int>(first));
  if (error.front() == 'I') throw InputError(error.substr(1));
  throw RunError(error.substr(1));
}

void Communicator::on_first(const std::function<void()>& work) const {
  together([&] {
    if (rank_ == 0) work();
  });
}

}  // namespace ferrel
