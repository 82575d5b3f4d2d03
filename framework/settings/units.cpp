#include "framework/settings/units.hpp"

#include <fmt/core.h>
#include <udunits2.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "framework/error.hpp"
#include "framework/time/duration.hpp"

namespace ferrel {
namespace {

using Unit = std::unique_ptr<ut_unit, decltype(&ut_free)>;

/// What a number without dimension stands for, which UDUNITS-2 forgets.
enum class Ratio { plain, by_mass, by_volume, angle };

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// The names in a unit: "kg m-2" gives kg and m.
std::vector<std::string> words_of(std::string_view unit) {
  std::vector<std::string> words(1);
  for (const unsigned char letter : unit) {
    if (std::isalpha(letter) != 0 || letter == '_' || letter > 127) {
      words.back() += static_cast<char>(letter);
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

class UnitSystem {
 public:
  UnitSystem() {
    ut_set_error_message_handler(ut_ignore);
    system_.reset(ut_read_xml(nullptr));
    if (!system_) throw RunError("cannot read the UDUNITS-2 database. Install it, or set UDUNITS2_XML_PATH.");
    ut_map_symbol_to_unit("deg", UT_ASCII, parse("degree").get());
  }

  std::optional<Conversion> conversion(std::string_view from_text, std::string_view to_text) const {
    const Unit from = parse(from_text);
    const Unit to = parse(to_text);
    if (!from || !to || ut_are_convertible(from.get(), to.get()) == 0) return std::nullopt;
    const Unit quotient(ut_divide(from.get(), to.get()), ut_free);
    if (!quotient || ut_is_dimensionless(quotient.get()) == 0) return std::nullopt;  // reciprocals
    if (uses_months(from_text) || uses_months(to_text)) return std::nullopt;
    if (loses_angle(from_text, to_text) || loses_angle(to_text, from_text)) return std::nullopt;
    if (ut_is_dimensionless(from.get()) != 0 && !agree(ratio_of(from_text), ratio_of(to_text))) return std::nullopt;
    return Conversion{convert(1, quotient, parse("1")), convert(0, from, to)};
  }

 private:
  Unit parse(std::string_view text) const {
    constexpr std::size_t longest_unit = 200;
    const bool readable = text.size() <= longest_unit &&
                          std::ranges::none_of(text, [](unsigned char letter) { return std::iscntrl(letter) != 0; });
    return {readable ? ut_parse(system_.get(), std::string(text).c_str(), UT_UTF8) : nullptr, ut_free};
  }

  static double convert(double value, const Unit& from, const Unit& to) {
    const std::unique_ptr<cv_converter, decltype(&cv_free)> converter(ut_get_converter(from.get(), to.get()), cv_free);
    return cv_convert_double(converter.get(), value);
  }

  bool uses_months(std::string_view text) const {
    return std::ranges::any_of(words_of(text), [&](const std::string& word) {
      const Unit unit = parse(word);
      return unit &&
             (ut_compare(unit.get(), parse("month").get()) == 0 || ut_compare(unit.get(), parse("year").get()) == 0);
    });
  }

  bool is_angle(const std::string& word) const {
    char definition[64] = {};
    if (const Unit unit = parse(word))
      ut_format(unit.get(), definition, sizeof(definition) - 1, UT_ASCII | UT_DEFINITION);
    return std::string_view(definition).ends_with("rad");
  }

  /// Whether an angle would become a mere factor: to UDUNITS-2 "deg K" is a 57th of a kelvin. Radians do no harm.
  bool loses_angle(std::string_view with, std::string_view without) const {
    const auto is_factor = [&](const std::string& word) {
      return is_angle(word) && ut_compare(parse(word).get(), parse("rad").get()) != 0;
    };
    return std::ranges::any_of(words_of(with), is_factor) &&
           std::ranges::none_of(words_of(without), [&](const std::string& word) { return is_angle(word); });
  }

  Ratio ratio_of(std::string_view text) const {
    for (const std::string& word : words_of(text)) {
      if (word.starts_with("pp")) return Ratio::by_volume;
      const Unit unit = parse(word);
      if (!unit) continue;
      if (ut_are_convertible(unit.get(), parse("kg").get()) != 0) return Ratio::by_mass;
      if (ut_are_convertible(unit.get(), parse("mol").get()) != 0) return Ratio::by_volume;
      if (is_angle(word)) return Ratio::angle;
    }
    return Ratio::plain;
  }

  static bool agree(Ratio a, Ratio b) {
    if (a == Ratio::angle || b == Ratio::angle) return a == b;
    return a == b || a == Ratio::plain || b == Ratio::plain;
  }

  std::unique_ptr<ut_system, decltype(&ut_free_system)> system_{nullptr, ut_free_system};
};

/// UDUNITS-2 takes a number within a unit for a factor: "1 500 m" is 500 m to it, "1 h 30" is 30 hours, and
/// "2 1/2 m" is 1 m. Only the 1 of "1/s" is harmless.
bool has_loose_number(std::string_view unit) {
  const auto is_numeral = [&](std::size_t i) { return i < unit.size() && unit.find_first_of("0123456789.+-", i) == i; };
  for (std::size_t i = 0; i < unit.size(); ++i) {
    const bool starts_word = i == 0 || unit[i - 1] == ' ';
    if (unit[i] == '.' && is_numeral(i + 1)) return true;  // "20 m.5" is 100 m
    if (!starts_word || !is_numeral(i)) continue;
    if (unit.substr(i, 2) != "1/" || is_numeral(unit.find_first_not_of(' ', i + 2))) return true;
  }
  return false;
}

/// Drops the error of a product of decimal numbers, so that 400 ppm is the same double as 0.0004.
double to_fifteen_digits(double value) {
  const std::string text = fmt::format("{:.15g}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

}  // namespace

std::optional<Conversion> conversion(std::string_view from, std::string_view to) {
  from = trimmed(from).empty() ? "1" : trimmed(from);
  to = trimmed(to).empty() ? "1" : trimmed(to);
  if (from == to) return Conversion{};
  static std::mutex parser_in_use;  // The library's parser is not reentrant.
  const std::scoped_lock lock(parser_in_use);
  static const UnitSystem system;
  return system.conversion(from, to);
}

bool detail::is_bare_number(std::string_view text) {
  return text.find_first_not_of("0123456789.eE+- ") == std::string_view::npos;
}

double detail::parse_quantity(std::string_view text, std::string_view unit, bool is_difference) {
  const auto refusal = [&](std::string_view reason) { return InputError(fmt::format("'{}' {}", text, reason)); };
  if (text.find(',') != std::string_view::npos) {
    throw refusal("has a comma. Write decimals with a point, and thousands with no separator.");
  }
  std::string_view rest = trimmed(text);
  if (rest.starts_with('+') && !rest.starts_with("+-")) rest.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
  if (error == std::errc::invalid_argument) throw refusal("is not a number.");
  if (error != std::errc{} || !std::isfinite(value)) throw refusal("is not a finite number of double precision.");

  const std::string_view given_unit = trimmed(rest.substr(end - rest.data()));
  if (given_unit.empty() || given_unit == unit) return value;
  const bool is_sum = has_loose_number(given_unit);
  const std::optional<Conversion> convert =
      is_sum ? std::nullopt : conversion(given_unit == "mb" ? "mbar" : given_unit, unit);
  if (!convert && unit == "s") return seconds(parse_duration(text));  // such as "24 h 37 min"
  if (is_sum) throw refusal("is not one number and a unit.");
  if (!convert) {
    const bool plain = unit.empty() || unit == "1";
    throw refusal(plain ? "must be a plain number." : fmt::format("is not in a unit that converts to {}.", unit));
  }
  value = to_fifteen_digits(is_difference ? convert->scale * value : (*convert)(value));
  if (!std::isfinite(value)) throw refusal("is not a finite number of double precision.");
  return value;
}

}  // namespace ferrel
