#include "experiments/verify/heap_counter.hpp"

#include <dlfcn.h>
#include <mcheck.h>
#include <sys/stat.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

namespace ferrel::detail::verify {
namespace {

using namespace std::chrono_literals;
using WallClock = std::chrono::steady_clock;

/// It allocates nothing. A folder has two links, and one for each folder in it.
std::size_t thread_count() {
  struct stat tasks{};
  return stat("/proc/self/task", &tasks) == 0 ? tasks.st_nlink - 2 : 1;
}

}  // namespace

bool HeapCounter::is_sanitized() { return dlsym(RTLD_DEFAULT, "__asan_init") != nullptr; }

HeapCounter::HeapCounter(const std::filesystem::path& folder) : file_(folder / "heap"), threads_(thread_count()) {
  setenv("MALLOC_TRACE", file_.c_str(), 1);
}

void HeapCounter::await_threads() {
  const WallClock::time_point deadline = WallClock::now() + 5s;
  while (thread_count() > threads_ && WallClock::now() < deadline) std::this_thread::sleep_for(1ms);
  threads_ = thread_count();
}

bool HeapCounter::works() {
  return count([] {
           void* volatile block = std::malloc(1);
           std::free(block);
         }) == 1;
}

int HeapCounter::count(const std::function<void()>& work) {
  await_threads();
  mtrace();
  try {
    work();
  } catch (...) {
    muntrace();
    throw;
  }
  await_threads();  // the trace must not close under one of them
  muntrace();
  // A line is "@ CALLER + ADDRESS SIZE", with ">" for realloc. OpenMP's runtime takes a block for a parallel region of
  // one thread, which is none of the caller's doing.
  std::ifstream file(file_);
  int blocks = 0;
  for (std::string line; std::getline(file, line);) {
    const auto has = [&](const char* text) { return line.find(text) != std::string::npos; };
    if ((has("] + ") || has("] > ")) && !has("/libgomp.")) ++blocks;
  }
  return blocks;
}

}  // namespace ferrel::detail::verify
