#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framework/settings/faults.hpp"
#include "framework/settings/setting.hpp"
#include "framework/time/duration.hpp"

namespace ferrel {

class Options;

/// One option as its owner declared it.
struct OptionDescription {
  std::string key;
  std::string type;  ///< number, integer, flag, text, choice, duration, period or setting
  std::string unit;
  std::string help;
  std::string default_value;  ///< Empty if there is none.
  std::string bounds;         ///< Such as "positive", "from 0 to 1" or "one of: mean, instant"; may be empty.
  bool required = false;
};

namespace detail {

struct OptionRules {
  OptionDescription description;
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  bool positive = false;
  std::vector<std::string> choices;
  bool is_difference = false;
};

}  // namespace detail

/// An option being declared. The chain ends in `or_default`, `required` or `optional`, which give its value.
/// Bounds are in the option's unit; for a duration, in seconds.
template <class T>
class [[nodiscard]] Option {
 public:
  Option& help(std::string_view text);
  Option& positive();
  Option& at_least(double lowest);
  Option& within(double lowest, double highest);
  /// Of two temperatures, so that 30 degC is 30 K.
  Option& difference();

  T or_default(T value);
  T required();
  std::optional<T> optional();

 private:
  friend class Options;
  Option(Options& options, detail::OptionRules rules) : options_(&options), rules_(std::move(rules)) {}

  Options* options_;
  detail::OptionRules rules_;
};

/// An option whose owner reads the list or map itself.
class [[nodiscard]] SettingOption {
 public:
  SettingOption& help(std::string_view text);
  /// Null if absent. Lives as long as the `Options`.
  const Setting* optional();
  /// As `optional`, but absence is a fault.
  const Setting* required();

 private:
  friend class Options;
  SettingOption(Options& options, OptionDescription description)
      : options_(&options), description_(std::move(description)) {}

  Options* options_;
  OptionDescription description_;
};

/// Reads, checks and records the options in one map:
///
///     depth = options.option("depth", "m").help("Mixed-layer depth").positive().or_default(20.0);
///
/// Nothing here throws. A bad value goes to `Faults` and a harmless one within the bounds takes its place.
class Options {
 public:
  /// `owner` names the map in messages: "slab_ocean has no option 'dept'".
  Options(std::string owner, Setting map, detail::Faults& faults);

  /// A number, which the user may give in any unit that converts to `unit`.
  Option<double> option(std::string_view key, std::string_view unit = "1");
  Option<std::int64_t> integer(std::string_view key);
  Option<bool> flag(std::string_view key);
  Option<std::string> text(std::string_view key);
  Option<std::string> choice(std::string_view key, std::vector<std::string> choices);
  Option<Duration> duration(std::string_view key);
  Option<Period> period(std::string_view key);
  SettingOption setting(std::string_view key);

  /// Records the value that the owner settled on, in place of what was given or left out. The key counts as known.
  void pin(std::string_view key, Setting value);

  /// Whether the user gave the key.
  bool has(std::string_view key) const { return given_.find(key) != nullptr; }
  /// Where the key was given, or else where the map was.
  std::string where(std::string_view key = {}) const;
  /// Reports "<where>: <owner>, <key>: <message>".
  void fault(std::string_view key, std::string_view message);

  /// Reports every given key that was not declared.
  void finish();

  /// Every option with its value, defaults included. Read again, it gives the same bits.
  const Setting& resolved() const { return resolved_; }
  const std::vector<OptionDescription>& described() const { return described_; }
  const std::string& owner() const { return owner_; }
  detail::Faults& faults() const { return *faults_; }

 private:
  template <class>
  friend class Option;
  friend class SettingOption;

  template <class T>
  Option<T> start(std::string_view key, std::string_view type, std::string_view unit = {});
  const Setting* declare(const OptionDescription& description);

  std::string owner_;
  Setting given_;
  detail::Faults* faults_;
  Setting resolved_;
  std::vector<OptionDescription> described_;
};

}  // namespace ferrel
