#include "framework/settings/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <type_traits>

#include "framework/error.hpp"
#include "framework/settings/option_log.hpp"
#include "framework/settings/units.hpp"

namespace ferrel {
namespace {

using detail::OptionRules;

std::string with_unit(double value, const std::string& unit) {
  return unit.empty() || unit == "1" ? fmt::format("{}", value) : fmt::format("{} {}", value, unit);
}

// For each type of option: how it is read (throwing InputError), written, and compared with bounds.

void read(const std::string& text, const OptionRules& rules, double& value) {
  value = detail::parse_quantity(text, rules.description.unit, rules.is_difference);
}

void read(const std::string& text, const OptionRules& /*rules*/, std::int64_t& value) {
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error == std::errc::result_out_of_range) throw InputError(fmt::format("'{}' does not fit 64 bits.", text));
  if (error == std::errc{} && end == last) return;
  constexpr double last_exact = 9e15;  // of the integers that a double holds
  const bool is_numeral = text.find_first_not_of("0123456789.,eE+-") == std::string::npos;  // such as 1e3 or 32.0
  const double real = is_numeral ? detail::parse_quantity(text, "1") : 0;
  if (!is_numeral || real != std::round(real)) throw InputError(fmt::format("'{}' is not a whole number.", text));
  if (std::abs(real) > last_exact) throw InputError(fmt::format("'{}' is too large. Write out its digits.", text));
  // Much of the world writes a thousand so.
  if (text.ends_with(".000")) throw InputError(fmt::format("'{}' is unclear. Write it without the point.", text));
  value = static_cast<std::int64_t>(real);
}

void read(const std::string& text, const OptionRules& /*rules*/, bool& value) {
  value = text == "true" || text == "True" || text == "TRUE";
  if (!value && text != "false" && text != "False" && text != "FALSE") {
    throw InputError(fmt::format("'{}' must be true or false.", text));
  }
}

void read(const std::string& text, const OptionRules& rules, std::string& value) {
  if (!rules.choices.empty() && std::ranges::find(rules.choices, text) == rules.choices.end()) {
    throw InputError(fmt::format("'{}' is not one of: {}.{}", text, fmt::join(rules.choices, ", "),
                                 detail::did_you_mean(text, rules.choices)));
  }
  value = text;
}

void read(const std::string& text, const OptionRules& /*rules*/, Duration& value) {
  value = detail::parse_duration(text);
}
void read(const std::string& text, const OptionRules& /*rules*/, Period& value) { value = detail::parse_period(text); }

template <class T>
std::string written(const T& value, const OptionRules& rules) {
  if constexpr (std::is_same_v<T, double>) {
    return with_unit(value, rules.description.unit);
  } else if constexpr (std::is_same_v<T, Duration> || std::is_same_v<T, Period>) {
    return to_string(value);
  } else {
    return fmt::format("{}", value);
  }
}

template <class T>
bool within_bounds(const T& value, const OptionRules& rules) {
  constexpr double nominal_month = 30 * 86400.0;  // s
  double size = 1;
  if constexpr (std::is_arithmetic_v<T>) size = static_cast<double>(value);
  if constexpr (std::is_same_v<T, Duration>) size = seconds(value);
  if constexpr (std::is_same_v<T, Period>) size = value.months * nominal_month + seconds(value.fixed);
  return size >= rules.lowest && size <= rules.highest && (size > 0 || !rules.positive);
}

/// Stands in for a required value that is faulty or missing, so that its owner can go on declaring.
template <class T>
T stand_in(const OptionRules& rules) {
  if constexpr (std::is_same_v<T, std::string>) {
    return rules.choices.empty() ? "" : rules.choices.front();
  } else if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<T>(std::clamp(1.0, rules.lowest, rules.highest));
  } else if constexpr (std::is_same_v<T, Duration>) {
    return std::chrono::seconds(std::llround(std::clamp(86400.0, rules.lowest, rules.highest)));
  } else {
    return Period{0, stand_in<Duration>(rules)};
  }
}

std::string bounds_of(const OptionRules& rules) {
  if (!rules.choices.empty()) return fmt::format("one of: {}", fmt::join(rules.choices, ", "));
  const bool is_time = rules.description.type == "duration" || rules.description.type == "period";
  const std::string unit = is_time ? "s" : rules.description.unit;
  if (std::isfinite(rules.highest)) {
    return fmt::format("{}from {} to {}", rules.positive ? "positive, " : "", rules.lowest,
                       with_unit(rules.highest, unit));
  }
  if (rules.positive && rules.lowest <= 0) return "positive";
  return std::isfinite(rules.lowest) ? "at least " + with_unit(rules.lowest, unit) : "";
}

}  // namespace

template <class T>
Option<T>& Option<T>::help(std::string_view text) {
  rules_.description.help = text;
  return *this;
}

template <class T>
Option<T>& Option<T>::positive() {
  rules_.positive = true;
  return *this;
}

template <class T>
Option<T>& Option<T>::at_least(double lowest) {
  rules_.lowest = lowest;
  return *this;
}

template <class T>
Option<T>& Option<T>::within(double lowest, double highest) {
  rules_.lowest = lowest;
  rules_.highest = highest;
  return *this;
}

template <class T>
Option<T>& Option<T>::difference() {
  rules_.is_difference = true;
  return *this;
}

template <class T>
T Option<T>::or_default(T value) {
  rules_.description.default_value = written(value, rules_);
  if (std::optional<T> given = optional()) return *given;
  options_->pin(rules_.description.key, Setting::scalar(rules_.description.default_value));
  return value;
}

template <class T>
T Option<T>::required() {
  rules_.description.required = true;
  return optional().value_or(stand_in<T>(rules_));
}

template <class T>
std::optional<T> Option<T>::optional() {
  const std::string& key = rules_.description.key;
  rules_.description.bounds = bounds_of(rules_);
  detail::OptionLog::note(options_->owner(), rules_);
  const Setting* given = options_->declare(rules_.description);
  if (given == nullptr) return std::nullopt;
  try {
    if (!given->is_scalar())
      throw InputError(fmt::format("takes one value, not a {}.", given->is_list() ? "list" : "map"));
    T value{};
    read(given->text, rules_, value);
    if (!within_bounds(value, rules_)) {
      throw InputError(fmt::format("must be {}, not {}.", rules_.description.bounds, written(value, rules_)));
    }
    if (rules_.description.unit == "s" && detail::is_bare_number(given->text)) {
      options_->faults().warn(
          options_->where(key),
          fmt::format("{0} has no unit, and is taken as {1} s. Write {1} s, {1} h or {1} d.", key, given->text));
    }
    options_->pin(
        key, Setting::scalar(std::is_integral_v<T> || rules_.is_difference ? written(value, rules_) : given->text));
    return value;
  } catch (const InputError& error) {
    options_->fault(key, error.what());
    return std::nullopt;
  }
}

template class Option<double>;
template class Option<std::int64_t>;
template class Option<bool>;
template class Option<std::string>;
template class Option<Duration>;
template class Option<Period>;

SettingOption& SettingOption::help(std::string_view text) {
  description_.help = text;
  return *this;
}

const Setting* SettingOption::optional() {
  detail::OptionLog::note(options_->owner(), {description_});
  const Setting* given = options_->declare(description_);
  if (given != nullptr) options_->pin(description_.key, *given);
  return given;
}

const Setting* SettingOption::required() {
  description_.required = true;
  return optional();
}

Options::Options(std::string owner, Setting map, detail::Faults& faults)
    : owner_(std::move(owner)), given_(std::move(map)), faults_(&faults) {
  if (!given_.is_map()) {
    faults.add(given_.where, fmt::format("{} must be a map of keys and values, not '{}'.", owner_, to_string(given_)));
  }
}

template <class T>
Option<T> Options::start(std::string_view key, std::string_view type, std::string_view unit) {
  return Option<T>(*this, {.description = {std::string(key), std::string(type), std::string(unit)}});
}

Option<double> Options::option(std::string_view key, std::string_view unit) {
  return start<double>(key, "number", unit);
}
Option<std::int64_t> Options::integer(std::string_view key) { return start<std::int64_t>(key, "integer"); }
Option<bool> Options::flag(std::string_view key) { return start<bool>(key, "flag"); }
Option<std::string> Options::text(std::string_view key) { return start<std::string>(key, "text"); }
Option<Duration> Options::duration(std::string_view key) { return start<Duration>(key, "duration"); }
Option<Period> Options::period(std::string_view key) { return start<Period>(key, "period"); }
SettingOption Options::setting(std::string_view key) { return {*this, {std::string(key), "setting"}}; }

Option<std::string> Options::choice(std::string_view key, std::vector<std::string> choices) {
  Option<std::string> option = start<std::string>(key, "choice");
  option.rules_.choices = std::move(choices);
  return option;
}

const Setting* Options::declare(const OptionDescription& description) {
  if (std::ranges::find(described_, description.key, &OptionDescription::key) == described_.end()) {
    described_.push_back(description);
  }
  const Setting* given = given_.find(description.key);
  if (given == nullptr && description.required) {
    const std::string help = description.help.empty() ? "" : fmt::format(" ({})", description.help);
    faults_->add(where(), fmt::format("{} needs '{}'{}.", owner_, description.key, help));
  }
  return given;
}

void Options::pin(std::string_view key, Setting value) {
  resolved_.set(key, std::move(value));
  // Keys stand in the order of their declaration, however late their values were settled.
  const auto place = [&](const Setting::Entry& entry) {
    return std::ranges::find(described_, entry.first, &OptionDescription::key);
  };
  auto& entries = resolved_.entries;
  const auto last = entries.end() - 1;
  std::rotate(std::ranges::upper_bound(entries.begin(), last, place(*last), {}, place), last, entries.end());
}

std::string Options::where(std::string_view key) const {
  const Setting* given = given_.find(key);
  return given != nullptr && !given->where.empty() ? given->where : given_.where;
}

void Options::fault(std::string_view key, std::string_view message) {
  faults_->add(where(key), fmt::format("{}, {}: {}", owner_, key, message));
}

void Options::finish() {
  std::vector<std::string> known;
  known.reserve(described_.size() + resolved_.entries.size());
  for (const OptionDescription& description : described_) known.push_back(description.key);
  for (const Setting::Entry& entry : resolved_.entries) known.push_back(entry.first);
  for (const auto& [key, value] : given_.entries) {
    if (std::ranges::find(known, key) != known.end()) continue;
    faults_->add(where(key), fmt::format("{} has no option '{}'.{}", owner_, key, detail::did_you_mean(key, known)));
  }
}

}  // namespace ferrel
