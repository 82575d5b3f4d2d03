#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace ferrel {

/// Model time is a count of integer ticks, so no sum of steps is ever rounded.
using Duration = std::chrono::microseconds;

constexpr double seconds(Duration length) { return static_cast<double>(length.count()) / 1e6; }

/// A length of time in a calendar: whole months, whose length varies, and a fixed part.
struct Period {
  int months = 0;
  Duration fixed{0};

  friend bool operator==(const Period&, const Period&) = default;
};

/// Text that parses back to the same value, in the largest unit that divides it.
std::string to_string(Duration length);
std::string to_string(Period length);

namespace detail {

/// The longest length of time that can be written down; sums of a few such lengths still fit a `Duration`.
inline constexpr int most_years = 50'000;

/// Reads "450 s", "1.5 h", "10d", "1 month", "2 years" or a sum such as "1 h 30 min". A day is 86400 s and a year is
/// twelve months. Throws InputError for a negative length, a missing unit, or a fraction of a month or a tick.
Period parse_period(std::string_view text);
/// As `parse_period`, but refuses months and years.
Duration parse_duration(std::string_view text);

}  // namespace detail
}  // namespace ferrel
