#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace ferrel {

namespace detail {
struct Group;
}

/// The ranks that share a piece of work. Copies refer to the same ranks. The default is this process alone, and needs
/// no MPI. All but `rank`, `size` and `handle` are collective: every rank calls them, in the same order.
///
/// There is no sum of reals, whose bits would depend on the split: `Reduction` makes that in integers.
class Communicator {
 public:
  Communicator() = default;
  /// All ranks of the job. It starts MPI if a launcher such as mpirun or srun started this process.
  static Communicator world();
  /// A duplicate of a program's own communicator, given as `MPI_Comm_c2f(comm)`.
  static Communicator from_handle(int handle);

  int rank() const { return rank_; }
  int size() const { return size_; }
  /// For `MPI_Comm_f2c`. Only if there is more than one rank.
  int handle() const;

  /// The ranks that give the same `group`, in their present order.
  Communicator split(int group) const;
  /// The ranks that share this one's memory.
  Communicator node() const;

  void barrier() const;
  /// In place, entry by entry. They allocate nothing.
  void sum(std::span<std::int64_t> values) const;
  void sum(std::span<std::uint64_t> values) const;  ///< Modulo 2^64.
  void minimum(std::span<std::int64_t> values) const;
  void maximum(std::span<double> values) const;

  /// The text of rank `root`.
  std::string broadcast(std::string text, int root = 0) const;
  /// Every rank's text, by rank.
  std::vector<std::string> all_gather(const std::string& text) const;
  /// Sends `parts[r]` to rank r, and returns what each rank sent to this one.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  std::vector<std::vector<T>> all_to_all(const std::vector<std::vector<T>>& parts) const {
    std::vector<std::span<const std::byte>> sent;
    sent.reserve(parts.size());
    for (const std::vector<T>& part : parts) sent.push_back(std::as_bytes(std::span(part)));
    std::vector<std::vector<T>> received(size_);
    trade(sent, [&](int from, std::size_t bytes) -> void* {
      received[from].resize(bytes / sizeof(T));
      return received[from].data();
    });
    return received;
  }

  /// Does work that needs no other rank. If it throws anywhere, every rank throws the lowest such rank's error.
  void together(const std::function<void()>& work) const;
  /// As `together`, for work that rank 0 does alone.
  void on_first(const std::function<void()>& work) const;

 private:
  explicit Communicator(std::shared_ptr<const detail::Group> group);
  void trade(const std::vector<std::span<const std::byte>>& sent,
             const std::function<void*(int from, std::size_t bytes)>& room) const;

  std::shared_ptr<const detail::Group> group_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace ferrel
