#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ferrel::detail {

using Arguments = std::vector<std::string>;

/// The arguments of one command: declare them, `parse`, then ask for them by name.
class CommandLine {
 public:
  /// `command` is the words after "ferrel"; `summary` is a sentence for --help.
  CommandLine(std::string command, std::string summary);

  /// Names are in capitals: "EXPERIMENT".
  CommandLine& positional(std::string name, bool required = true);
  CommandLine& option(std::string name, std::string placeholder, std::string help);
  CommandLine& repeatable(std::string name, std::string placeholder, std::string help);
  CommandLine& flag(std::string name, std::string help);
  /// --device, --precision, --threads and --set.
  CommandLine& how();

  /// False if --help was asked for, and has been printed. Throws InputError.
  bool parse(const Arguments& arguments);

  bool has(const std::string& name) const { return given_.contains(name); }
  std::optional<std::string> text(const std::string& name) const;
  std::vector<std::string> all(const std::string& name) const;
  /// A whole number from 1 to `most`. Throws InputError.
  std::int64_t count(const std::string& name, std::int64_t fallback, std::int64_t most) const;

 private:
  struct Named {
    std::string name;
    std::string placeholder;  // empty for a flag
    std::string help;
    bool repeatable = false;
  };
  struct Positional {
    std::string name;
    bool required;
  };

  std::string usage() const;
  void take_positionals(const Arguments& words);

  std::string command_;
  std::string summary_;
  std::vector<Named> named_;
  std::vector<Positional> positionals_;
  std::map<std::string, std::vector<std::string>> given_;
};

}  // namespace ferrel::detail
