#pragma once

#include <filesystem>
#include <functional>

namespace ferrel::detail::verify {

/// Counts calls of malloc and its kin, from any language and thread, by glibc's mtrace. That sees nothing unless the
/// process was started with `library` in LD_PRELOAD.
class HeapCounter {
 public:
  static constexpr const char* library = "libc_malloc_debug.so.0";
  /// AddressSanitizer has a malloc of its own, and does not start behind another.
  static bool is_sanitized();

  explicit HeapCounter(const std::filesystem::path& folder);

  bool works();
  /// Threads that have begun since the counter was made, such as one that reads ahead, are given time to end first.
  int count(const std::function<void()>& work);

 private:
  void await_threads();

  std::filesystem::path file_;
  std::size_t threads_;
};

}  // namespace ferrel::detail::verify
