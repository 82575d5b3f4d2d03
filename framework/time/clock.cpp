#include "framework/time/clock.hpp"

#include <fmt/core.h>

#include <cmath>

#include "framework/error.hpp"

namespace ferrel {

Clock::Clock(Calendar calendar, Date start, Duration step) : calendar_(calendar), start_(start), step_(step) {
  if (!calendar.has(start)) {
    throw InputError(fmt::format("the {} calendar has no date '{}'.", calendar.name(), to_string(start)));
  }
  if (step <= Duration::zero()) throw InputError(fmt::format("the step must be positive, not {}.", to_string(step)));
}

Duration Clock::after(Period period, std::int64_t count) const {
  constexpr double longest_year = 366 * 86400.0;  // s
  const double years = static_cast<double>(count) * (period.months / 12.0 + seconds(period.fixed) / longest_year);
  if (std::abs(years) > 2 * detail::most_years) {
    throw InputError(
        fmt::format("{} times {} is beyond the clock's {} years.", count, to_string(period), 2 * detail::most_years));
  }
  const Period total{static_cast<int>(period.months * count), period.fixed * count};
  return calendar_.between(start_, calendar_.add(start_, total));
}

double Clock::year_fraction(Duration elapsed) const {
  const Date now = date_at(elapsed);
  const Date new_year{now.year, 1, 1};
  return seconds(calendar_.between(new_year, now)) / seconds(calendar_.between(new_year, Date{now.year + 1, 1, 1}));
}

}  // namespace ferrel
