#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "framework/error.hpp"
#include "framework/time/clock.hpp"

namespace ferrel {
namespace {

using detail::parse_duration;
using detail::parse_period;

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr Duration day = 24h;

TEST(Period, ReadsWhatPeopleWrite) {
  EXPECT_EQ(parse_duration("450 s"), 450s);
  EXPECT_EQ(parse_duration("10d"), 240h);
  EXPECT_EQ(parse_duration(" 1.5 hours "), 90min);
  EXPECT_EQ(parse_duration("0.1 d"), 8640s);
  EXPECT_EQ(parse_duration("1e3 s"), 1000s);
  EXPECT_EQ(parse_duration("1h30min"), 90min);
  EXPECT_EQ(parse_duration("88775.244 s"), 88'775'244ms);
  EXPECT_EQ(parse_duration("+2\tWeeks 6 H"), 14 * day + 6h);
  EXPECT_EQ(parse_period("1 month"), (Period{1, 0s}));
  EXPECT_EQ(parse_period("2.5 years 1 d"), (Period{30, day}));
}

TEST(Period, RefusesWhatIsUnclear) {
  for (const auto& [text, reason] : {std::pair{"30", "needs a unit"},
                                     {"30 m", "needs a unit"},
                                     {"1 h 30", "needs a unit"},
                                     {"1 MS", "needs a unit"},
                                     {"", "not a length"},
                                     {"nan s", "not a length"},
                                     {"-1 h", "negative"},
                                     {"1,5 h", "comma"},
                                     {"0.5 month", "whole number of months"},
                                     {"1e-7 s", "microseconds"},
                                     {"1e30 d", "limit"}}) {
    const std::string input = text;
    EXPECT_THAT([&] { parse_period(input); }, ThrowsMessage<InputError>(HasSubstr(reason))) << input;
  }
  EXPECT_THAT([] { parse_duration("1 month"); }, ThrowsMessage<InputError>(HasSubstr("no fixed length")));
}

TEST(Period, ReadsBackWhatItWrites) {
  EXPECT_EQ(to_string(Duration{7200s}), "2 h");
  EXPECT_EQ(to_string(Period{24, 0s}), "2 years");
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const Duration unit = std::array<Duration, 4>{1us, 1s, 1h, day}[trial % 4];
    const auto count = static_cast<std::int64_t>(random() % (10'000'000 * day / unit));
    const Period period{static_cast<int>(random() % 40), count * unit};
    ASSERT_EQ(parse_period(to_string(period)), period) << to_string(period);
  }
}

TEST(Calendar, FebruaryHasTheDaysThatCfGivesIt) {
  const std::vector<std::pair<std::string, std::array<int, 5>>> calendars{
      {"standard", {29, 28, 29, 28, 29}}, {"proleptic_gregorian", {28, 28, 29, 28, 29}},
      {"julian", {29, 29, 29, 28, 29}},   {"noleap", {28, 28, 28, 28, 28}},
      {"all_leap", {29, 29, 29, 29, 29}}, {"360_day", {30, 30, 30, 30, 30}}};
  constexpr std::array years{1500, 1900, 2000, 2001, 2004};
  for (const auto& [name, days] : calendars) {
    for (std::size_t i = 0; i < years.size(); ++i) {
      EXPECT_EQ(Calendar::named(name).between({years[i], 2, 1}, {years[i], 3, 1}) / day, days[i]) << name << years[i];
    }
  }
}

TEST(Calendar, StandardSkipsTenDaysIn1582) {
  const Calendar standard = Calendar::named("gregorian");
  EXPECT_EQ(standard.add(Date{1582, 10, 4}, day), (Date{1582, 10, 15}));
  EXPECT_FALSE(standard.has({1582, 10, 10}));
  EXPECT_FALSE(standard.has({0, 1, 1}));
  // The Julian day numbers of these dates are 1721424 and 2451545.
  EXPECT_EQ(standard.between({1, 1, 1}, {2000, 1, 1}) / day, 2'451'545 - 1'721'424);
}

TEST(Calendar, ProlepticGregorianAgreesWithTheStandardLibrary) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 5000; ++trial) {
    const std::chrono::days offset(static_cast<int>(random() % 8'000'000) - 700'000);
    const std::chrono::year_month_day expected{std::chrono::sys_days(offset)};
    ASSERT_EQ(Calendar::named("proleptic_gregorian").add(Date{1970, 1, 1}, offset),
              (Date{int(expected.year()), int(unsigned(expected.month())), int(unsigned(expected.day()))}));
  }
}

TEST(Calendar, AddingAndSubtractingAreInversesAndDatesReadBack) {
  std::mt19937_64 random(3);
  for (const std::string& name : Calendar::names()) {
    const Calendar calendar = Calendar::named(name);
    ASSERT_EQ(calendar.name(), name);
    for (int trial = 0; trial < 3000; ++trial) {
      const Duration length(random() % (day * (trial % 2 == 0 ? 700'000 : 30'000'000)).count());
      const Date date = calendar.add(Date{1, 1, 1}, length);
      ASSERT_EQ(calendar.between({1, 1, 1}, date), length) << name;
      ASSERT_EQ(calendar.parse(to_string(date)), date) << name;
      ASSERT_LT(date, calendar.add(date, day)) << name;
    }
  }
}

TEST(Calendar, RefusesDatesThatItLacksOrCannotRead) {
  EXPECT_EQ(Calendar().parse("2000-03-02T06:30:15.5Z"), (Date{2000, 3, 2, 6h + 30min + 15500ms}));
  for (const char* text : {"2000/03/02 06:30", "2000-3-2 6:30 UTC", "2000-03-02T06:30:00+00:00"})
    EXPECT_EQ(Calendar().parse(text), (Date{2000, 3, 2, 6h + 30min})) << text;
  EXPECT_EQ(Calendar::named("360_day").parse("2001-02-30"), (Date{2001, 2, 30}));
  EXPECT_THAT([] { Calendar().parse("2000-02-29"); }, ThrowsMessage<InputError>(HasSubstr("noleap calendar has no")));
  for (const char* text : {"", "2000", "01/02/2000", "01/02/03", "01-02-2000", "2000-13-01", "2000-01-00",
                           "2000-01-01 24:00", "2000-01-01 06:00+02:00"}) {
    EXPECT_THROW(Calendar().parse(text), InputError) << text;
  }
  EXPECT_THAT([] { Calendar::named("no_leap"); }, ThrowsMessage<InputError>(HasSubstr("Did you mean 'noleap'?")));
}

TEST(Clock, LosesNoTimeInAYearOfShortSteps) {
  Clock clock(Calendar(), {2000, 1, 1}, 7500ms);
  for (int step = 0; step < 365 * 11520; ++step) clock.advance();
  EXPECT_EQ(to_string(clock.date()), "2001-01-01 00:00");
}

TEST(Clock, CountsMonthsFromTheStartSoShortOnesLeaveNoTrace) {
  const Clock clock(Calendar::named("standard"), {2000, 1, 31}, 1h);
  EXPECT_EQ(clock.date_at(clock.after({1})), (Date{2000, 2, 29}));
  EXPECT_EQ(clock.date_at(clock.after({1}, 2)), (Date{2000, 3, 31}));
  EXPECT_EQ(clock.after({0, 6h}, 4), day);
  EXPECT_THROW(clock.after({12}, std::int64_t{1} << 40), InputError);
}

TEST(Clock, YearFractionFollowsTheCalendar) {
  EXPECT_EQ(Clock(Calendar::named("360_day"), {2000, 1, 1}, 1h).year_fraction(450 * day), 0.25);
  EXPECT_EQ(Clock(Calendar::named("standard"), {2000, 1, 1}, 1h).year_fraction(183 * day), 0.5);
}

}  // namespace
}  // namespace ferrel
