#pragma once

#include <utility>

#include "framework/device/lanes.hpp"

// Operators along a column, for any lanes. Index 0 is at the top, and centre k lies halfway between faces k and k + 1.
// Heights, derivatives and velocities count upward. A "profile" is anything that gives a value when called with an
// index: a `Profile` of stored values, or a lambda that applies other operators. docs/toolkit.md has examples.
namespace ferrel::spectral_element {

/// Each lane's values in the rows `first`, `first + step`, ... of a view.
template <class Lanes, class T>
class Profile {
 public:
  FERREL_FUNCTION Profile(const Lanes& at, const View<T>& view, Index first = 0, int step = 1)
      : at_(at), view_(view), first_(first), step_(step) {}

  FERREL_FUNCTION auto operator()(int k) const { return at_.load(view_, first_ + Index{k} * step_); }
  template <class V>
  FERREL_FUNCTION void set(int k, const V& value) const {
    at_.store(view_, first_ + Index{k} * step_, value);
  }

 private:
  const Lanes& at_;
  View<T> view_;
  Index first_;
  int step_;
};

/// What is known of a centred profile at the top or bottom face: its value, its derivative, or nothing.
template <class V>
struct FixedValue {
  V value;
};
template <class V>
struct FixedGradient {
  V gradient;
};
struct Extrapolated {};

/// At an inner face, the value at the centre from which the `upward` velocity comes.
template <class Centres, class V>
FERREL_FUNCTION V upwind1(const Centres& c, int face, const V& upward) {
  return select(upward > Scalar<V>(0), V(c(face)), V(c(face - 1)));
}

/// The same, of third order on evenly spaced layers (Wicker and Skamarock 2002). Where the flow leaves the first or
/// last of the `layers`, it is the mean of the face's two neighbours.
template <class Centres, class V>
FERREL_FUNCTION V upwind3(const Centres& c, int layers, int face, const V& upward) {
  using Real = Scalar<V>;
  const V above = c(face - 1);
  const V below = c(face);
  const V jump = below - above;
  const V upper_bend = face > 1 ? V(jump - (above - c(face - 2))) : V(Real(0));
  const V lower_bend = face + 1 < layers ? V((c(face + 1) - below) - jump) : V(Real(0));
  return above + (Real(0.5) * jump - Real(1.0 / 6) * select(upward > Real(0), lower_bend, upper_bend));
}

/// Interpolation, differences and integrals on two or more layers, whose thicknesses are a profile.
template <class Thickness>
class Column {
 public:
  FERREL_FUNCTION Column(int layers, const Thickness& thickness) : layers_(layers), thickness_(thickness) {}

  FERREL_FUNCTION int layers() const { return layers_; }
  FERREL_FUNCTION auto thickness(int k) const { return thickness_(k); }

  /// The distance between the centres on either side of a face; at an end, from the one centre to the face.
  FERREL_FUNCTION auto spacing(int face) const {
    if (face == 0) return half(thickness_(0));
    if (face == layers_) return half(thickness_(face - 1));
    return half(thickness_(face - 1) + thickness_(face));
  }

  template <class Faces>
  FERREL_FUNCTION auto to_centre(const Faces& f, int k) const {
    return half(f(k) + f(k + 1));
  }
  template <class Faces>
  FERREL_FUNCTION auto derivative_at_centre(const Faces& f, int k) const {
    return (f(k) - f(k + 1)) / thickness_(k);
  }

  /// Linear in height.
  template <class Centres, class Top = Extrapolated, class Bottom = Extrapolated>
  FERREL_FUNCTION auto to_face(const Centres& c, int face, const Top& top = {}, const Bottom& bottom = {}) const {
    if (face == 0) return end_value(c, 0, top);
    if (face == layers_) return end_value(c, layers_ - 1, bottom);
    return c(face) + half(thickness_(face)) * inner_derivative(c, face);
  }
  template <class Centres, class Top = Extrapolated, class Bottom = Extrapolated>
  FERREL_FUNCTION auto derivative_at_face(const Centres& c, int face, const Top& top = {},
                                          const Bottom& bottom = {}) const {
    if (face == 0) return end_derivative(c, 0, top);
    if (face == layers_) return end_derivative(c, layers_ - 1, bottom);
    return inner_derivative(c, face);
  }

  /// Over the whole column, by the midpoint rule and by the trapezoid rule.
  template <class Centres>
  FERREL_FUNCTION auto integral(const Centres& c) const {
    auto total = c(0) * thickness_(0);
    for (int k = 1; k < layers_; ++k) total = total + c(k) * thickness_(k);
    return total;
  }
  template <class Faces>
  FERREL_FUNCTION auto integral_of_faces(const Faces& f) const {
    auto total = f(0) * spacing(0);
    for (int face = 1; face <= layers_; ++face) total = total + f(face) * spacing(face);
    return total;
  }

  /// Sets the faces whose derivative is `c`, from their value at one end.
  template <class Centres, class V, class Faces>
  FERREL_FUNCTION void integrate_upward(const Centres& c, const V& at_bottom, const Faces& result) const {
    Result<Centres> value(at_bottom);
    result.set(layers_, value);
    for (int k = layers_ - 1; k >= 0; --k) {
      value = value + c(k) * thickness_(k);
      result.set(k, value);
    }
  }
  template <class Centres, class V, class Faces>
  FERREL_FUNCTION void integrate_downward(const Centres& c, const V& at_top, const Faces& result) const {
    Result<Centres> value(at_top);
    result.set(0, value);
    for (int k = 0; k < layers_; ++k) {
      value = value - c(k) * thickness_(k);
      result.set(k + 1, value);
    }
  }

 private:
  template <class Centres>
  using Result = decltype(std::declval<const Centres&>()(0) * std::declval<const Thickness&>()(0));

  template <class V>
  FERREL_FUNCTION static V half(const V& x) {
    return Scalar<V>(0.5) * x;
  }

  template <class Centres>
  FERREL_FUNCTION Result<Centres> inner_derivative(const Centres& c, int face) const {
    return (c(face - 1) - c(face)) / half(thickness_(face - 1) + thickness_(face));
  }

  /// The height of the end face above the centre of the end layer `k`.
  FERREL_FUNCTION auto to_end(int k) const { return k == 0 ? half(thickness_(k)) : -half(thickness_(k)); }

  template <class Centres, class V>
  FERREL_FUNCTION Result<Centres> end_derivative(const Centres& c, int k, const FixedValue<V>& end) const {
    return (end.value - c(k)) / to_end(k);
  }
  template <class Centres, class V>
  FERREL_FUNCTION Result<Centres> end_derivative(const Centres& /*c*/, int /*k*/, const FixedGradient<V>& end) const {
    return end.gradient;
  }
  template <class Centres>
  FERREL_FUNCTION Result<Centres> end_derivative(const Centres& c, int k, Extrapolated /*end*/) const {
    return inner_derivative(c, max(k, 1));
  }

  template <class Centres, class V>
  FERREL_FUNCTION Result<Centres> end_value(const Centres& /*c*/, int /*k*/, const FixedValue<V>& end) const {
    return end.value;
  }
  template <class Centres, class End>
  FERREL_FUNCTION Result<Centres> end_value(const Centres& c, int k, const End& end) const {
    return c(k) + to_end(k) * end_derivative(c, k, end);
  }

  int layers_;
  Thickness thickness_;
};

}  // namespace ferrel::spectral_element
