#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ferrel::detail {

/// Gathers what is wrong with an input, so that the user learns all of it at once.
class Faults {
 public:
  /// `where` may be empty. A repeated fault is kept once.
  void add(std::string_view where, std::string_view message);
  void warn(std::string_view where, std::string_view message);

  /// True if there is no fault; warnings do not count.
  bool empty() const { return faults_.empty(); }
  /// True once further faults would not be shown, so that costly searches for them can stop.
  bool is_full() const;
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Throws one InputError with a line for each fault.
  void throw_if_any() const;

 private:
  std::vector<std::string> faults_;
  std::vector<std::string> warnings_;
};

/// " Did you mean 'depth'?" if a candidate is close to the word, else "".
std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace ferrel::detail
