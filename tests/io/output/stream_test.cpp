#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "components/common/planet.hpp"
#include "io/output/intervals.hpp"
#include "io/output/netcdf_writer.hpp"
#include "tests/io/output/prescribed_air.hpp"
#include "tests/support/devices.hpp"

namespace ferrel::testing {
namespace {

using std::cos;
using std::sin;
using std::numbers::pi;
using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsNan;
using ::testing::Not;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;
using Values = std::vector<double>;

/// Calls `body(air, rounding)` for every device and precision; `rounding` is a few units in the last place.
void everywhere(const std::function<void(PrescribedAir&, double)>& body) {
  on_every_device_and_precision([&]<class Real>(const std::shared_ptr<Device>& device, Real) {
    PrescribedAir air(device, precision_of<Real>);
    body(air, 8 * static_cast<double>(std::numeric_limits<Real>::epsilon()));
  });
}

/// The `index`th of `count` equal parts: a record, or a level of the only record.
Values part(const Values& values, std::ptrdiff_t index, std::ptrdiff_t count) {
  const std::ptrdiff_t size = std::ssize(values) / count;
  return {values.begin() + index * size, values.begin() + (index + 1) * size};
}

Values tabulate(const std::vector<Point>& points, const Formula& formula) {
  Values values(points.size());
  std::ranges::transform(points, values.begin(), formula);
  return values;
}

auto all_near(double value, double relative) {
  return AllOf(Not(IsEmpty()), Each(DoubleNear(value, std::abs(value) * relative)));
}

double warming(const Point& at) { return 200 + at.day; }

TEST(OutputTime, StatisticsCoverTheirIntervalAndAreStampedInItsMiddle) {
  everywhere([](PrescribedAir& air, double rounding) {
    air.timing = "duration: 2 d\ndt: 6 h";
    air.formulas["surface_temperature"] = warming;
    air.run(
        "{name: out, fields: [ts], every: 1 d, statistic: mean}, {name: now, fields: [ts], every: 1 d},"
        "{name: low, fields: [ts], every: 1 d, statistic: minimum, grid: 30 deg},"
        "{name: high, fields: [ts], every: 1 d, statistic: maximum, grid: zonal 30 deg}");
    for (const int day : {0, 1}) {
      EXPECT_THAT(part(air.read("ts"), day, 2), all_near(200.625 + day, rounding));  // samples at 1/4, 1/2, 3/4 and 1
      EXPECT_THAT(part(air.read("ts", "now"), day, 2), all_near(201 + day, rounding));
      EXPECT_THAT(part(air.read("ts", "low"), day, 2), all_near(200.25 + day, rounding));
      EXPECT_THAT(part(air.read("ts", "high"), day, 2), all_near(201 + day, rounding));
    }
    EXPECT_THAT(air.read("time", "now"), ElementsAre(1, 2));
    for (const char* file : {"out", "low", "high"}) {
      EXPECT_THAT(air.read("time", file), ElementsAre(0.5, 1.5));
      EXPECT_THAT(air.read("time_bnds", file), ElementsAre(0, 1, 1, 2));
    }
    EXPECT_EQ(air.attribute("time", "units"), "days since 2000-01-01 00:00:00");
    EXPECT_EQ(air.attribute("time", "bounds"), "time_bnds");
    EXPECT_EQ(air.attribute("ts", "cell_methods"), "time: mean");
    EXPECT_THAT(air.log(), Not(HasSubstr("ended")));
  });
}

TEST(OutputTime, MonthsAndLeapDaysFollowEachCalendar) {
  const std::vector<std::tuple<std::string, int, double, double>> januaries_and_februaries{
      {"noleap", 2000, 31, 28},   {"all_leap", 2001, 31, 29}, {"360_day", 2000, 30, 30},
      {"standard", 2000, 31, 29}, {"julian", 1900, 31, 29},   {"proleptic_gregorian", 1900, 31, 28}};
  for (const auto& [calendar, year, january, february] : januaries_and_februaries) {
    PrescribedAir air(Device::open("cpu", 1), Precision::f32);
    air.is_steady = true;
    air.timing = "duration: 2 months\ndt: 1 d\ncalendar: " + calendar + "\nstart: " + std::to_string(year) + "-01-01";
    air.run("{name: out, fields: [ts], every: 1 month, statistic: mean}");
    EXPECT_THAT(air.read("time_bnds"), ElementsAre(0, january, january, january + february)) << calendar;
    EXPECT_THAT(air.read("time"), ElementsAre(january / 2, january + february / 2)) << calendar;
    EXPECT_EQ(air.attribute("time", "calendar"), calendar);
  }
}

TEST(OutputTime, IntervalsTileTimeFromAnyStart) {
  std::mt19937 random(7);  // NOLINT(cert-msc51-cpp)
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  for (int trial = 0; trial < 200; ++trial) {
    const Calendar calendar = Calendar::named(Calendar::names()[below(Calendar::names().size())]);
    const Date start{1600 + below(500), 1 + below(12), 1 + below(28), std::chrono::minutes(below(1440))};
    const Clock clock(calendar, start, std::chrono::hours(1));
    const Period period =
        trial % 2 == 0 ? Period{.months = 1 + below(24)} : Period{0, std::chrono::hours(1 + below(999))};
    const detail::Intervals intervals(clock, period);
    Duration begin{0};
    for (int record = 0; record < 20; ++record) {
      const detail::Interval interval = intervals.around(begin);
      ASSERT_EQ(interval.begin, begin);
      ASSERT_GT(interval.end, begin);
      ASSERT_EQ(intervals.around(interval.end - Duration{1}).begin, begin);
      const Date end = clock.date_at(interval.end);
      if (period.months > 0) {
        ASSERT_EQ(end, (Date{end.year, period.months % 12 == 0 ? 1 : end.month}));
      }
      if (record > 0) {
        ASSERT_EQ(end, calendar.add(clock.date_at(begin), period));
      }
      begin = interval.end;
    }
  }
}

TEST(OutputTime, AStepAcrossTheEndOfAMonthIsShared) {
  everywhere([](PrescribedAir& air, double rounding) {
    air.timing = "start: 2000-01-30 18:00\nduration: 3 d\ndt: 1 d";
    air.formulas["surface_temperature"] = warming;
    air.run("{name: out, fields: [ts], every: 1 month, statistic: mean}, {name: now, fields: [ts], every: 1 month}");
    EXPECT_THAT(air.read("time_bnds"), ElementsAre(0, 1.25, 1.25, 3));
    EXPECT_THAT(part(air.read("ts"), 0, 2), all_near((201 + 0.25 * 202) / 1.25, rounding));
    EXPECT_THAT(part(air.read("ts"), 1, 2), all_near((0.75 * 202 + 203) / 1.75, rounding));
    EXPECT_THAT(air.read("time", "now"), ElementsAre(2));
    EXPECT_THAT(air.read("ts", "now"), all_near(202, rounding));
  });
}

TEST(OutputTime, ALongSinglePrecisionMeanLosesNeitherDigitsNorSeconds) {
  PrescribedAir air(Device::open("cpu", 1), Precision::f32);
  air.is_steady = true;
  air.levels = "2";
  air.timing = "duration: 17292000 s\ndt: 1441 s";  // 12000 steps, past the 2^24 s that a float can count
  air.formulas["surface_temperature"] = [](const Point&) { return 287.3; };
  air.run("{name: out, fields: [ts], every: 17290559 s, statistic: mean}");
  EXPECT_THAT(air.read("ts"), Each(static_cast<double>(287.3F)));
  EXPECT_NEAR(air.read("time_bnds").at(1) * 86400, 17290559, 1e-6);
}

TEST(OutputTime, SaysWhatBecameOfAnUnfinishedRecord) {
  everywhere([](PrescribedAir& air, double rounding) {
    air.formulas["surface_temperature"] = warming;
    air.run("{name: out, fields: [ts], every: 1 month, statistic: mean}, {name: now, fields: [ts], every: 2 d}");
    EXPECT_THAT(air.read("time_bnds"), ElementsAre(0, 1));
    EXPECT_THAT(air.read("ts"), all_near(200.625, rounding));
    EXPECT_FALSE(std::filesystem::exists(air.folder() / "now.nc"));
    EXPECT_THAT(air.log(),
                HasSubstr("out: the run ended before the record due at 2000-02-01 00:00, so it was written as "
                          "it stands, with time bounds from 2000-01-01 00:00 to 2000-01-02 00:00."));
    EXPECT_THAT(air.log(), HasSubstr("now: the run ended before the record due at 2000-01-03 00:00, so it was not"));
  });
}

TEST(OutputTime, SplitsFilesByCalendarYear) {
  PrescribedAir air(Device::open("cpu", 1), Precision::f64);
  air.is_steady = true;
  air.timing = "start: 2000-11-01\nduration: 14 months\ndt: 1 d";
  air.run("{name: out, fields: [ts], every: 1 month, statistic: mean, split: 1 year}");
  EXPECT_THAT(air.read("time_bnds", "out_2000-11-01"), ElementsAre(0, 30, 30, 61));
  EXPECT_EQ(air.read("time", "out_2001-01-01").size(), 12U);
  EXPECT_EQ(air.read("time", "out_2001-01-01").front(), 61 + 15.5);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(air.folder()), {}), 2);
}

TEST(OutputLevels, AreLinearInLogPressureAndMissingOutsideTheAir) {
  everywhere([](PrescribedAir& air, double rounding) {
    const auto height = [](double pressure) { return 7000 * std::log(1.1e5 / pressure); };
    const Formula surface = [](const Point& at) { return 90000 + 12000 * sin(at.latitude + 3 * at.longitude); };
    air.formulas["surface_air_pressure"] = surface;
    air.formulas["geopotential_height"] =
        air.formulas["geopotential_height_at_faces"] = [&](const Point& at) { return height(at.pressure); };
    air.run("{name: out, fields: [zg, geopotential_height_at_faces], every: 1 d, levels: plev19}");
    const Values levels = air.read("plev");
    const Values surfaces = tabulate(air.points(), surface);
    ASSERT_EQ(levels.size(), 19U);
    for (const char* name : {"zg", "geopotential_height_at_faces"}) {
      const Values values = air.read(name);
      for (std::size_t i = 0; i < values.size(); ++i) {
        const double level = levels[i / surfaces.size()];
        if (level > surfaces[i % surfaces.size()] || level < 200) {  // the model's top is at 200 Pa
          ASSERT_THAT(values[i], IsNan()) << level;
        } else {
          ASSERT_NEAR(values[i], height(level), 5e4 * rounding) << level;
        }
      }
    }
  });
}

TEST(OutputLevels, HumidityIsHeldBelowTheLowestLevel) {
  everywhere([](PrescribedAir& air, double rounding) {
    air.levels = "{a: [1000, 0, 0], b: [0, 0.5, 1]}";
    air.formulas["humidity_mixing_ratio"] = [](const Point& at) { return at.pressure > 5e4 ? 0.001 : 0.02; };
    air.run("{name: out, fields: [humidity_mixing_ratio], every: 1 d, levels: [1000 hPa]}");
    EXPECT_THAT(air.read("humidity_mixing_ratio"), all_near(0.001, 20 * rounding));
  });
}

TEST(OutputLevels, BelowGroundNeverPollutesAStatistic) {
  everywhere([](PrescribedAir& air, double rounding) {
    // 900 hPa is in the air for the first half of the day, except on a plateau; 950 hPa never is.
    const auto on_plateau = [](const Point& at) { return at.latitude > 0.2 && cos(at.longitude) > 0.1; };
    air.cells_per_edge = 8;
    air.formulas["surface_air_pressure"] = [&](const Point& at) {
      return on_plateau(at) || at.day > 0.6 ? 8e4 : 9.2e4;
    };
    air.formulas["air_temperature"] = [&](const Point& at) { return on_plateau(at) ? 900 : warming(at); };
    const std::vector<std::pair<std::string, double>> expected{
        {"mean", 200.375}, {"minimum", 200.25}, {"maximum", 200.5}};
    for (const auto& [statistic, value] : expected) {
      const std::string rest = "fields: [ta], every: 1 d, levels: [900 hPa, 950 hPa], statistic: " + statistic + "}";
      air.run("{name: out, " + rest + ", {name: map, grid: 10 deg, " + rest + ", {name: zonal, grid: zonal 20 deg, " +
              rest);
      for (const char* file : {"out", "map", "zonal"}) {
        SCOPED_TRACE(statistic + " in " + file);
        EXPECT_THAT(part(air.read("ta", file), 0, 2), Each(IsNan()));
        Values present = part(air.read("ta", file), 1, 2);
        const auto size = static_cast<double>(present.size());
        const auto absent = static_cast<double>(std::erase_if(present, [](double x) { return std::isnan(x); }));
        EXPECT_THAT(present, all_near(value, rounding));
        // The plateau has 0.44 of the latitudes and 0.47 of the longitudes, and 0.19 of the area.
        EXPECT_NEAR(absent / size, file == std::string("zonal") ? 0 : 0.2, 0.03);
      }
    }
  });
}

TEST(OutputLevels, HybridFormulaGivesTheDryPressure) {
  everywhere([](PrescribedAir& air, double rounding) {
    air.formulas["surface_air_pressure"] = [](const Point& at) { return 95000 + 5000 * sin(at.latitude); };
    air.run("{name: out, fields: [pfull, phalf], every: 1 d}");
    EXPECT_EQ(air.attribute("lev", "formula_terms"), "ap: ap b: b ps: ps_dry");
    EXPECT_EQ(air.attribute("lev_bnds", "formula_terms"), "ap: ap_bnds b: b_bnds ps: ps_dry");
    const Values surface = air.read("ps_dry");
    for (const auto& [name, suffix] : {std::pair{"pfull", ""}, std::pair{"phalf", "_i"}}) {
      const Values ap = air.read(std::string("ap") + suffix);
      const Values b = air.read(std::string("b") + suffix);
      Values expected;
      for (std::size_t k = 0; k < ap.size(); ++k) {
        for (const double ps : surface) expected.push_back(ap[k] + b[k] * ps);
      }
      EXPECT_THAT(air.read(name), Pointwise(DoubleNear(1e5 * rounding), expected));
    }
  });
}

TEST(OutputGrid, WindsAndTheirProductsAreRightAtPolesAndCubeCorners) {
  everywhere([](PrescribedAir& air, double /*rounding*/) {
    // Solid rotation of unit speed about an axis through the equator, and so over both poles. As scalars its
    // components jump by 2 across a pole.
    const Formula u = [](const Point& at) { return sin(at.latitude) * cos(at.longitude); };
    const Formula v = [](const Point& at) { return -sin(at.longitude); };
    air.cells_per_edge = 16;
    air.levels = "2";
    air.timing = "duration: 6 h\ndt: 6 h";
    air.formulas["eastward_wind"] = u;
    air.formulas["northward_wind"] = v;
    for (const std::string statistic : {"mean", "maximum"}) {
      air.run(
          "{name: out, fields: [va, ua, ua*va, va*ta, va*ua*ua], every: 6 h, grid: 6 deg, levels: [500 hPa], "
          "statistic: " +
          statistic + "}");
      // A cubic errs by at most h^4 / 24 times the fourth derivative along each axis: 4e-6 f'''' for h = pi / 32.
      // Allow f'''' up to 25 for the winds, and n^4 times that for a product of n.
      const auto expect = [&](const char* name, const Formula& exact, double tolerance) {
        EXPECT_THAT(air.read(name), Pointwise(DoubleNear(tolerance), tabulate(air.points(), exact))) << name;
      };
      expect("ua", u, 1e-4);
      expect("va", v, 1e-4);
      expect("va_ta", [&](const Point& at) { return 280 * v(at); }, 280e-4);
      expect("ua_va", [&](const Point& at) { return u(at) * v(at); }, 16e-4);
      expect("va_ua_ua", [&](const Point& at) { return u(at) * u(at) * v(at); }, 81e-4);
    }
  });
}

TEST(OutputGrid, ZonalMeanRemovesWavesAndAreasCoverThePlanet) {
  everywhere([](PrescribedAir& air, double /*rounding*/) {
    air.cells_per_edge = 16;
    air.levels = "2";
    air.formulas["surface_temperature"] = [](const Point& at) {
      return 280 + sin(at.latitude) + cos(at.latitude) * cos(at.longitude);
    };
    air.run(
        "{name: out, fields: [ts], every: 1 d, grid: zonal 60 deg}, {name: map, fields: [ts], every: 1 d, grid: 9 "
        "deg}");
    EXPECT_THAT(air.read("lat_bnds"), ElementsAre(-90, -30, -30, 30, 30, 90));
    EXPECT_THAT(air.read("ts"), Pointwise(DoubleNear(2e-4), Values{280 - sin(pi / 3), 280, 280 + sin(pi / 3)}));
    const double area = Planet{}.area();
    EXPECT_THAT(air.read("cell_area"), Pointwise(DoubleNear(1e-14 * area), Values{area / 4, area / 2, area / 4}));
    const Values cells = air.read("cell_area", "map");
    EXPECT_NEAR(std::accumulate(cells.begin(), cells.end(), 0.0) / area, 1, 1e-13);
  });
}

TEST(OutputGrid, PatchyRainIsNeverNegativeAndStatisticsAreOrdered) {
  everywhere([](PrescribedAir& air, double rounding) {
    air.formulas["precipitation_flux"] = [random = std::mt19937(3)](const Point&) mutable {  // NOLINT(cert-msc51-cpp)
      return random() % 8 == 0 ? 1e-3 : 0;
    };
    air.formulas["surface_temperature"] = [random = std::mt19937(4)](const Point&) mutable {  // NOLINT(cert-msc51-cpp)
      return 250 + static_cast<double>(random() % 50);
    };
    std::string streams;
    for (const std::string statistic : {"minimum", "mean", "maximum"}) {
      streams += "{name: " + statistic + ", fields: [pr, ts], every: 1 d, grid: 10 deg, statistic: " + statistic + "},";
    }
    air.run(streams);
    EXPECT_THAT(air.read("pr", "mean"), AllOf(Each(::testing::Ge(0)), ::testing::Contains(::testing::Gt(0))));
    const Values least = air.read("ts", "minimum");
    const Values mean = air.read("ts", "mean");
    const Values greatest = air.read("ts", "maximum");
    for (std::size_t i = 0; i < mean.size(); ++i) {
      ASSERT_LE(least[i], mean[i] * (1 + rounding));
      ASSERT_GE(greatest[i], mean[i] * (1 - rounding));
    }
  });
}

TEST(OutputGrid, ConservativeRemappingKeepsTheGlobalSumOfPatchyRain) {
  everywhere([](PrescribedAir& air, double rounding) {
    air.latitudes = 14;
    air.formulas["precipitation_flux"] = [random = std::mt19937(3)](const Point&) mutable {  // NOLINT(cert-msc51-cpp)
      return random() % 8 == 0 ? 1e-3 : 0;
    };
    const std::string rest = "fields: [pr], every: 1 d, statistic: mean}";
    air.run("{name: native, " + rest + ", {name: out, grid: 36 deg, remap: conservative, " + rest +
            ", {name: fine, grid: 5 deg, remap: conservative, " + rest +
            ", {name: zonal, grid: zonal 60 deg, remap: conservative, " + rest);
    const auto total = [&](const char* file) {
      const Values rain = air.read("pr", file);
      return std::inner_product(rain.begin(), rain.end(), air.read("cell_area", file).begin(), 0.0);
    };
    for (const char* file : {"out", "fine", "zonal"}) {
      EXPECT_NEAR(total(file) / total("native"), 1, 4 * rounding) << file;
      EXPECT_THAT(air.read("pr", file), Each(::testing::Ge(0)));
    }
    EXPECT_EQ(air.attribute("pr", "cell_methods"), "time: mean area: mean");
  });
}

TEST(OutputGrid, ConservativeCellsAverageTheAirAboveGroundAndTurnWinds) {
  everywhere([](PrescribedAir& air, double rounding) {
    air.latitudes = 18;
    air.levels = "2";
    // A plateau has the cells at the south pole, and the southernmost 10 degrees of the next.
    air.formulas["surface_air_pressure"] = [](const Point& at) { return at.latitude < -50 * pi / 180 ? 8e4 : 1e5; };
    air.formulas["air_temperature"] = [](const Point& at) { return 280 + 10 * std::floor(at.latitude * 18 / pi); };
    const Formula v = [](const Point& at) { return -sin(at.longitude); };
    air.formulas["eastward_wind"] = [](const Point& at) { return sin(at.latitude) * cos(at.longitude); };
    air.formulas["northward_wind"] = v;
    air.run(
        "{name: low, fields: [ta], every: 1 d, grid: zonal 30 deg, remap: conservative, levels: [900 hPa]},"
        "{name: out, fields: [va], every: 1 d, grid: 30 deg, remap: conservative, levels: [500 hPa]}");
    const auto band = [](double south) { return sin((south + 10) * pi / 180) - sin(south * pi / 180); };
    EXPECT_THAT(air.read("ta", "low")[0], IsNan());
    EXPECT_NEAR(air.read("ta", "low")[1], (230 * band(-50) + 240 * band(-40)) / (band(-50) + band(-40)),
                300 * rounding);

    // As a scalar, the mean of va over three columns 10 degrees apart would be 1% low. Allow half of that.
    const Values polar = part(air.read("va"), 5, 6);
    const Values exact = part(tabulate(air.points(), v), 5, 6);
    EXPECT_THAT(polar, Pointwise(DoubleNear(5e-3), exact));
  });
}

TEST(OutputFields, ProductsAreFormedBeforeAveraging) {
  everywhere([](PrescribedAir& air, double rounding) {
    air.formulas["northward_wind"] = [](const Point& at) { return 10 * cos(4 * pi * at.day); };
    air.formulas["air_temperature"] = [](const Point& at) { return 280 + 3 * cos(4 * pi * at.day); };
    air.run("{name: out, fields: [va, va * ta, ts*ta], every: 1 d, statistic: mean, levels: [500 hPa]}");
    EXPECT_THAT(air.read("va"), Each(0));
    EXPECT_THAT(air.read("va_ta"), all_near(30, rounding));
    EXPECT_THAT(air.read("ts_ta"), all_near(280 * 280, rounding));
    EXPECT_EQ(air.attribute("va_ta", "units"), "m s-1 K");
    EXPECT_EQ(air.attribute("va_ta", "standard_name"), "");
  });
}

TEST(OutputFields, MoistureHasCmipDefinitions) {
  everywhere([](PrescribedAir& air, double rounding) {
    air.levels = "{a: [1000, 0, 0], b: [0, 0.5, 1]}";
    air.formulas["humidity_mixing_ratio"] = [](const Point&) { return 0.004; };
    air.formulas["air_temperature"] = [](const Point&) { return 273.16; };
    air.formulas["global_amount"] = [](const Point&) { return 7; };
    air.run("{name: out, fields: [hus, hur, prw, global_amount], every: 1 d}");
    EXPECT_THAT(air.read("hus"), all_near(4.0 / 1004, rounding));
    EXPECT_THAT(air.read("prw"), all_near(0.004 * 100000 / 9.80665, rounding));
    // At the triple point saturation is 611.657 Pa. Molar masses are 18.015 and 28.965 g.
    const double mole_fraction = (4 / 18.015) / (4 / 18.015 + 1000 / 28.965);
    EXPECT_THAT(part(air.read("hur"), 1, 2), all_near(100 * mole_fraction * 75750 / 611.657, 1e-4));
    EXPECT_THAT(air.read("global_amount"), all_near(7, 0));
    EXPECT_EQ(air.attribute("hus", "standard_name"), "specific_humidity");
    EXPECT_EQ(air.attribute("hus", "units"), "1");
    EXPECT_EQ(air.attribute("hur", "units"), "%");
  });
}

TEST(OutputFields, SeaLevelPressureOfTheStandardAtmosphere) {
  everywhere([](PrescribedAir& air, double /*rounding*/) {
    // The standard atmosphere: 101325 Pa and 288.15 K at sea level, 6.5 K km-1, and so 79495 Pa at 2 km.
    const Formula temperature = [](const Point& at) { return 288.15 * std::pow(at.pressure / 101325, 1 / 5.25588); };
    air.formulas["surface_air_pressure"] = [](const Point&) { return 79495; };
    air.formulas["surface_geopotential"] = [](const Point&) { return 2000 * 9.80665; };
    air.formulas["air_temperature"] = temperature;
    air.formulas["geopotential_height"] = [&](const Point& at) { return (288.15 - temperature(at)) / 0.0065; };
    air.run("{name: out, fields: [psl], every: 1 d}");
    EXPECT_THAT(air.read("psl"), all_near(101325, 5e-5));  // our lapse rate is 6.508 K km-1
  });
}

TEST(OutputFields, TendenciesByShortOrFullName) {
  everywhere([](PrescribedAir& air, double /*rounding*/) {
    air.components = "[{type: prescribed}, {type: heater}]";
    air.formulas["humidity_mixing_ratio"] = [](const Point&) { return 0.25 - 21600 * PrescribedAir::moistening_rate; };
    air.run(
        "{name: out, every: 1 d, statistic: mean, fields: "
        "[heater.tendency_of_ta, heater.tendency_of_air_temperature, heater.tendency_of_hus]}");
    EXPECT_THAT(air.read("heater_tendency_of_ta"), all_near(PrescribedAir::heating_rate, 1e-5));
    EXPECT_EQ(air.read("heater_tendency_of_ta"), air.read("heater_tendency_of_air_temperature"));
    EXPECT_EQ(air.attribute("heater_tendency_of_ta", "units"), "K s-1");
    EXPECT_THAT(air.read("heater_tendency_of_hus"), all_near(PrescribedAir::moistening_rate / (1.25 * 1.25), 2e-5));
  });
}

TEST(OutputRunning, ABlowUpLeavesTheFinishedRecordsAndNothingElse) {
  everywhere([](PrescribedAir& air, double rounding) {
    air.timing = "duration: 3 d\ndt: 6 h";
    // It strikes in the very step that ends the second record.
    air.formulas["air_temperature"] = [](const Point& at) {
      return at.day > 1.9 && at.latitude > 0 ? std::nan("") : 280;
    };
    EXPECT_THAT([&] { air.run("{name: out, fields: [ta], every: 1 d, statistic: mean}"); },
                ThrowsMessage<RunError>(HasSubstr("air_temperature")));
    // A copy is what would be left if the process died now, with the file open.
    std::filesystem::copy_file(air.folder() / "out.nc", air.folder() / "copy.nc");
    air.discard_model();
    for (const char* file : {"out", "copy"}) {
      EXPECT_THAT(air.read("time", file), ElementsAre(0.5));
      EXPECT_THAT(air.read("ta", file), all_near(280, rounding));
    }
  });
}

TEST(OutputRunning, NothingIsAllocatedOrCopiedBetweenRecords) {
  everywhere([](PrescribedAir& air, double /*rounding*/) {
    air.is_steady = true;
    const std::string rest = "fields: [ua, hur, va*ta, psl], every: 1 d, grid: zonal 30 deg, levels: plev19}";
    Model& model = air.start("{name: a, statistic: mean, " + rest + ", {name: b, statistic: maximum, " + rest +
                             ", {name: c, " + rest);
    const Index before = model.device().copies(CopyFor::output);
    for (int step = 0; step < 3; ++step) model.step();
    EXPECT_EQ(model.device().copies(CopyFor::output), before);
    model.step();
    EXPECT_EQ(model.device().copies(CopyFor::output), before + 12);
    EXPECT_EQ(model.allocations_while_stepping(), 0);
    EXPECT_EQ(model.copies_while_stepping(), 0);
  });
}

TEST(OutputRunning, SameBitsForAnyThreads) {
  const auto result = [](int threads) {
    PrescribedAir air(Device::open("cpu", threads), Precision::f32);
    air.formulas["surface_air_pressure"] = [](const Point& at) { return 9e4 + 9e3 * sin(at.longitude + at.day); };
    air.formulas["northward_wind"] = [](const Point& at) { return sin(at.latitude + at.pressure + at.day); };
    air.run("{name: out, fields: [va], every: 1 d, statistic: mean, grid: zonal 10 deg, levels: [850 hPa]}");
    return air.read("va");
  };
  EXPECT_EQ(result(1), result(3));
}

TEST(OutputRunning, AFileThatCannotBeWrittenIsNamedAtTheStart) {
  PrescribedAir air(Device::open("cpu", 1), Precision::f32);
  std::filesystem::create_directory(air.folder() / "out.nc");
  EXPECT_THAT([&] { air.start("{name: out, fields: [ts], every: 1 d}"); },
              ThrowsMessage<RunError>(AllOf(HasSubstr("Cannot write"), HasSubstr("out.nc"))));
}

TEST(OutputRunning, ARecordThatTheDiskCannotHoldIsRefusedBeforeItHarmsTheFile) {
  const TemporaryFolder folder;
  detail::FileLayout layout;
  layout.dimensions = {{"lev", 1U << 30U}, {"cell", 1U << 28U}};  // an exabyte
  layout.recorded = {{"ta", {"lev", "cell"}, {}}};
  const detail::NetcdfWriter writer(folder.path() / "huge.nc", layout);
  EXPECT_THAT([&] { writer.check_room(); }, ThrowsMessage<RunError>(AllOf(HasSubstr("huge.nc"), HasSubstr("MB left"))));
}

TEST(OutputFaults, NameTheFileTheKeyAndTheFix) {
  const std::string good = "name: out, fields: [ta], every: 1 d, ";
  const std::string fields = "name: out, every: 1 d, fields: ";
  const std::vector<std::pair<std::string, std::string>> faults{
      {"name: a/b, fields: [ta], every: 1 d", "a/b"},
      {"name: '..', fields: [ta], every: 1 d", "'..'"},
      {"name: out, fields: [ta], every: 1 h", "shorter than the step of 6 h"},
      {"name: out, fields: [ta], every: 1 month 1 d", "either whole months or a fixed length"},
      {"name: out, fields: [ta]", "every"},
      {fields + "[]", "one or more names"},
      {fields + "[air_temprature]", "Did you mean 'air_temperature'?"},
      {fields + "[wapp]", "Did you mean 'wap'?"},
      {fields + "[heeter.tendency_of_ta]", "Did you mean 'heater.tendency_of_ta'?"},
      {fields + "[heater.tendency_of_zg]", "That component has heater.tendency_of_"},
      {fields + "[rlut]", "toa_outgoing_longwave_flux, which no component of this experiment writes"},
      {fields + "[ta, ta]", "would both be written as 'ta'"},
      {fields + "[ta*]", "lacks a name"},
      {fields + "[ta*ta*ta*ta]", "at most 3"},
      {fields + "[ta*phalf]", "mixes layer centres and faces"},
      {good + "statistic: average", "mean"},
      {good + "grid: 7 deg", "must divide 180 deg"},
      {good + "grid: 0.001 deg", "from 0.1 to 90 deg"},
      {good + "grid: natve", "Did you mean 'native'?"},
      {good + "remap: conservative", "no effect on the native grid"},
      {good + "grid: 30 deg, remap: conservative", "needs a grid with cells"},
      {good + "grid: 30 deg, remap: conserve", "conservative"},
      {good + "levels: plev18", "Did you mean 'plev19'?"},
      {good + "levels: [850]", "'850' is no positive pressure with a unit"},
      {good + "levels: [-5 hPa]", "no positive pressure"},
      {good + "levels: [850 hPa, 85000 Pa]", "listed twice"},
      {good + "split: 0 d", "split"},
      {good + "splt: 1 year", "Did you mean 'split'?"},
  };
  PrescribedAir air(Device::open("cpu", 1), Precision::f32);
  air.components = "[{type: prescribed}, {type: heater}]";
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { air.start("{" + fault.first + "}"); },
                ThrowsMessage<InputError>(AllOf(HasSubstr("test.yaml:1"), HasSubstr(fault.second))))
        << fault.first;
  }
  EXPECT_TRUE(std::filesystem::is_empty(air.folder()));
}

}  // namespace
}  // namespace ferrel::testing
