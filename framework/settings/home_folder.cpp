#include "framework/settings/home_folder.hpp"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

namespace ferrel::detail {

std::string with_home(const std::string& path) {
  const std::size_t slash = path.find('/');
  if (!path.starts_with('~') || slash == std::string::npos) return path;
  const std::string user = path.substr(1, slash - 1);
  const char* home = user.empty() ? std::getenv("HOME") : nullptr;
  if (home != nullptr && *home != '\0') return home + path.substr(slash);
  const passwd* account = user.empty() ? getpwuid(getuid()) : getpwnam(user.c_str());
  return account != nullptr ? account->pw_dir + path.substr(slash) : path;
}

}  // namespace ferrel::detail
