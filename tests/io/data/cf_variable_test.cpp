#include "io/data/cf_variable.hpp"

#include <gmock/gmock.h>
#include <netcdf.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>

#include "framework/component/input_file.hpp"
#include "io/data/timeline.hpp"
#include "tests/support/data.hpp"
#include "tests/support/write_netcdf.hpp"

namespace ferrel::detail {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using ::testing::ThrowsMessage;
using Values = std::vector<double>;
using Variable = NetcdfArrays::Variable;

template <class... Texts>
auto refuses(const Texts&... texts) {
  return ThrowsMessage<InputError>(AllOf(HasSubstr(texts)...));
}

Variable axis(const std::string& name, const std::string& unit, Values values) {
  return {name, {name}, {{"units", unit}}, std::move(values)};
}

class CfReader : public ::testing::Test {
 protected:
  std::filesystem::path path(const std::string& name = "data.nc") const { return folder_.path() / name; }

  /// The variable "x" along the given coordinates, counting from 0 unless it has values.
  CfVariable open(const std::vector<Variable>& axes, Variable x = {}, const CfLabels& labels = {}) const {
    NetcdfArrays file{.variables = axes};
    std::size_t size = 1;
    for (const Variable& each : axes) {
      file.dimensions.emplace_back(each.dimensions[0], each.values.size());
      x.dimensions.push_back(each.dimensions[0]);
      size *= each.values.size();
    }
    x.name = "x";
    while (x.values.size() < size) x.values.push_back(static_cast<double>(x.values.size()));
    file.variables.push_back(x);
    write_netcdf(path(), file);
    return {NetcdfSlabs::open(path()), "x", labels};
  }

 private:
  testing::TemporaryFolder folder_;
};

TEST_F(CfReader, GivesTheSameValuesForAnyOrderAndDirectionOfAxes) {
  const auto truth = [](double day, double hectopascals, double north, double east) {
    return day * 1e9 + hectopascals * 1e5 + north * 400 + std::fmod(east + 360, 360);
  };
  std::mt19937 generator(1);
  for (int trial = 0; trial < 24; ++trial) {
    const double west = std::array{-180.0, 20.0, 0.0}[trial % 3];
    std::vector<Variable> axes{axis("a", "days since 2000-01-01", {0, 1}), axis("b", "mb", {100, 500, 900}),
                               axis("c", "degrees_N", {-60, 0, 30, 60}),
                               axis("d", "degrees_east", {west, west + 90, west + 180, west + 270})};
    if (trial % 2 == 0) axes[3].values.push_back(west + 360);
    if (trial % 4 == 1) axes[3].values[3] -= 360;
    for (std::size_t d = 1; d < axes.size(); ++d) {
      if (generator() % 2 == 0) std::ranges::reverse(axes[d].values);
      if (generator() % 2 == 0) axes[d].name += "_values";
    }
    std::ranges::shuffle(axes, generator);
    Variable x;
    for (std::size_t i = 0; i < (trial % 2 == 0 ? 120U : 96U); ++i) {
      std::array<double, 4> at{};
      for (std::size_t d = 4, rest = i; d-- > 0; rest /= axes[d].values.size())
        at[axes[d].name[0] - 'a'] = axes[d].values[rest % axes[d].values.size()];
      x.values.push_back(truth(at[0], at[1], at[2], at[3]));
    }

    const CfVariable variable = open(axes, x);
    ASSERT_THAT(variable.pressures(), ElementsAre(1e4, 5e4, 9e4));
    ASSERT_THAT(variable.latitudes(), ElementsAre(-60, 0, 30, 60));
    ASSERT_EQ(variable.longitudes().size(), 4U);
    EXPECT_EQ(variable.longitudes().back() - variable.longitudes().front(), 270);
    Values expected;
    for (const double pressure : variable.pressures()) {
      for (const double north : variable.latitudes()) {
        for (const double east : variable.longitudes()) expected.push_back(truth(1, pressure / 100, north, east + 360));
      }
    }
    EXPECT_EQ(variable.read(1), expected) << trial;
    EXPECT_EQ(variable.read(1, 2), Values(expected.begin() + 32, expected.end())) << trial;
  }
}

TEST_F(CfReader, FindsARegionWhereverItsLongitudesAreCut) {
  const auto in_turn = [](double longitude, double cut) { return cut + std::fmod(longitude - cut + 720, 360); };
  std::mt19937 generator(1);
  for (int trial = 0; trial < 300; ++trial) {
    const double west = 10.0 * static_cast<double>(generator() % 36), cut = trial % 2 == 0 ? 0 : -180;
    Values region(2 + generator() % 32), stored;
    for (std::size_t i = 0; i < region.size(); ++i) region[i] = in_turn(west + 10.0 * static_cast<double>(i), cut);
    stored = region;
    if (trial % 3 != 0) std::ranges::sort(stored);
    if (trial % 5 == 0) std::ranges::reverse(stored);

    const CfVariable variable = open({axis("lon", "degrees_east", stored)}, {.values = stored});
    EXPECT_EQ(variable.read(), region) << trial;
    EXPECT_EQ(in_turn(variable.longitudes().front(), 0), west) << trial;
    EXPECT_EQ(variable.longitudes().back() - variable.longitudes().front(), 10 * (region.size() - 1)) << trial;
  }
}

TEST_F(CfReader, UnpacksShortsAndMasksFillValuesAndWhatIsNotValid) {
  int file = 0, dimension = 0, latitude = 0, x = 0;
  const std::array<short, 4> packed{100, -32767, -200, 30001};
  const std::array<short, 2> valid{-30000, 30000};
  const Values latitudes{-60, -20, 20, 60};
  const double scale = 0.01, offset = 273.15;
  ASSERT_EQ(nc_create(path().c_str(), NC_NETCDF4, &file), NC_NOERR);
  nc_def_dim(file, "lat", 4, &dimension);
  nc_def_var(file, "lat", NC_DOUBLE, 1, &dimension, &latitude);
  nc_def_var(file, "x", NC_SHORT, 1, &dimension, &x);
  nc_put_att_short(file, x, "_FillValue", NC_SHORT, 1, &packed[1]);
  nc_put_att_short(file, x, "valid_range", NC_SHORT, 2, valid.data());
  nc_put_att_double(file, x, "scale_factor", NC_DOUBLE, 1, &scale);
  nc_put_att_double(file, x, "add_offset", NC_DOUBLE, 1, &offset);
  nc_put_var_double(file, latitude, latitudes.data());
  nc_put_var_short(file, x, packed.data());
  ASSERT_EQ(nc_close(file), NC_NOERR);
  EXPECT_THAT(CfVariable(NetcdfSlabs::open(path()), "x").read(),
              ElementsAre(DoubleNear(274.15, 1e-12), IsNan(), DoubleNear(271.15, 1e-12), IsNan()));
}

TEST_F(CfReader, KeepsAFloatThatIsAtItsLimitInDoublePrecision) {
  int file = 0, x = 0;
  const double freezing = -1.7;
  ASSERT_EQ(nc_create(path().c_str(), NC_NETCDF4, &file), NC_NOERR);
  nc_def_var(file, "x", NC_FLOAT, 0, nullptr, &x);
  nc_put_att_double(file, x, "valid_min", NC_DOUBLE, 1, &freezing);
  nc_put_var_double(file, x, &freezing);
  ASSERT_EQ(nc_close(file), NC_NOERR);
  EXPECT_THAT(CfVariable(NetcdfSlabs::open(path()), "x").read(), ElementsAre(DoubleNear(freezing, 1e-7)));
}

TEST_F(CfReader, ReadsTimeBoundsInTheirOwnUnitAndOnlyForMeans) {
  write_netcdf(path(),
               {.dimensions = {{"time", 2}, {"two", 2}},
                .variables = {{"time", {"time"}, {{"units", "days since 2000-01-16"}, {"bounds", "b"}}, {0, 31}},
                              {"b", {"time", "two"}, {{"units", "days since 2000-01-01"}}, {0, 31, 31, 60}},
                              {"mean", {"time"}, {}, {0, 1}},
                              {"instant", {"time"}, {{"cell_methods", "time: point"}}, {0, 1}}}});
  const auto last = [&](const char* name) {
    const CfTimes::Span span = CfVariable(NetcdfSlabs::open(path()), name).times().spans.back();
    return to_string(span.begin) + " to " + to_string(span.end);
  };
  EXPECT_EQ(last("mean"), "2000-02-01 00:00 to 2000-03-01 00:00");
  EXPECT_EQ(last("instant"), "2000-02-16 00:00 to 2000-02-16 00:00");
}

TEST_F(CfReader, PutsHybridLevelsFromTheTopDownWhereAllArePurePressures) {
  write_netcdf(path(), {.dimensions = {{"lev", 2}},
                        .variables = {{"lev", {"lev"}, {{"formula_terms", "ap: ap b: b ps: ps"}}, {1, 2}},
                                      {"ap", {"lev"}, {{"units", "hPa"}}, {50, 10}},
                                      {"b", {"lev"}, {}, {0, 0}},
                                      {"ps", {}, {}, {1e5}},
                                      {"x", {"lev"}, {}, {50, 10}}}});
  const CfVariable variable(NetcdfSlabs::open(path()), "x");
  EXPECT_THAT(variable.hybrid().value_or(CfHybrid{}).a, ElementsAre(1000, 5000));
  EXPECT_THAT(variable.read(), ElementsAre(10, 50));
}

TEST_F(CfReader, ConvertsTheSpellingsOfRealFiles) {
  const auto one = [&](const std::string& from, const std::string& to) {
    return open({}, {.attributes = {{"units", from}}}).conversion_to(to, 10)(1);
  };
  for (const char* celsius : {"Deg C", "DEG C", "deg_C", "degrees_C"}) EXPECT_NEAR(one(celsius, "K"), 274.15, 1e-12);
  for (const char* rate : {"deg K/day", "degrees Kelvin/day", "degree K day-1", "Deg C/day", "DEG C/DAY",
                           "degrees Celsius per day", "degrees centigrade/d", "\u00b0 K/day", "\u00b0C/day"})
    EXPECT_DOUBLE_EQ(one(rate, "K s-1"), 1.0 / 86400) << rate;
  EXPECT_NEAR(one("degrees F", "K"), (1 + 459.67) / 1.8, 1e-12);
  EXPECT_EQ(one("METERS", "m"), 1);
  EXPECT_EQ(one("M/S", "m s-1"), 1);
  EXPECT_EQ(one("(0 - 1)", "1"), 1);
  EXPECT_DOUBLE_EQ(one("MB", "Pa"), 100);
  EXPECT_DOUBLE_EQ(one("G/KG", "kg kg-1"), 1e-3);
  EXPECT_DOUBLE_EQ(one("1.e-6", "mol mol-1"), 1e-6);
  EXPECT_DOUBLE_EQ(one("m**2 s**-2", "m"), 0.1);
  EXPECT_DOUBLE_EQ(one("gpm", "m2 s-2"), 10);
}

TEST_F(CfReader, NamesTheKeyThatPutsALabelRight) {
  const Variable kelvin{.attributes = {{"units", "degC"}}, .values = {280}};
  EXPECT_THAT([&] { open({}, kelvin).conversion_to("K"); }, refuses("data.nc", "looks like kelvin", "units: {x: K}"));
  EXPECT_TRUE(open({}, kelvin, {{{"", "K"}}}).conversion_to("K").is_identity());
  EXPECT_THAT([&] { open({}).conversion_to("K"); }, refuses("has no unit", "units:"));

  const Variable levels = axis("level", "", {1, 2, 3});
  EXPECT_THAT([&] { open({levels}); }, refuses("with no unit", "units: {level: hPa}"));
  EXPECT_THAT(open({levels}, {}, {{{"level", "hPa"}}}).pressures(), ElementsAre(100, 200, 300));
  EXPECT_THAT([&] { open({levels}, {}, {{{"levle", "hPa"}}}); }, refuses("'levle'", "Did you mean 'level'?"));
  EXPECT_THAT([&] { open({axis("member", "", {1, 2})}); }, refuses("dimension 'member'", "units: {member:"));
  write_netcdf(path("bare.nc"), {.dimensions = {{"lon", 2}}, .variables = {{"x", {"lon"}, {}, {1, 2}}}});
  EXPECT_THAT([&] { CfVariable(NetcdfSlabs::open(path("bare.nc")), "x"); }, refuses("'lon' has no coordinate"));
  EXPECT_THAT([&] { open({axis("level", "hPa", {100, 900})}, {.values = {2, 0}}).conversion_to("K"); },
              refuses("from 0 to 2"));
  EXPECT_THAT([&] { open({axis("lat", "", {0, 20, 10})}); }, refuses("'lat'", "rise or fall"));
  EXPECT_THAT([&] { open({axis("lat", "", {0, 120})}); }, refuses("'lat'", "no latitude"));

  Variable time = axis("time", "days since 2000-01-01", {0, 1});
  time.attributes.emplace_back("calendar", "martian");
  EXPECT_THAT([&] { open({time}); }, refuses("martian", "'calendar'"));
  EXPECT_EQ(open({time}, {}, {.calendar = "360_day"}).times().calendar.name(), "360_day");
  EXPECT_THAT([&] { open({axis("time", "days since 2000-01-01", {1, 1})}); }, refuses("must rise", "2000-01-02"));
  EXPECT_THAT([&] { open({axis("time", "days since 2000-01-01", {0, 1e20})}); }, refuses("years away", "units:"));
}

TEST_F(CfReader, RefusesARecordPastItsLimitWithoutReadingIt) {
  NetcdfArrays file{.dimensions = {{"lev", 1000}, {"lat", 1000}, {"lon", 1000}}};
  Values steps(1000);
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = 0.05 * static_cast<double>(i);
  file.variables = {
      axis("lev", "hPa", steps), axis("lat", "", steps), axis("lon", "", steps), {"x", {"lev", "lat", "lon"}}};
  write_netcdf(path(), file);
  EXPECT_THAT([&] { CfVariable(NetcdfSlabs::open(path()), "x"); }, refuses("limit", "268435456"));
}

TEST_F(CfReader, SeeksAFileBesideTheExperimentAndThenInTheDataFolder) {
  std::filesystem::create_directory(path("data"));
  for (const char* name : {"my.yaml", "both.nc", "data/both.nc", "data/only.nc"}) std::ofstream(path(name)) << "";
  Services services;
  services.provide(DataFolder{path("data")});
  const std::string where = path("my.yaml").string() + ":3";
  EXPECT_EQ(find_input_file("both.nc", where, services).pinned, std::filesystem::canonical(path("both.nc")));
  EXPECT_EQ(find_input_file("only.nc", where, services).pinned, "only.nc");
  EXPECT_EQ(find_input_file("both.nc", "--set x.file=both.nc", services).path, path("data/both.nc"));
  EXPECT_THAT([&] { find_input_file("none.nc", where, services); }, refuses("none.nc", path("data").string()));
  EXPECT_THAT([&] { find_input_file("file://" + path("both.nc").string(), where, services); }, refuses("URL", "local"));
  EXPECT_THAT([&] { find_input_file("~/no/such.nc", where, services); }, refuses("no file '/", "/no/such.nc"));
}

/// The fractional record number at a date of the model's calendar.
double record_at(const TimeCoordinate& time, const std::string& calendar_name, const std::string& date) {
  const Calendar calendar = Calendar::named(calendar_name);
  const CfTimes times = decode(time);
  const Date start{2000, 1, 1};
  const auto bracket =
      Timeline(times, times.is_climatology, calendar, start).at(calendar.between(start, calendar.parse(date)));
  EXPECT_TRUE(bracket.later == (bracket.earlier + 1) % time.values.size() || bracket.weight == 0);
  return static_cast<double>(bracket.earlier) + bracket.weight;
}

const Values twelve{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};

TEST(Timeline, PutsAMonthlyMeanInTheMiddleOfItsMonthHoweverItIsStamped) {
  const std::vector<TimeCoordinate> stamps{
      {.values = twelve, .unit = "Month"},
      {.values = {0, 1, 2}, .unit = "months since 2000-01-01"},
      {.values = {0.5, 1.5, 2.5}, .unit = "months since 2000-01-01", .calendar = "360_day"},
      {.values = {0, 1, 2}, .unit = "months since 2000-1-15 00:00:00"},
      {.values = {0, 31, 60}, .unit = "days since 2000-01-01"},
      {.values = {0, 31, 60}, .unit = "days since 2000-01-01 12:00"},
      {.values = {0, 29, 60}, .unit = "days since 2000-01-31"},
      {.values = {31, 60, 91}, .bounds = {0, 31, 31, 60, 60, 91}, .unit = "days since 2000-01-01"}};
  for (const TimeCoordinate& time : stamps) {
    EXPECT_EQ(record_at(time, "noleap", "2000-01-16 12:00"), 0) << time.unit;
    EXPECT_EQ(record_at(time, "noleap", "2000-02-15"), 1) << time.unit;
    EXPECT_EQ(record_at(time, "standard", "2000-02-15 12:00"), 1) << time.unit;
    EXPECT_EQ(record_at(time, "360_day", "2000-02-01"), 0.5) << time.unit;
  }
  EXPECT_EQ(
      record_at({.values = {0, 31, 60}, .unit = "days since 2000-01-01", .is_instant = true}, "noleap", "2000-02-01"),
      1);
}

TEST(Timeline, WrapsAClimatologyFromDecemberToJanuaryInAnyYear) {
  for (const std::string year : {"1999", "2000", "2345"}) {
    EXPECT_EQ(record_at({.values = twelve, .unit = "Month"}, "standard", year + "-01-01"), 11.5);
    // Day 350 of the leap year 0 is 16 December, and day 16 is 17 January.
    EXPECT_EQ(record_at({.values = {16, 350}, .unit = "days since 0000-01-01 00:00:00"}, "noleap", year + "-01-01"),
              1.5);
  }
}

TEST(Timeline, PutsAYearlyMeanInTheMiddleOfItsYearHoweverItIsStamped) {
  for (const TimeCoordinate& time : {TimeCoordinate{.values = {0, 366, 731}, .unit = "days since 2000-01-01"},
                                     {.values = {0, 365, 730}, .unit = "days since 2000-12-31"},
                                     {.values = {0, 1, 2}, .unit = "years since 2000-07-01"}})
    EXPECT_EQ(record_at(time, "noleap", "2001-01-01"), 0.5) << time.unit;
}

TEST(Timeline, TakesMeansOfEachMonthOverSeveralYearsAsAClimatology) {
  for (const int first_month : {0, 2}) {  // of the two years that were averaged
    TimeCoordinate time{.unit = "days since 2000-01-01", .calendar = "360_day"};
    for (int month = 0; month < 12; ++month) {
      const double begin = 30.0 * (month < first_month ? month + 12 : month);
      time.values.push_back(begin + 375);
      time.bounds.insert(time.bounds.end(), {begin, begin + 390});
    }
    EXPECT_EQ(record_at(time, "360_day", "2010-04-16"), 3);
    EXPECT_EQ(record_at(time, "360_day", "2010-01-01"), 11.5);
    time.bounds.clear();
    time.is_cyclic = true;
    EXPECT_EQ(record_at(time, "360_day", "2010-04-16"), 3);
  }
  const CfTimes seasons = decode({.values = {11, 14}, .bounds = {11, 38, 14, 41}, .unit = "months since 2000-01-01"});
  EXPECT_THAT([&] { Timeline(seasons, true, {}, {}); }, refuses("within one year"));
}

TEST(Timeline, DoesNotTakePartOfAYearForAClimatology) {
  EXPECT_FALSE(decode({.values = {0, 1, 2}, .unit = "days since 0001-01-01"}).is_climatology);
  EXPECT_FALSE(decode({.values = {6, 7, 8}, .unit = "month"}).is_climatology);
  EXPECT_THAT([] { decode({.values = {366, 1}, .unit = "days since 2000-01-01"}); }, refuses("must rise"));
  EXPECT_TRUE(decode({.values = {1, 7}, .unit = "month"}).is_climatology);
}

TEST(Timeline, KeepsDatesFromDriftingInAnotherCalendar) {
  TimeCoordinate daily{.unit = "days since 2000-01-01", .calendar = "standard"};
  for (int day = 0; day < 12000; ++day) daily.values.push_back(day);
  EXPECT_EQ(record_at(daily, "noleap", "2030-01-01"), 30 * 365 + 8);
  EXPECT_EQ(record_at(daily, "noleap", "2000-03-01"), 60);
  EXPECT_EQ(record_at(daily, "360_day", "2030-01-01"), 30 * 365 + 8);
  daily.calendar = "noleap";
  EXPECT_EQ(record_at(daily, "standard", "2000-02-29"), 58.5);
  daily.calendar = "360_day";
  EXPECT_EQ(record_at(daily, "standard", "2030-07-01"), 30 * 360 + 180);
}

TEST(Timeline, NeverRunsBackwardsForAnyPairOfCalendars) {
  std::mt19937 generator(2);
  for (const std::string& own : Calendar::names()) {
    TimeCoordinate time{.values = {0}, .unit = "hours since 1999-12-01", .calendar = own};
    while (time.values.back() < 3500)
      time.values.push_back(time.values.back() + 1 + static_cast<double>(generator() % 40));
    for (const std::string& other : Calendar::names()) {
      const Timeline timeline(decode(time), false, Calendar::named(other), {2000, 1, 1});
      double last = 0;
      for (Duration now{0}; now < 2400h; now += 7h) {
        const Timeline::Bracket bracket = timeline.at(now);
        ASSERT_TRUE(bracket.weight >= 0 && bracket.weight < 1 && bracket.until > now) << own << other;
        const double place = static_cast<double>(bracket.earlier) + bracket.weight;
        ASSERT_GT(place, std::exchange(last, place)) << own << other;
      }
    }
  }
}

TEST(Timeline, LetsMeansCoverTheirWholeMonthsAndYears) {
  const auto covered = [](const TimeCoordinate& time) {
    const Timeline timeline(decode(time), false, {}, {2000, 1, 1});
    return std::pair(timeline.begin() / 24h, timeline.end() / 24h);
  };
  EXPECT_EQ(covered({.values = {15, 45}, .unit = "days since 2000-01-01"}), std::pair(0L, 59L));
  EXPECT_EQ(covered({.values = {2000, 2001}, .unit = "year"}), std::pair(0L, 730L));
  EXPECT_EQ(covered({.values = {2000.5, 2001.5}, .unit = "year"}), std::pair(0L, 730L));
  EXPECT_EQ(covered({.values = {3, 5}, .unit = "days since 2000-01-01"}), std::pair(3L, 5L));
}

}  // namespace
}  // namespace ferrel::detail
