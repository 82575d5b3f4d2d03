#pragma once

// Lanes side by side on the host: SIMD registers for `cpu`, a plain array for the teams of `checked`.

#include <array>
#include <utility>
#include <xsimd/xsimd.hpp>

#include "framework/device/scalar.hpp"

#define FERREL_INLINE_LAMBDA __attribute__((always_inline))

namespace ferrel {
namespace detail {

template <class T, bool Simd>
struct PackPart {
  using Value = T;
  using Mask = bool;
  static constexpr int width = 1;
};
template <class T>
struct PackPart<T, true> {
  using Value = xsimd::batch<T>;
  using Mask = xsimd::batch_bool<T>;
  static constexpr int width = Value::size;
};

/// A plain array's loops stay out of line, which keeps `checked` quick to compile.
template <class Result, class Function, class... Arguments>
[[gnu::noinline]] Result map_plain(Function function, const Arguments&... arguments) {
  Result result;
  for (int i = 0; i < Result::parts; ++i) result.part[i] = function(arguments.part[i]...);
  return result;
}

template <class Result, class Function, class... Arguments>
FERREL_FUNCTION Result map_parts(Function function, const Arguments&... arguments) {
  if constexpr (Result::simd) {
    Result result;
    FERREL_UNROLL
    for (int i = 0; i < Result::parts; ++i) result.part[i] = function(arguments.part[i]...);
    return result;
  } else {
    return map_plain<Result>(function, arguments...);
  }
}

// The vector forms of scalar.hpp, so that one name serves a part of either kind.
namespace part {
using detail::exponent_of;
using ferrel::max;
using ferrel::min;
using ferrel::power_of_two;
using ferrel::select;
template <class T>
FERREL_FUNCTION xsimd::batch<T> power_of_two(const xsimd::batch<T>& n) {
  using Bits = xsimd::batch<std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>>;
  constexpr int mantissa = std::numeric_limits<T>::digits - 1;
  constexpr T shifter = T(std::int64_t{1} << mantissa) + (std::numeric_limits<T>::max_exponent - 1);
  return xsimd::bitwise_cast<xsimd::batch<T>>(xsimd::bitwise_cast<Bits>(n + shifter) << mantissa);
}
template <class T>
FERREL_FUNCTION xsimd::batch<T> exponent_of(const xsimd::batch<T>& x) {
  using Bits = xsimd::batch<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;
  constexpr int mantissa = std::numeric_limits<T>::digits - 1;
  constexpr T shifter = T(std::int64_t{1} << mantissa);
  const auto biased = xsimd::bitwise_cast<xsimd::batch<T>>(xsimd::bitwise_cast<Bits>(x) >> mantissa);
  return (biased | xsimd::batch<T>(shifter)) - (shifter + (std::numeric_limits<T>::max_exponent - 1));
}
}  // namespace part

}  // namespace detail

#define FERREL_LANEWISE(Result, expression, ...)                                  \
  detail::map_parts<Result>(                                                      \
      [](const auto& x, [[maybe_unused]] const auto&... y) FERREL_INLINE_LAMBDA { \
        using namespace detail::part;                                             \
        return expression;                                                        \
      },                                                                          \
      __VA_ARGS__)

/// The result of comparing packs of `T`.
template <class T, int N, bool Simd>
struct PackMask {
  static constexpr bool simd = Simd;
  static constexpr int parts = N / detail::PackPart<T, Simd>::width;
  mutable typename detail::PackPart<T, Simd>::Mask part[parts];  // mutable: see Pack

  FERREL_FUNCTION friend PackMask operator&&(const PackMask& a, const PackMask& b) {
    return FERREL_LANEWISE(PackMask, (x && ... && y), a, b);
  }
  FERREL_FUNCTION friend PackMask operator||(const PackMask& a, const PackMask& b) {
    return FERREL_LANEWISE(PackMask, (x || ... || y), a, b);
  }
  FERREL_FUNCTION friend PackMask operator!(const PackMask& a) { return FERREL_LANEWISE(PackMask, !x, a); }
  FERREL_FUNCTION friend bool any(const PackMask& a) {
    auto merged = a.part[0];
    for (int i = 1; i < parts; ++i) merged = merged || a.part[i];
    return any(merged);
  }
  FERREL_FUNCTION friend bool all(const PackMask& a) { return !any(!a); }
};

/// `N` lanes of `T`. It mixes with `T` and `int` but not with a wider scalar: a `double` literal in a `float` kernel is
/// a compile error here, where on a GPU it would silently promote the arithmetic.
template <class T, int N = lane_count, bool Simd = true>
struct Pack {
  using Part = typename detail::PackPart<T, Simd>::Value;
  using Mask = PackMask<T, N, Simd>;
  static constexpr bool simd = Simd;
  static constexpr int width = detail::PackPart<T, Simd>::width;
  static constexpr int parts = N / width;
  // Mutable for speed alone: GCC 12 keeps a read-only aggregate, such as any `const` local pack, out of registers.
  mutable Part part[parts];

  Pack() = default;
  template <class S>
    requires std::same_as<S, T> || std::same_as<S, int>
  FERREL_FUNCTION Pack(S value) {
    for (int i = 0; i < parts; ++i) part[i] = Part(static_cast<T>(value));
  }

  FERREL_FUNCTION static Pack load(const T* source) {
    Pack result;
    if constexpr (Simd) {
      FERREL_UNROLL
      for (int i = 0; i < parts; ++i) result.part[i] = Part::load_unaligned(source + i * width);
    } else {
      std::memcpy(result.part, source, sizeof(result.part));
    }
    return result;
  }
  FERREL_FUNCTION void store(T* target) const {
    if constexpr (Simd) {
      FERREL_UNROLL
      for (int i = 0; i < parts; ++i) part[i].store_unaligned(target + i * width);
    } else {
      std::memcpy(target, part, sizeof(part));
    }
  }
  FERREL_FUNCTION std::array<T, N> lanes() const {
    std::array<T, N> result;
    store(result.data());
    return result;
  }
  /// The pack whose lane `i` is `function(i)`.
  template <class Function>
  FERREL_FUNCTION static Pack generate(Function function) {
    std::array<T, N> values;
    for (int i = 0; i < N; ++i) values[i] = function(i);
    return load(values.data());
  }

#define FERREL_ARITHMETIC(op)                                             \
  FERREL_FUNCTION friend Pack operator op(const Pack& a, const Pack& b) { \
    return FERREL_LANEWISE(Pack, (x op... op y), a, b);                   \
  }                                                                       \
  FERREL_FUNCTION Pack& operator op##=(const Pack & b) { return *this = *this op b; }
#define FERREL_COMPARISON(op)                                             \
  FERREL_FUNCTION friend Mask operator op(const Pack& a, const Pack& b) { \
    return FERREL_LANEWISE(Mask, ((x op y), ...), a, b);                  \
  }
#define FERREL_UNARY(name) \
  FERREL_FUNCTION friend Pack name(const Pack& a) { return FERREL_LANEWISE(Pack, name(x), a); }
#define FERREL_BINARY(name) \
  FERREL_FUNCTION friend Pack name(const Pack& a, const Pack& b) { return FERREL_LANEWISE(Pack, name(x, y...), a, b); }
// Long polynomials: one copy of each in the program, rather than one at every use.
#ifdef FERREL_REPRODUCIBLE
#define FERREL_LIBRARY(name) \
  [[gnu::noinline, gnu::flatten]] friend Pack name(const Pack& a) { return detail::elementary::name(a); }
#else
#define FERREL_LIBRARY(name) \
  [[gnu::noinline, gnu::flatten]] friend Pack name(const Pack& a) { return FERREL_LANEWISE(Pack, name(x), a); }
#endif

  // clang-format off
  FERREL_ARITHMETIC(+) FERREL_ARITHMETIC(-) FERREL_ARITHMETIC(*) FERREL_ARITHMETIC(/)
  FERREL_COMPARISON(<) FERREL_COMPARISON(<=) FERREL_COMPARISON(>) FERREL_COMPARISON(>=)
  FERREL_COMPARISON(==) FERREL_COMPARISON(!=)
  FERREL_UNARY(abs) FERREL_UNARY(sqrt) FERREL_UNARY(floor) FERREL_UNARY(round) FERREL_UNARY(power_of_two)
  FERREL_BINARY(min) FERREL_BINARY(max)
  FERREL_LIBRARY(exp) FERREL_LIBRARY(expm1) FERREL_LIBRARY(log) FERREL_LIBRARY(log1p)
  FERREL_LIBRARY(sin) FERREL_LIBRARY(cos) FERREL_LIBRARY(acos) FERREL_LIBRARY(tanh)

  FERREL_FUNCTION friend Pack operator-(const Pack& a) { return FERREL_LANEWISE(Pack, -x, a); }
  // clang-format on
  FERREL_FUNCTION friend Pack exponent_of(const Pack& a) {
    return FERREL_LANEWISE(Pack, detail::part::exponent_of(x), a);
  }

  /// For a positive base.
  FERREL_FUNCTION friend Pack pow(const Pack& base, const Pack& exponent) { return exp(exponent * log(base)); }
  FERREL_FUNCTION friend Pack fma(const Pack& a, const Pack& b, const Pack& c) {
    return FERREL_LANEWISE(Pack, fma(x, y...), a, b, c);
  }
};

template <class T, int N, bool Simd>
FERREL_FUNCTION Pack<T, N, Simd> select(const PackMask<T, N, Simd>& condition,
                                        const std::type_identity_t<Pack<T, N, Simd>>& if_true,
                                        const std::type_identity_t<Pack<T, N, Simd>>& if_false) {
  using Result = Pack<T, N, Simd>;
  return FERREL_LANEWISE(Result, select(x, y...), condition, if_true, if_false);
}

#undef FERREL_ARITHMETIC
#undef FERREL_COMPARISON
#undef FERREL_UNARY
#undef FERREL_BINARY
#undef FERREL_LIBRARY
#undef FERREL_LANEWISE

template <class T, int N, bool Simd>
struct detail::LaneTraits<Pack<T, N, Simd>> {
  using Scalar = T;
};

template <class To, class From, int N, bool Simd>
FERREL_FUNCTION Pack<To, N, Simd> to(const Pack<From, N, Simd>& x) {
  if constexpr (std::is_same_v<To, From>) {
    return x;
  } else {
    const auto lanes = x.lanes();
    return Pack<To, N, Simd>::generate([&](int i) FERREL_INLINE_LAMBDA { return static_cast<To>(lanes[i]); });
  }
}

namespace detail {

/// Part `P` of a shuffle: one instruction's worth if its lanes come from at most two parts.
template <class Pattern, int Active, int P, class T, int N, int... I>
FERREL_FUNCTION xsimd::batch<T> shuffle_part(const Pack<T, N>& x, std::integer_sequence<int, I...> /*lanes*/) {
  constexpr int width = sizeof...(I);
  constexpr std::array<int, width> source{
      (P * width + I < Active ? Pattern{}(P * width + I) : Pattern{}(Active - 1))...};
  constexpr int low = std::min({source[I]...}) / width;
  constexpr int high = std::max({source[I]...}) / width;
  if constexpr (((source[I] / width == low || source[I] / width == high) && ...)) {
    return __builtin_shufflevector(x.part[low].data, x.part[high].data,
                                   (source[I] % width + (source[I] / width == low ? 0 : width))...);
  } else {
    const auto lanes = x.lanes();
    const T picked[] = {lanes[source[I]]...};
    return xsimd::batch<T>::load_unaligned(picked);
  }
}

template <class Pattern, int Active, class T, int N, int... P>
FERREL_FUNCTION Pack<T, N> shuffle_parts(const Pack<T, N>& x, std::integer_sequence<int, P...> /*parts*/) {
  Pack<T, N> result;
  ((result.part[P] = shuffle_part<Pattern, Active, P>(x, std::make_integer_sequence<int, Pack<T, N>::width>{})), ...);
  return result;
}

/// Lane `i` of the result is lane `Pattern{}(i)` of `x`. Lanes from `Active` on repeat the last active one.
template <class Pattern, int Active, class T, int N, bool Simd>
FERREL_FUNCTION Pack<T, N, Simd> shuffle(const Pack<T, N, Simd>& x) {
  if constexpr (Simd) {
    return shuffle_parts<Pattern, Active>(x, std::make_integer_sequence<int, Pack<T, N>::parts>{});
  } else {
    return Pack<T, N, Simd>::generate([&](int i) { return x.part[Pattern{}(i)]; });
  }
}

}  // namespace detail
}  // namespace ferrel
