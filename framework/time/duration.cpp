#include "framework/time/duration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "framework/error.hpp"

namespace ferrel {
namespace {

struct TimeUnit {
  std::array<std::string_view, 5> names;  // The first is the one we write.
  int months;
  Duration fixed;
};

using namespace std::chrono_literals;

constexpr std::array<TimeUnit, 9> time_units{{
    {{"year", "years", "yr", "yrs", "y"}, 12, 0s},
    {{"month", "months", "mo"}, 1, 0s},
    {{"d", "day", "days"}, 0, 24h},
    {{"week", "weeks"}, 0, 7 * 24h},  // after days, so never written
    {{"h", "hour", "hours", "hr", "hrs"}, 0, 1h},
    {{"min", "minute", "minutes", "mins"}, 0, 1min},
    {{"s", "second", "seconds", "sec", "secs"}, 0, 1s},
    {{"ms", "millisecond", "milliseconds"}, 0, 1ms},
    {{"us", "microsecond", "microseconds"}, 0, 1us},
}};

constexpr Duration longest_year = 366 * 24h;
constexpr std::string_view blanks = " \t";

/// Capitals do not matter, except that "Ms" and "MS" mean megaseconds or months to some.
const TimeUnit* find_unit(std::string_view given) {
  if (given.empty() || given == "Ms" || given == "MS") return nullptr;
  std::string name(given);
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  const auto* found = std::ranges::find_if(
      time_units, [&](const TimeUnit& unit) { return std::ranges::find(unit.names, name) != unit.names.end(); });
  return found == time_units.end() ? nullptr : found;
}

/// Removes and returns the leading characters that are in the set.
std::string_view take(std::string_view& text, std::string_view set) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(set));
  text.remove_prefix(taken.size());
  return taken;
}

/// Allows for the rounding of a decimal fraction, and no more.
bool is_whole(long double count) { return std::abs(count - std::round(count)) <= 1e-18L * count; }

}  // namespace

Period detail::parse_period(std::string_view text) {
  const auto refusal = [&](std::string_view reason) { return InputError(fmt::format("'{}' {}", text, reason)); };
  if (text.find(',') != std::string_view::npos) throw refusal("has a comma. Write decimals with a point: 1.5 h.");

  long double months = 0;
  long double ticks = 0;  // has the 64 bits that a Duration needs
  std::string_view rest = text;
  take(rest, blanks);
  if (rest.starts_with('+')) rest.remove_prefix(1);
  do {
    long double count = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), count);
    if (error != std::errc{} || !std::isfinite(count)) throw refusal("is not a length of time, such as 450 s or 30 d.");
    if (std::signbit(count)) throw refusal("is negative.");
    rest.remove_prefix(end - rest.data());
    take(rest, blanks);
    const TimeUnit* unit = find_unit(take(rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"));
    if (unit == nullptr) throw refusal("needs a unit of time: s, min, h, d, month or year.");
    months += count * unit->months;
    ticks += count * unit->fixed.count();
    take(rest, blanks);
  } while (!rest.empty());

  if (months / 12 + ticks / longest_year.count() > most_years) {
    throw refusal(fmt::format("is longer than the limit of {} years.", most_years));
  }
  if (!is_whole(months)) throw refusal("is not a whole number of months. Give it in days.");
  if (!is_whole(ticks)) throw refusal("is not a whole number of microseconds.");
  return {static_cast<int>(std::lround(months)), Duration{std::llround(ticks)}};
}

Duration detail::parse_duration(std::string_view text) {
  const Period period = parse_period(text);
  if (period.months != 0) {
    throw InputError(fmt::format("'{}' has no fixed length, since months and years vary. Give it in days.", text));
  }
  return period.fixed;
}

std::string to_string(Duration length) {
  if (length == 0s) return "0 s";
  const auto* unit = std::ranges::find_if(
      time_units, [&](const TimeUnit& candidate) { return candidate.months == 0 && length % candidate.fixed == 0s; });
  return fmt::format("{} {}", length / unit->fixed, unit->names[0]);
}

std::string to_string(Period length) {
  if (length.months == 0) return to_string(length.fixed);
  const bool whole_years = length.months % 12 == 0;
  const int count = whole_years ? length.months / 12 : length.months;
  const std::string text = fmt::format("{} {}{}", count, whole_years ? "year" : "month", count == 1 ? "" : "s");
  return length.fixed == 0s ? text : text + " " + to_string(length.fixed);
}

}  // namespace ferrel
