#pragma once

#include <optional>
#include <string_view>

namespace ferrel {

/// to = scale * from + offset
struct Conversion {
  double scale = 1;
  double offset = 0;

  double operator()(double value) const { return scale * value + offset; }
  bool is_identity() const { return scale == 1 && offset == 0; }
};

/// Units are those of UDUNITS-2, and `deg`; an empty unit is "1". Different units have no conversion if one is unknown
/// or they measure different things. That includes pairs which UDUNITS-2 would convert: a unit and its reciprocal, a
/// ratio by mass and one by volume (ppm and ppb are by volume), an angle and a ratio, a unit with degrees of angle
/// ("deg K") and one without, and its months and years of fixed length.
std::optional<Conversion> conversion(std::string_view from, std::string_view to);

namespace detail {

/// Whether a quantity is written without a unit.
bool is_bare_number(std::string_view text);

/// The value in `unit` of text such as "400 km"; a bare number is taken to be in `unit`. Throws InputError.
/// For a difference, the units' zeros play no part.
double parse_quantity(std::string_view text, std::string_view unit, bool is_difference = false);

}  // namespace detail
}  // namespace ferrel
