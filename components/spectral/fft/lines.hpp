#pragma once

#include <initializer_list>

#include "framework/device/view.hpp"

namespace ferrel::spectral::detail {

/// What a line of n values becomes. Forward transforms carry the factor 1/n, so coefficients are amplitudes.
enum class Series {
  /// Real f_j = sum of c_k exp(2 pi i j k / n), with c_-k = conj(c_k). It holds k = 0 ... modes - 1 <= n / 2. The
  /// imaginary parts of the mean and Nyquist modes are written as zero and never used.
  real_fourier,
  /// Complex f_j, likewise. It holds k = 0 ... (modes - 1) / 2, and then k = -(modes / 2) ... -1.
  complex_fourier,
  /// Real f_j = sum of c_k T_k(x_j), x_j = -cos(pi (j + 1/2) / n). It holds the real c_k, k = 0 ... modes - 1 < n.
  chebyshev,
};

/// One transform. Modes that are not held are dropped going forward, and are zero going backward.
struct LineShape {
  Series series = Series::real_fourier;
  Index points = 1;
  Index modes = 1;
};

/// Whether a positive length has no prime factor above 5.
constexpr bool suits_fft(Index points) {
  for (const int factor : {2, 3, 5}) {
    while (points % factor == 0) points /= factor;
  }
  return points == 1;
}

/// `sets` times `groups` times `lines` lines.
struct Batch {
  Index lines = 1;
  Index groups = 1;
  Index sets = 1;

  FERREL_FUNCTION Index size() const { return lines * groups * sets; }
};

/// Where a batch lies, in reals. It is fastest if `along` or `line` is 1.
struct Strides {
  Index along = 1;      ///< From one point or mode to the next.
  Index line = 0;       ///< From one line to the next in a group.
  Index group = 0;      ///< From one group to the next in a set.
  Index set = 0;        ///< From one set to the next.
  Index imaginary = 0;  ///< From a complex number's real part to its imaginary part.
  Index first = 0;      ///< Where the first line begins.
};

}  // namespace ferrel::spectral::detail
