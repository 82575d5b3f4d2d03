#include "experiments/verify/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <thread>

#include "framework/error.hpp"

namespace ferrel::detail::verify {
namespace {

using namespace std::chrono_literals;
using WallClock = std::chrono::steady_clock;

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Zero, or the error's number.
int spawn(pid_t& child, std::vector<std::string>& command, const Variables& variables, int output) {
  std::vector<std::string> assignments;
  for (const auto& [name, value] : variables) assignments.push_back(fmt::format("{}={}", name, value));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  const int error = posix_spawnp(&child, command.front().c_str(), &actions, nullptr, pointers_to(command).data(),
                                 pointers_to(assignments).data());
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// Until the input ends or the deadline passes. Returns the deadline, which progress has put off.
WallClock::time_point listen(int input, std::chrono::seconds patience,
                             const std::function<bool(const std::string&)>& hear) {
  constexpr std::size_t longest_line = 1 << 16;
  WallClock::time_point deadline = WallClock::now() + patience;
  std::string line;
  while (WallClock::now() < deadline) {
    pollfd ready{input, POLLIN, 0};
    if (poll(&ready, 1, 100) <= 0) continue;
    char letters[4096];
    const ssize_t count = read(input, letters, sizeof(letters));
    if (count == 0) break;
    for (ssize_t i = 0; i < count; ++i) {
      if (letters[i] != '\n') {
        if (line.size() == longest_line) line.erase(0, longest_line / 2);
        line += letters[i];
        continue;
      }
      if (hear(line)) deadline = WallClock::now() + patience;
      line.clear();
    }
  }
  return deadline;
}

bool ends_by(WallClock::time_point deadline, pid_t child, int& status) {
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (WallClock::now() > deadline) return false;
    std::this_thread::sleep_for(2ms);
  }
  return true;
}

}  // namespace

WorkFolder::WorkFolder() {
  std::string name = std::filesystem::temp_directory_path() / "ferrel-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw RunError(fmt::format("cannot make {}: {}. Name another folder in TMPDIR.", name, std::strerror(errno)));
  path_ = name;
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Variables own_variables() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (char* equals = std::strchr(*entry, '=')) variables.emplace(std::string(*entry, equals), equals + 1);
  }
  return variables;
}

std::vector<std::string> own_command() {
  std::vector<std::string> words;
  std::ifstream file("/proc/self/cmdline");
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  if (words.empty()) throw RunError("cannot read /proc/self/cmdline, to start this program again.");
  words.front() = std::filesystem::read_symlink("/proc/self/exe");
  return words;
}

Ending run_process(std::vector<std::string> command, const Variables& variables, std::chrono::seconds patience,
                   const std::function<bool(const std::string&)>& hear) {
  int pipe[2];
  if (pipe2(pipe, O_CLOEXEC) != 0) throw RunError(fmt::format("cannot open a pipe: {}.", std::strerror(errno)));
  pid_t child = 0;
  const int error = spawn(child, command, variables, pipe[1]);
  close(pipe[1]);
  Ending ending;
  int status = 0;
  if (error != 0) {
    ending.how = fmt::format("could not be started ({})", std::strerror(error));
  } else if (!ends_by(listen(pipe[0], patience, hear), child, status)) {
    kill(child, SIGTERM);  // which a launcher passes on to its ranks
    if (!ends_by(WallClock::now() + 10s, child, status)) {
      kill(child, SIGKILL);
      waitpid(child, &status, 0);
    }
    ending = {.how = fmt::format("gave no answer in {} s", patience.count()), .is_late = true};
  } else if (WIFSIGNALED(status)) {
    ending.how = fmt::format("crashed ({})", strsignal(WTERMSIG(status)));
  } else {
    ending = {WEXITSTATUS(status), fmt::format("ended with status {}", WEXITSTATUS(status))};
  }
  close(pipe[0]);
  return ending;
}

}  // namespace ferrel::detail::verify
