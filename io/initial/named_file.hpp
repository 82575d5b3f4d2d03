#pragma once

#include <filesystem>
#include <string>

#include "framework/component/file_checks.hpp"
#include "framework/component/services.hpp"
#include "framework/error.hpp"
#include "framework/settings/options.hpp"

namespace ferrel::detail {

/// A check reads the values of a variable only if it has at most so many.
inline constexpr std::size_t most_checked_values = std::size_t{1} << 20;

/// The `file` of a map. Only a cold start reads it, so its absence is at first only a warning.
class NamedFile {
 public:
  NamedFile(Options& options, const Services& services);

  const std::string& name() const { return name_; }

  /// What `read(path)` gives. Its errors get the place of the key.
  template <class Read>
  auto with(const Read& read) const {
    try {
      if (path_.empty()) throw InputError(absence_);
      return read(path_);
    } catch (const InputError& error) {
      throw InputError(place_ + error.what());
    }
  }

  /// Leaves `look(path)` to the program's `FileChecks`, if it has any.
  template <class Look>
  void check_with(const Services& services, Look look) const {
    if (const auto* checks = services.find<FileChecks>())
      checks->list->emplace_back([file = *this, look] { file.with(look); });
  }

 private:
  std::filesystem::path path_;
  std::string name_, place_, absence_;
};

}  // namespace ferrel::detail
