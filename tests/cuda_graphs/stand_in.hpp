#pragma once

#include <array>
#include <functional>
#include <map>
#include <vector>

#include "framework/device/device.hpp"

struct CUstream_st;

/// A stand-in for the CUDA runtime. A stream's work is done as late as CUDA's rules allow, or else as early.
namespace ferrel::stand_in {

/// A kernel that only has to be seen: each takes one millisecond of the stand-in's time.
template <int Kind>
struct Note {
  using Shape = Items;
  static constexpr const char* label = "note";
  int value;
};

/// How a kernel was started.
struct Call {
  std::array<unsigned, 2> grid{};
  std::array<unsigned, 2> threads{};
  unsigned shared_bytes = 0;
  detail::Extent extent;
};

struct Runtime {
  int multiprocessors = 1;
  int registers = 32;                  ///< Of every kernel,
  int most_threads = 256;              ///< and its launch bound.
  int most_shared_bytes = 227 * 1024;  ///< That a block can ask for.
  int gpus = 1;
  int first_gpu = 0;  ///< Which of the node's GPUs is cuda:0.
  bool is_full = false;
  bool refuses_launches = false;
  bool hides_memory = false;                     ///< Then the host, and so MPI, crashes on a device's address.
  unsigned eager_streams = 0;                    ///< One bit for each stream, in the order of their making.
  std::map<int, std::function<void()>> actions;  ///< What the Note of that value does.

  std::vector<int> submitted;  ///< Each Note's value.
  std::vector<int> ran;
  Call last_call;
  std::map<const void*, int> widened;  ///< The shared memory of kernels that may have other than 48 KiB.
  int questions = 0;                   ///< About a kernel.
  int selected = 0;                    ///< The current device.
  int streams = 0;
  int instantiations = 0;
  int patches = 0;
  int waits = 0;
  int allocations = 0;
};
inline Runtime runtime;

/// The blocks of this size that a multiprocessor holds at once.
int resident(int threads);

/// Adds a library's work to a stream. It appears in `ran` as `value`.
void add_to_stream(CUstream_st* stream, int value);

/// Where kernels and copies find the bytes of an address.
void* resolve(const void* address);

}  // namespace ferrel::stand_in
