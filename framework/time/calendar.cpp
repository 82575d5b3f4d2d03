#include "framework/time/calendar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "framework/error.hpp"
#include "framework/settings/faults.hpp"

namespace ferrel {
namespace {

using namespace std::chrono_literals;
using std::int64_t;

constexpr Duration one_day = 24h;
constexpr Date first_gregorian_day{1582, 10, 15};

constexpr int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
/// How many multiples of `b` lie in [0, a).
constexpr int64_t multiples_below(int64_t a, int64_t b) { return floor_divide(a + b - 1, b); }

/// A calendar without a reform is given by the days from the start of year 0 to the start of each year.
using DaysBeforeYear = int64_t (*)(int64_t);

constexpr int64_t julian(int64_t year) { return 365 * year + multiples_below(year, 4); }
constexpr int64_t gregorian(int64_t year) {
  return julian(year) - multiples_below(year, 100) + multiples_below(year, 400);
}
template <int Days>
constexpr int64_t equal_years(int64_t year) {
  return Days * year;
}
/// Gregorian years, counted so that 1582-10-15 follows the Julian 1582-10-04.
constexpr int64_t reformed(int64_t year) { return gregorian(year) + (julian(1582) - gregorian(1582)) - 10; }

struct Rules {
  std::string_view name;
  std::string_view other_name;
  DaysBeforeYear before_reform;
  DaysBeforeYear after_reform;
  int first_year;
};

/// In the order of `Calendar::Kind`.
constexpr std::array<Rules, 6> calendars{{
    {"standard", "gregorian", julian, reformed, 1},
    {"proleptic_gregorian", "proleptic_gregorian", gregorian, gregorian, 0},
    {"julian", "julian", julian, julian, 1},
    {"noleap", "365_day", equal_years<365>, equal_years<365>, 0},
    {"all_leap", "366_day", equal_years<366>, equal_years<366>, 0},
    {"360_day", "360_day", equal_years<360>, equal_years<360>, 0},
}};

int64_t days_before_month(DaysBeforeYear days_before, int64_t year, int month) {
  constexpr std::array<int, 12> in_common_year{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
  const int64_t year_length = days_before(year + 1) - days_before(year);
  if (year_length == 360) return days_before(year) + int64_t{30} * (month - 1);
  return days_before(year) + in_common_year.at(month - 1) + (month > 2 ? year_length - 365 : 0);
}

/// Reads the pieces of a date from left to right, and remembers if one was missing.
class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) {}

  bool accept(std::string_view separators) {
    if (rest_.empty() || separators.find(rest_.front()) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  int number(std::size_t most_digits, int below) {
    const std::size_t count = std::min(rest_.find_first_not_of("0123456789"), rest_.size());
    int value = 0;
    std::from_chars(rest_.data(), rest_.data() + count, value);
    good_ = good_ && count > 0 && count <= most_digits && value < below;
    rest_.remove_prefix(count);
    return value;
  }

  int number_after(std::string_view separators, int below) {
    good_ = accept(separators) && good_;
    return number(2, below);
  }

  Duration fraction_of_second() {
    const std::size_t before = rest_.size();
    Duration fraction{number(6, 1'000'000)};
    for (std::size_t digits = before - rest_.size(); digits < 6; ++digits) fraction *= 10;
    return fraction;
  }

  /// The ways to say that a time is universal.
  void skip_zone() {
    if (rest_ == "Z" || rest_ == " UTC" || rest_ == "+00:00") rest_ = {};
  }

  bool succeeded() const { return good_ && rest_.empty(); }

 private:
  std::string_view rest_;
  bool good_ = true;
};

}  // namespace

std::string to_string(const Date& date) {
  std::string text = fmt::format("{:04}-{:02}-{:02} {:02}:{:02}", date.year, date.month, date.day, date.time / 1h,
                                 date.time % 1h / 1min);
  if (date.time % 1min != 0s) text += fmt::format(":{:02}", date.time % 1min / 1s);
  if (date.time % 1s != 0s) text += fmt::format(".{:06}", date.time % 1s / 1us);
  return text;
}

Calendar Calendar::named(std::string_view name) {
  for (std::size_t kind = 0; kind < calendars.size(); ++kind) {
    if (name == calendars[kind].name || name == calendars[kind].other_name) return Calendar(static_cast<Kind>(kind));
  }
  throw InputError(fmt::format("there is no calendar '{}'; there are {}.{}", name, fmt::join(names(), ", "),
                               detail::did_you_mean(name, names())));
}

std::vector<std::string> Calendar::names() {
  std::vector<std::string> all;
  all.reserve(calendars.size());
  for (const Rules& rules : calendars) all.emplace_back(rules.name);
  return all;
}

std::string Calendar::name() const { return std::string(calendars[static_cast<int>(kind_)].name); }

int64_t Calendar::day_number(const Date& date) const {
  const Rules& rules = calendars[static_cast<int>(kind_)];
  const DaysBeforeYear days_before = date < first_gregorian_day ? rules.before_reform : rules.after_reform;
  return days_before_month(days_before, date.year, date.month) + date.day - 1;
}

Date Calendar::date_of(int64_t number) const {
  const Rules& rules = calendars[static_cast<int>(kind_)];
  const DaysBeforeYear days_before =
      number < day_number(first_gregorian_day) ? rules.before_reform : rules.after_reform;
  int64_t year = floor_divide(400 * number, days_before(400) - days_before(0)) + 1;
  while (days_before(year) > number) --year;
  int month = 12;
  while (days_before_month(days_before, year, month) > number) --month;
  return {static_cast<int>(year), month, static_cast<int>(number - days_before_month(days_before, year, month)) + 1};
}

bool Calendar::has(const Date& date) const {
  if (date.year < calendars[static_cast<int>(kind_)].first_year || date.month < 1 || date.month > 12) return false;
  if (date.time < 0s || date.time >= one_day) return false;
  return date_of(day_number(date)) == Date{date.year, date.month, date.day};
}

Date Calendar::parse(std::string_view text) const {
  DateScanner scanner(text);
  Date date;
  date.year = scanner.number(5, 100'000);
  const char* separator = text.find('/') == 4 ? "/" : "-";  // With slashes, only four digits are surely a year.
  date.month = scanner.number_after(separator, 100);
  date.day = scanner.number_after(separator, 100);
  if (scanner.accept(" T")) {
    date.time = 1h * scanner.number(2, 24);
    date.time += 1min * scanner.number_after(":", 60);
    if (scanner.accept(":")) {
      date.time += 1s * scanner.number(2, 60);
      if (scanner.accept(".")) date.time += scanner.fraction_of_second();
    }
    scanner.skip_zone();
  }
  if (!scanner.succeeded()) {
    throw InputError(fmt::format("'{}' is not a date. Write it as 2000-03-02 or 2000-03-02 06:30.", text));
  }
  if (!has(date)) throw InputError(fmt::format("the {} calendar has no date '{}'.", name(), text));
  return date;
}

Duration Calendar::between(const Date& from, const Date& to) const {
  return (day_number(to) - day_number(from)) * one_day + to.time - from.time;
}

Date Calendar::add(const Date& date, Duration length) const {
  const Duration since_midnight = date.time + length;
  const int64_t days = floor_divide(since_midnight.count(), one_day.count());
  Date later = date_of(day_number(date) + days);
  later.time = since_midnight - days * one_day;
  return later;
}

Date Calendar::add(const Date& date, Period length) const {
  const int64_t months = int64_t{12} * date.year + (date.month - 1) + length.months;
  Date later = date;
  later.year = static_cast<int>(floor_divide(months, 12));
  later.month = static_cast<int>(months - int64_t{12} * later.year) + 1;
  while (later.day > 1 && !has(later)) --later.day;
  return add(later, length.fixed);
}

}  // namespace ferrel
