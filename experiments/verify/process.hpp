#pragma once

// Other processes, and folders for them to work in.

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace ferrel::detail::verify {

/// A new folder among the system's temporary files. It goes, with all that is in it, when this does.
class WorkFolder {
 public:
  WorkFolder();
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

using Variables = std::map<std::string, std::string>;

/// This process's environment.
Variables own_variables();
/// This process's program and arguments.
std::vector<std::string> own_command();

struct Ending {
  int status = -1;  ///< If it exited.
  std::string how;  ///< "ended with status 3"
  bool is_late = false;
};

/// Runs a program, with no shell, and passes on each line of its output and its errors. It is stopped once `patience`
/// has gone by since `hear` last returned true.
Ending run_process(std::vector<std::string> command, const Variables& variables, std::chrono::seconds patience,
                   const std::function<bool(const std::string& line)>& hear);

}  // namespace ferrel::detail::verify
