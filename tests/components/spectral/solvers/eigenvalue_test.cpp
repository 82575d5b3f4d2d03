#include "components/spectral/solvers/eigenvalue.hpp"

#include <gmock/gmock.h>

#include "tests/components/spectral/solvers/problems.hpp"
#include "tests/support/devices.hpp"

namespace ferrel::spectral {
namespace {

using namespace problems;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Complex = std::complex<double>;
using DevicePointer = std::shared_ptr<Device>;

/// By the secant method.
double zero_of(const std::function<double(double)>& function, double a, double b) {
  for (double at_a = function(a); std::abs(b - a) > 1e-9 * std::abs(b);) {
    const double at_b = function(b), next = b - at_b * (b - a) / (at_b - at_a);
    a = b;
    at_a = at_b;
    b = next;
  }
  return b;
}

/// Of the parabola through a function at x and on either side.
double least_near(const std::function<double(double)>& function, double x, double step) {
  const double before = function(x - step), after = function(x + step);
  return x - step * (after - before) / (2 * (after - 2 * function(x) + before));
}

double convection_onset(double wavenumber, bool no_slip) {
  const DevicePointer device = Device::open("cpu", 1);
  const auto growth = [&](double rayleigh) {
    const Equations e = convection(channel(wavenumber, 24, 0, 1), rayleigh, no_slip);
    return eigenpairs<double>(*device, e, 1.0)[1][0].value.real();
  };
  return zero_of(growth, 600, 1500);
}

TEST(Eigenvalue, ConvectionSetsInBetweenRigidWalls) {
  EXPECT_NEAR(convection_onset(3.11632, true), 1707.7618, 1e-4);
  EXPECT_NEAR(least_near([](double k) { return convection_onset(k, true); }, 3.116, 0.002), 3.11632, 1e-5);
}

TEST(Eigenvalue, ConvectionSetsInBetweenFreeSurfaces) {
  EXPECT_NEAR(convection_onset(pi / std::sqrt(2), false), 657.5114, 1e-4);
}

TEST(Eigenvalue, ConvectionSetsInAlikeWithAPressure) {
  const auto growth = [](double rayleigh) {
    Equations e(channel(3.11632, 24, 0, 1));
    const Unknown u = e.unknown("u"), w = e.unknown("w"), p = e.unknown("p"), theta = e.unknown("theta");
    e.equation(u, time_derivative(u) - laplacian(u) + derivative(p, 0));
    e.equation(w, time_derivative(w) - laplacian(w) + derivative(p, 1) - rayleigh * theta);
    e.equation(p, derivative(u, 0) + derivative(w, 1));
    e.equation(theta, time_derivative(theta) - laplacian(theta) - w);
    e.mean_equation(w, w);
    e.mean_equation(p, p);
    for (const Wall wall : {Wall::lower, Wall::upper}) {
      for (const Unknown& unknown : {u, w, theta}) e.condition(wall, unknown);
    }
    return eigenpairs<double>(*Device::open("cpu", 1), e, 1.0)[1][0].value.real();
  };
  EXPECT_NEAR(zero_of(growth, 1500, 1800), 1707.7618, 1e-4);
}

/// The wave speed in plane Poiseuille flow that is nearest to 0.25.
template <class Real>
Complex orr_sommerfeld(Device& device, double reynolds, double wavenumber) {
  Equations e(channel(wavenumber, 80, -1, 1));
  const Unknown psi = e.unknown("psi");
  const Expression vorticity = laplacian(psi);
  e.equation(psi, time_derivative(vorticity) +
                      e.profile([](double z) { return 1 - z * z; }) * derivative(vorticity, 0) +
                      2 * derivative(psi, 0) - 1 / reynolds * laplacian(vorticity));
  e.mean_equation(psi, time_derivative(psi) + psi);
  for (const Wall wall : {Wall::lower, Wall::upper}) {
    e.condition(wall, psi);
    e.condition(wall, derivative(psi, 1));
  }
  const Complex rate_per_speed(0, -wavenumber);
  return eigenpairs<Real>(device, e, 0.25 * rate_per_speed)[1][0].value / rate_per_speed;
}

TEST(Eigenvalue, PoiseuilleFlowHasOrszagsUnstableMode) {
  testing::on_every_device_and_precision([]<class Real>(const DevicePointer& device, Real) {
    const Complex speed = orr_sommerfeld<Real>(*device, 1e4, 1);
    EXPECT_LT(std::abs(speed - Complex(0.23752649, 0.00373967)), sizeof(Real) == 8 ? 1e-8 : 1e-5) << speed;
  });
}

TEST(Eigenvalue, PoiseuilleFlowBecomesUnstable) {
  const DevicePointer device = Device::open("cpu", 1);
  const auto onset = [&](double wavenumber) {
    return zero_of([&](double reynolds) { return orr_sommerfeld<double>(*device, reynolds, wavenumber).imag(); }, 5700,
                   5800);
  };
  EXPECT_NEAR(onset(1.02056), 5772.22, 0.005);
  EXPECT_NEAR(least_near(onset, 1.02, 0.001), 1.02056, 2e-5);
}

Equations diffusion_on_a_line(int size) {
  Equations e(Box({Basis::chebyshev(size, 0, pi)}));
  const Unknown u = e.unknown("u");
  e.equation(u, time_derivative(u) - laplacian(u));
  e.condition(Wall::lower, u);
  e.condition(Wall::upper, u, 7);  // which an eigenvector ignores
  return e;
}

TEST(Eigenvalue, GivesTheNearestInOrderWithTheirVectors) {
  const Equations e = diffusion_on_a_line(64);
  const DevicePointer device = Device::open("checked");
  const std::vector<Eigenpair> pairs = eigenpairs<double>(*device, e, {-19, 1}, 6)[0];
  const std::vector waves{4, 5, 3, 2, 6, 1};
  ASSERT_EQ(pairs.size(), waves.size());
  for (std::size_t i = 0; i < waves.size(); ++i) {
    EXPECT_LT(std::abs(pairs[i].value + 1.0 * waves[i] * waves[i]), 1e-11) << pairs[i].value;
    const double wavenumber = waves[i];
    const std::vector<double> sine =
        to_host(expand<double>(*device, e.box(), {[&](double z, double, double) { return std::sin(wavenumber * z); }}));
    double square = 0;
    for (const double entry : sine) square += entry * entry;
    const double greatest = std::ranges::max(sine, {}, [](double entry) { return std::abs(entry); });
    for (std::size_t n = 0; n < sine.size(); ++n) {
      EXPECT_LT(std::abs(pairs[i].coefficients[n] - sine[n] / std::copysign(std::sqrt(square), greatest)), 1e-12);
    }
  }
}

TEST(Eigenvalue, NoSpuriousModeGrowsUnderTheStreamfunctionsDiffusion) {
  // The Chebyshev tau method has two, which no implicit scheme survives.
  for (const bool no_slip : {true, false}) {
    Equations e(channel(1, 32, 0, 1));
    const Unknown psi = e.unknown("psi");
    e.equation(psi, time_derivative(laplacian(psi)) - laplacian(laplacian(psi)));
    for (const Wall wall : {Wall::lower, Wall::upper}) {
      e.condition(wall, psi);
      e.condition(wall, derivative(psi, 1, no_slip ? 1 : 2));
    }
    for (const auto& mode : eigenpairs<double>(*Device::open("cpu", 1), e, 100.0, 28)) {
      for (const Eigenpair& pair : mode) EXPECT_LT(pair.value.real(), -9);
    }
  }
}

TEST(Eigenvalue, RefusesWhatHasNoAnswer) {
  const DevicePointer device = Device::open("cpu", 1);
  const auto refuses = [](const std::string& text) { return ThrowsMessage<InputError>(HasSubstr(text)); };
  EXPECT_THAT([&] { eigenpairs<double>(*device, diffusion_on_a_line(32), -4.0); }, refuses("move it a little"));
  EXPECT_THAT([&] { eigenpairs<double>(*device, diffusion_on_a_line(8), 0.0, 7); }, refuses("1 to 6 eigenvalues"));
  EXPECT_THAT([&] { eigenpairs<double>(*device, diffusion_on_a_line(8), std::nan("")); }, refuses("finite number"));
  Equations steady(Box({Basis::chebyshev(8)}));
  const Unknown u = steady.unknown("u");
  steady.equation(u, u);
  EXPECT_THAT([&] { eigenpairs<double>(*device, steady, 0.0); }, refuses("time_derivative"));
}

}  // namespace
}  // namespace ferrel::spectral
