#include "components/spectral/solvers/initial_value.hpp"

#include <gmock/gmock.h>

#include "components/spectral/solvers/linear_system.hpp"
#include "framework/component/declarations.hpp"
#include "tests/components/spectral/solvers/problems.hpp"
#include "tests/support/devices.hpp"

namespace ferrel::spectral {
namespace {

using ferrel::detail::Faults;

using namespace problems;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using DevicePointer = std::shared_ptr<Device>;

const std::vector<std::pair<Scheme, int>> orders{{Scheme::rk111, 1}, {Scheme::rk222, 2}, {Scheme::rk443, 3},
                                                 {Scheme::cnab2, 2}, {Scheme::sbdf2, 2}, {Scheme::sbdf3, 3},
                                                 {Scheme::sbdf4, 4}};

/// F = u or F = 0, on the device alone, with a crossing rate that is a given function of time.
template <class Real>
struct Growth : ExplicitTerms<Real> {
  void evaluate(const Stage& stage, const Field<const Real>& state, const Field<Real>& terms) override {
    grows ? copy(state, terms) : fill(terms, 0);
    if (stage.needs_crossing_rate) measured.push_back(stage.time);
  }
  double crossing_rate() override { return rate(measured.back()); }

  bool grows = false;
  std::function<double(double)> rate = [](double time) { return 10 + 40 * time; };
  std::vector<double> measured;
};

Equations heat(const Box& box) {
  Equations e(box);
  const Unknown u = e.unknown("u");
  e.equation(u, time_derivative(u) - laplacian(u));
  e.condition(Wall::lower, u, 1);
  e.condition(Wall::upper, u);
  return e;
}

/// At time 1, for du/dt - lap u / 10 = u^2 + forcing. The steps vary by `wobble` from one to the next.
double error_in_time(Scheme scheme, int steps, double wobble) {
  Equations e(Box({Basis::real_fourier(6).dealiased(), Basis::chebyshev(16, 0, pi).dealiased()}));
  const Unknown u = e.unknown("u");
  e.equation(u, time_derivative(u) - 0.1 * laplacian(u));
  e.condition(Wall::lower, u);
  e.condition(Wall::upper, u);
  const auto exact = [](double time, double x, double z) { return std::cos(x - 2 * time) * std::sin(z); };
  const auto at_time = [&](double time) {
    return Function([=](double x, double z, double) { return exact(time, x, z); });
  };
  const DevicePointer device = Device::open("cpu", 1);
  Pointwise<double> terms(*device, e, [&](const Point& at) {
    const double wanted = exact(at.time, at.x, at.z);
    return std::vector{at.u[0] * at.u[0] - wanted * wanted + 0.2 * wanted +
                       2 * std::sin(at.x - 2 * at.time) * std::sin(at.z)};
  });
  InitialValueSolver<double> solver(e, scheme);
  solver.initialize(*device);
  copy(expand<double>(*device, e.box(), {at_time(0)}), solver.state());
  for (int step = 0; step < steps; ++step) solver.step((1 + wobble * std::sin(2 * pi * step / 5)) / steps, terms);
  EXPECT_NEAR(solver.time(), 1, 1e-14);
  return distance(solver.state(), expand<double>(*device, e.box(), {at_time(1)}));
}

TEST(InitialValue, EachSchemeHasItsOrderWithFixedAndWithVaryingSteps) {
  for (const auto& [scheme, order] : orders) {
    for (const double wobble : {0.0, 0.3}) {
      EXPECT_NEAR(std::log2(error_in_time(scheme, 80, wobble) / error_in_time(scheme, 160, wobble)), order, 0.1)
          << static_cast<int>(scheme) << " with a wobble of " << wobble;
    }
  }
}

TEST(InitialValue, ConvectionGrowsAtItsRateBesideADecayingMeanFlow) {
  // Between free surfaces, with q^2 = k^2 + pi^2, the rate is sqrt(Ra) k / q - q^2.
  const double k = 2, q = std::hypot(k, pi), rayleigh = 1000, rate = std::sqrt(rayleigh) * k / q - q * q;
  const Equations e = convection(channel(k, 24, 0, 1), rayleigh, false);
  testing::on_every_device_and_precision([&]<class Real>(const DevicePointer& device, Real) {
    const auto exact = [&](double time) {
      const double size = std::exp(rate * time);
      return expand<Real>(
          *device, e.box(),
          {[&](double x, double z, double) {
             return size * std::sin(k * x) * std::sin(pi * z) + std::exp(-pi * pi * time) * std::cos(pi * z);
           },
           [&](double x, double z, double) { return size * k / (rate + q * q) * std::cos(k * x) * std::sin(pi * z); }});
    };
    InitialValueSolver<Real> solver(e, Scheme::sbdf4);
    solver.initialize(*device);
    copy(exact(0), solver.state());
    Growth<Real> none;
    for (int step = 0; step < 50; ++step) solver.step(1e-3, none);
    EXPECT_LT(distance(solver.state(), exact(0.05)), sizeof(Real) == 8 ? 1e-8 : 1e-6);
  });
}

TEST(InitialValue, AStateThatMissesItsConditionsMeetsThemAfterOneStep) {
  testing::on_every_device_and_precision([]<class Real>(const DevicePointer& device, Real) {
    for (const auto& [scheme, order] : orders) {
      InitialValueSolver<Real> solver(heat(Box({Basis::chebyshev(16)})), scheme);
      solver.initialize(*device);
      Growth<Real> none;
      solver.step(0.01, none);
      EXPECT_NEAR(value_at(solver.state(), 16, 0, -1), 1, 10 * std::numeric_limits<Real>::epsilon());
      EXPECT_NEAR(value_at(solver.state(), 16, 0, 1), 0, 10 * std::numeric_limits<Real>::epsilon());
    }
  });
}

TEST(InitialValue, StepsSchroedingersEquationOnAPeriodicBox) {
  Equations e(Box({Basis::complex_fourier(6), Basis::complex_fourier(6)}));
  const Unknown wave = e.unknown("wave");
  e.equation(wave, time_derivative(wave) - std::complex(0.0, 1.0) * laplacian(wave));
  testing::on_every_device_and_precision([&]<class Real>(const DevicePointer& device, Real) {
    const auto exact = [&](double time) {
      return expand<Real>(
          *device, e.box(),
          {[&](double x, double y, double) { return std::exp(time) * std::cos(2 * y - x - 5 * time); },
           [&](double x, double y, double) { return std::exp(time) * std::sin(2 * y - x - 5 * time); }});
    };
    InitialValueSolver<Real> solver(e, Scheme::rk443);
    solver.initialize(*device);
    copy(exact(0), solver.state());
    Growth<Real> terms;
    terms.grows = true;
    for (int step = 0; step < 50; ++step) solver.step(2e-3, terms);
    EXPECT_LT(distance(solver.state(), exact(0.1)), sizeof(Real) == 8 ? 1e-7 : 2e-6);
  });
}

TEST(InitialValue, StepsKeepToTheCourantNumberAndEndOnTime) {
  InitialValueSolver<double> solver(heat(Box({Basis::chebyshev(8)})), Scheme::rk222);
  solver.initialize(*Device::open("cpu", 1));
  Growth<double> terms;
  terms.rate = [](double time) { return time < 1 ? 100 * time : 10; };
  for (int call = 0; call < 4; ++call) solver.advance(0.5, {.courant = 0.4, .longest = 0.02}, terms);
  EXPECT_EQ(solver.time(), 2);
  ASSERT_EQ(solver.steps(), static_cast<Index>(terms.measured.size()));
  terms.measured.push_back(2);
  for (Index step = 0; step < solver.steps(); ++step) {
    EXPECT_LE(terms.measured[step + 1] - terms.measured[step],
              std::min(0.02, 0.4 / terms.rate(terms.measured[step])) + 1e-12);
  }
  EXPECT_LT(solver.steps(), 1.15 * (10 + 120 + 50));  // the integral of 1 / (the longest step allowed)
  EXPECT_NEAR(solver.last_step(), 0.02, 1e-12);

  terms.measured.clear();
  solver.advance(0.4, {.longest = 0.02, .every = 5}, terms);
  EXPECT_EQ(terms.measured.size(), 4);
}

/// A solver as a component holds it.
template <class Real>
struct DeclaredSolver {
  DeclaredSolver(Device& device, const Equations& equations, Scheme scheme) : solver(equations, scheme) {
    solver.declare(declaration);
    for (const ferrel::detail::FieldDeclaration& declared : declaration.fields()) {
      declared.field.allocate(device);
      fill(declared.field, 0);
    }
    solver.initialize(device);
  }
  Faults faults;
  ferrel::detail::Surroundings surroundings;
  ferrel::detail::Declaration declaration{"flow", "flow", Setting{}, faults, surroundings};
  InitialValueSolver<Real> solver;
};

TEST(InitialValue, GoesOnExactlyFromItsDeclaredStateWithoutAllocatingOrCopying) {
  const Equations e = convection(channel(3, 12, 0, 1), 2000, true);
  testing::on_every_device_and_precision([&]<class Real>(const DevicePointer& device, Real) {
    const Function blob = [](double x, double z, double) {
      return std::pow(std::sin(pi * z), 2) * std::exp(std::sin(3 * x));
    };
    Growth<Real> terms;
    terms.grows = true;
    for (const Scheme scheme : {Scheme::rk222, Scheme::cnab2, Scheme::sbdf4}) {
      for (const double pause : {0.01, 0.15}) {  // while a multistep scheme starts, and after
        DeclaredSolver<Real> first(*device, e, scheme), second(*device, e, scheme);
        copy(expand<Real>(*device, e.box(), {blob, blob}), first.solver.state());
        const Index allocations = device->memory().statistics().allocations, copies = device->copies(CopyFor::field);
        first.solver.advance(pause, {.every = 3}, terms);
        for (std::size_t i = 0; i < first.declaration.fields().size(); ++i) {
          copy(first.declaration.fields()[i].field, second.declaration.fields()[i].field);
        }
        for (DeclaredSolver<Real>* each : {&first, &second}) each->solver.advance(0.15, {.every = 3}, terms);
        EXPECT_EQ(device->memory().statistics().allocations, allocations);
        EXPECT_EQ(device->copies(CopyFor::field), copies);
        EXPECT_EQ(second.solver.steps(), first.solver.steps());
        EXPECT_EQ(to_host(second.solver.state()), to_host(first.solver.state()));
      }
    }
  });
}

TEST(InitialValue, AMultistepSchemeThatTakesOverAtARestartBuildsItsOwnHistory) {
  Equations e(Box({Basis::chebyshev(1)}));
  const Unknown u = e.unknown("u");
  e.equation(u, time_derivative(u) + 2 * u);
  const DevicePointer device = Device::open("cpu", 1);
  DeclaredSolver<double> first(*device, e, Scheme::rk443), second(*device, e, Scheme::sbdf3);
  Growth<double> terms;
  terms.grows = true;
  fill(first.solver.state(), 1);
  for (int step = 0; step < 10; ++step) first.solver.step(0.005, terms);
  copy(first.solver.state(), second.solver.state());
  copy(first.declaration.fields().back().field, second.declaration.fields().back().field);
  for (int step = 0; step < 10; ++step) second.solver.step(0.005, terms);
  EXPECT_NEAR(second.solver.time(), 0.1, 1e-15);
  EXPECT_NEAR(to_host(second.solver.state())[0], std::exp(-0.1), 1e-7);
}

TEST(InitialValue, GivesTheSameBitsOnAnyThreads) {
  const Equations e = convection(Box({Basis::real_fourier(96), Basis::chebyshev(12, 0, 1)}), 2000, true);
  const auto run = [&](int threads) {
    const DevicePointer device = Device::open("cpu", threads);
    const Function blob = [](double x, double z, double) { return z * (1 - z) / (1.1 + std::sin(x + z)); };
    InitialValueSolver<float> solver(e, Scheme::rk443);
    solver.initialize(*device);
    copy(expand<float>(*device, e.box(), {blob, blob}), solver.state());
    Growth<float> none;
    solver.step(0.01, none);
    return to_host(solver.state());
  };
  EXPECT_EQ(run(1), run(3));
}

TEST(InitialValue, ParityAndOneWayCouplingKeepTheBandsNarrowAndReal) {
  Equations e(Box({Basis::real_fourier(8), Basis::chebyshev(64)}));
  const Unknown psi = e.unknown("psi"), b = e.unknown("b");
  e.equation(psi, time_derivative(laplacian(psi)) - laplacian(laplacian(psi)) - derivative(b, 0));
  e.equation(b, time_derivative(b) - laplacian(b));
  for (const Wall wall : {Wall::lower, Wall::upper}) {
    e.condition(wall, psi);
    e.condition(wall, derivative(psi, 1));
    e.condition(wall, b, wall == Wall::lower ? 1 : 0);
  }
  const detail::Ordering ordering{detail::Discretization(e)};
  EXPECT_FALSE(ordering.is_complex);
  EXPECT_EQ(ordering.levels.size(), 2);
  std::vector<int> diagonals;  // an equation of order m has 3 m / 2 + 1 of them for each parity
  for (const detail::Ordering::Block& block : ordering.blocks) diagonals.push_back(block.lower + 1 + block.upper);
  EXPECT_EQ(diagonals, (std::vector{4, 4, 7, 7}));
}

TEST(InitialValue, RefusesMisuse) {
  const auto refuses = [](const std::string& text) { return ThrowsMessage<InputError>(HasSubstr(text)); };
  const auto fails = [](const std::string& text) { return ThrowsMessage<RunError>(HasSubstr(text)); };
  const DevicePointer device = Device::open("cpu", 1);
  Growth<double> terms;
  InitialValueSolver<double> solver(heat(Box({Basis::chebyshev(8)})), Scheme::rk222);
  EXPECT_THAT([&] { solver.step(1, terms); }, fails("before initialize"));
  solver.initialize(*device);
  EXPECT_THAT([&] { solver.step(0, terms); }, refuses("step must be positive"));
  EXPECT_THAT([&] { solver.advance(-1, {}, terms); }, refuses("duration must be positive"));
  EXPECT_THAT([&] { solver.advance(1, {.every = 0}, terms); }, refuses("every must be positive"));
  terms.rate = [](double) { return std::nan(""); };
  EXPECT_THAT([&] { solver.advance(1, {}, terms); }, fails("crossing rate is nan"));
  terms.rate = [](double) { return 1e30; };
  EXPECT_THAT([&] { solver.advance(1, {}, terms); }, fails("blown up"));

  Equations e(Box({Basis::real_fourier(4), Basis::complex_fourier(4)}));
  const Unknown psi = e.unknown("psi");
  e.equation(psi, time_derivative(laplacian(psi)));
  EXPECT_THAT([&] { InitialValueSolver<double>(e, Scheme::rk111).initialize(*device); },
              refuses("singular in the mode of 0"));
  Equations steady(e.box());
  const Unknown u = steady.unknown("u");
  steady.equation(u, u);
  EXPECT_THAT([&] { InitialValueSolver<double>(steady, Scheme::rk111); }, refuses("nothing to step"));
}

TEST(InitialValue, AStepWhoseTermsThrowLeavesNoTrace) {
  struct Faltering : Growth<double> {
    void evaluate(const Stage& stage, const Field<const double>& state, const Field<double>& terms) override {
      if (calls_left-- == 0) throw RunError("No terms.");
      Growth::evaluate(stage, state, terms);
    }
    int calls_left = -1;
  };
  const DevicePointer device = Device::open("cpu", 1);
  for (const Scheme scheme : {Scheme::rk222, Scheme::sbdf4}) {
    for (const bool is_controlled : {false, true}) {
      const auto run = [&](bool falters) {
        InitialValueSolver<double> solver(heat(Box({Basis::chebyshev(16)})), scheme);
        solver.initialize(*device);
        Faltering terms;
        terms.grows = true;
        terms.rate = [](double time) { return time == 0 ? 50 : 1; };  // the limit rises as fast as it may
        const auto go = [&](double time) {
          is_controlled ? solver.advance(10 * time, {}, terms) : solver.step(time, terms);
        };
        solver.advance(0.005, {}, terms);
        if (falters) {
          terms.calls_left = 1;
          EXPECT_THROW(go(0.02), RunError);
          EXPECT_EQ(solver.last_step(), 0.005);
        }
        for (const double time : {0.02, 0.01, 0.015}) go(time);
        return std::tuple(solver.time(), solver.steps(), to_host_as_double(solver.state()));
      };
      EXPECT_EQ(run(true), run(false));
    }
  }
}

}  // namespace
}  // namespace ferrel::spectral
