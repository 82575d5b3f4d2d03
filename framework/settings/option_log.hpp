#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "framework/settings/options.hpp"

namespace ferrel::detail {

/// While it lives, it hears of every option that its thread declares, also in maps whose `Options` nobody keeps. The
/// schema and the reference are made from that.
class OptionLog {
 public:
  OptionLog() : outer_(std::exchange(listener(), this)) {}
  OptionLog(const OptionLog&) = delete;
  OptionLog& operator=(const OptionLog&) = delete;
  ~OptionLog() { listener() = outer_; }

  static void note(const std::string& owner, const OptionRules& rules) {
    if (listener() != nullptr) listener()->heard_[owner].push_back(rules);
  }

  /// In the order of their declaration, repeats included.
  const std::vector<OptionRules>& of(const std::string& owner) { return heard_[owner]; }

 private:
  static OptionLog*& listener() {
    thread_local OptionLog* log = nullptr;
    return log;
  }

  OptionLog* outer_;
  std::map<std::string, std::vector<OptionRules>> heard_;
};

}  // namespace ferrel::detail
