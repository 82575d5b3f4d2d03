#include "io/data/cf_units.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <regex>

namespace ferrel::detail {
namespace {

bool is_capital(unsigned char letter) { return std::isupper(letter) != 0; }
bool is_small(unsigned char letter) { return std::islower(letter) != 0; }

/// Of a unit that is all in capitals.
std::string in_mixed_case(const std::string& unit) {
  static const std::map<std::string, std::string> symbols{
      {"M", "m"},   {"S", "s"},     {"G", "g"},     {"KG", "kg"},     {"KM", "km"},   {"CM", "cm"},     {"MM", "mm"},
      {"PA", "Pa"}, {"HPA", "hPa"}, {"PPM", "ppm"}, {"PPMV", "ppmv"}, {"PPB", "ppb"}, {"PPBV", "ppbv"}, {"MOL", "mol"}};
  std::string mixed;
  for (auto place = unit.begin(); place != unit.end();) {
    const auto end = is_capital(*place) ? std::find_if_not(place, unit.end(), is_capital) : place + 1;
    const std::string word(place, end);
    mixed += symbols.contains(word) ? symbols.at(word) : word;
    place = end;
  }
  return mixed;
}

/// In "deg K/day" UDUNITS-2 takes the degree for an angle, and in "deg C" the C for a coulomb too.
std::string with_degrees_joined(std::string unit) {
  const auto degrees = [](const std::string& scale) {
    return std::regex("(\\bdeg(rees?)?|\u00b0)[ _]{0,4}(" + scale + ")(?![a-z])", std::regex::icase);
  };
  static const std::array scales{std::pair{degrees("k|kelvin"), "K"},
                                 std::pair{degrees("c|celsius|centigrade"), "degC"},
                                 std::pair{degrees("f|fahrenheit"), "degF"}};
  for (const auto& [pattern, symbol] : scales) unit = std::regex_replace(unit, pattern, symbol);
  return unit;
}

}  // namespace

std::string standard_spelling(const std::string& unit) {
  static const std::map<std::string, std::string> spellings{
      {"(0-1)", "1"}, {"0-1", "1"},      {"fraction", "1"}, {"dimensionless", "1"}, {"unitless", "1"}, {"mb", "hPa"},
      {"hpa", "hPa"}, {"microns", "um"}, {"gpm", "m"}};
  std::string bare = lower_case(unit);
  std::erase_if(bare, [](char letter) { return letter == ' ' || letter == '_'; });
  if (spellings.contains(bare)) return spellings.at(bare);
  return with_degrees_joined(std::ranges::any_of(unit, is_small) ? unit : in_mixed_case(unit));
}

double molar_mass_of(std::string_view formula) {
  static const std::map<std::string_view, double> grams{
      {"o3", 47.998},      {"co2", 44.009},    {"ch4", 16.043},    {"n2o", 44.013},   {"co", 28.010},
      {"o2", 31.998},      {"n2", 28.014},     {"ccl4", 153.82},   {"cfc11", 137.37}, {"cfc12", 120.91},
      {"cfc22", 86.47},    {"hfc143a", 84.04}, {"hfc125", 120.02}, {"hfc23", 70.01},  {"hfc32", 52.02},
      {"hfc134a", 102.03}, {"cf4", 88.004},    {"no2", 46.005}};
  return grams.at(formula) / 1000;
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

}  // namespace ferrel::detail
