#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <optional>

#include "framework/error.hpp"
#include "framework/settings/units.hpp"
#include "framework/time/calendar.hpp"
#include "tests/support/fuzzing.hpp"

namespace ferrel::detail {
namespace {

using testing::Fuzzer;

/// Empty if the text is refused as bad input, by a message that quotes it. Any other exception fails the test.
template <class Parse>
auto attempt(const std::string& text, const Parse& parse) -> std::optional<decltype(parse(text))> {
  try {
    return parse(text);
  } catch (const InputError& error) {
    EXPECT_NE(std::string_view(error.what()).find("'" + text.substr(0, text.find('\0'))), std::string::npos) << text;
    return std::nullopt;
  }
}

/// A count of thousandths, in one of the ways to write it.
std::string spelt(Fuzzer& fuzzer, std::int64_t thousandths) {
  return fuzzer.pick({fmt::format("{}.{:03}", thousandths / 1000, thousandths % 1000),
                      fmt::format("{}e-3", thousandths), fmt::format("{}0.E-04", thousandths)}) +
         fuzzer.pick({"", " ", "  "});
}

TEST(FuzzValues, ADurationIsTheSumOfItsPartsAndASlipIsReadOrRefused) {
  const std::vector<std::pair<std::vector<std::string>, std::int64_t>> units{
      {{"d", "day", "Days"}, 86400}, {{"h", "hr", "hours"}, 3600}, {{"min", "minutes"}, 60}, {{"s", "sec"}, 1}};
  Fuzzer fuzzer;
  for (int round = 0; round < Fuzzer::rounds(10'000); ++round) {
    std::string text;
    std::chrono::milliseconds expected{0};
    for (std::size_t unit = fuzzer.below(units.size()); unit < units.size(); unit += 1 + fuzzer.below(3)) {
      const auto thousandths = static_cast<std::int64_t>(fuzzer.below(round % 2 == 0 ? 5000 : 5'000'000'000));
      text += spelt(fuzzer, thousandths) + fuzzer.pick(units[unit].first) + fuzzer.pick({"", " "});
      expected += std::chrono::milliseconds(thousandths * units[unit].second);
    }
    ASSERT_EQ(attempt(text, parse_duration), expected) << text;

    text = fuzzer.mutated(round % 3 == 0 ? "2 years 3 months" : text);
    if (const std::optional<Period> period = attempt(text, parse_period)) {
      ASSERT_TRUE(period->months >= 0 && period->fixed >= Duration{0}) << text;
      ASSERT_EQ(parse_period(to_string(*period)), *period) << text;
    }
  }
}

TEST(FuzzValues, AQuantityFollowsItsPrefixAndASlipIsFiniteOrRefused) {
  struct Unit {
    std::string given, wanted;
    double factor;
  };
  const std::vector<Unit> units{{"km", "m", 1e3},         {"hPa", "Pa", 100},        {"ppm", "mol mol-1", 1e-6},
                                {"%", "1", 0.01},         {"g/kg", "kg kg-1", 1e-3}, {"kW m-2", "W m-2", 1e3},
                                {"cm/s", "m s-1", 0.01},  {"days", "s", 86400},      {"\u00b0", "deg", 1},
                                {"1/min", "s-1", 1. / 60}};
  Fuzzer fuzzer;
  for (int round = 0; round < Fuzzer::rounds(5000); ++round) {
    const Unit& unit = units[fuzzer.below(units.size())];
    const auto parse = [&](const std::string& text) { return parse_quantity(text, unit.wanted); };
    const auto thousandths = static_cast<std::int64_t>(fuzzer.below(1'000'000));
    std::string text = spelt(fuzzer, thousandths) + (unit.given[0] == '1' ? " " : "") + unit.given;
    const double expected = static_cast<double>(thousandths) / 1000 * unit.factor;
    ASSERT_NEAR(parse(text), expected, 1e-14 * expected) << text;

    text = fuzzer.mutated(text);
    ASSERT_TRUE(std::isfinite(attempt(text, parse).value_or(0))) << text;
  }
}

TEST(FuzzValues, ADateWithASlipIsOneOfItsCalendarOrRefused) {
  Fuzzer fuzzer;
  int accepted = 0;
  for (int round = 0; round < Fuzzer::rounds(20'000); ++round) {
    const Calendar calendar = Calendar::named(fuzzer.pick(Calendar::names()));
    const std::string text = fuzzer.mutated(
        fuzzer.pick({"2000-02-29", "1582-10-04 23:59", "0001-01-01T00:00:00.25Z", "99999-12-30 6:30:59", "1999/1/31"}));
    const std::optional<Date> date = attempt(text, [&](const std::string& given) { return calendar.parse(given); });
    if (!date) continue;
    ++accepted;
    ASSERT_EQ(date->year, std::stoi(text)) << text;
    ASSERT_EQ(calendar.parse(to_string(*date)), *date) << text;
    ASSERT_EQ(calendar.add(Date{1, 1, 1}, calendar.between({1, 1, 1}, *date)), *date) << text;
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace ferrel::detail
