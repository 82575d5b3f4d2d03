#include "components/spectral_element/element_solver.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "components/common/thermodynamics.hpp"
#include "components/spectral_element/columns.kernels.hpp"
#include "components/spectral_element/host_tables.hpp"
#include "components/spectral_element/toolkit/element_space.kernels.hpp"

namespace ferrel::spectral_element::detail {

namespace {

/// A GPU has room for more teams than most grids have elements, so there a kernel's levels are shared out.
int parts_of_levels(const Device& device, Index elements, int levels) {
  if (device.kind() == DeviceKind::cpu) return 1;
  constexpr Index teams_that_fill_a_gpu = 16384;  // an H100 holds 16,896
  constexpr int least_levels = 2;                 // to repay the loading of an element's tables
  const Index parts = (teams_that_fill_a_gpu + elements) / (elements + 1);
  return static_cast<int>(std::clamp<Index>(parts, 1, std::max(1, levels / least_levels)));
}

}  // namespace

template <class Real>
ElementSolver<Real>::ElementSolver(Declarations& d, const CubedSphere& sphere, const Partition& part,
                                   const Settings& settings)
    : sphere_(sphere), part_(part), settings_(settings), plan_(sphere, part), elements_{part.elements()} {
  // Only the arrays that kernels assemble have halo slots.
  const int own = plan_.elements();
  const int with_halo = plan_.slots();
  const auto array = [&](const std::string& name, Index slots, int rows) {
    return rows == 0 ? Field<Real>() : d.scratch<Real>(name, Shape{slots * rows, nodes});
  };
  const auto flow = [&](const std::string& name, Index slots) {
    return FlowFields{array(name + "_layers", slots, d.levels() * flow_row::count), array(name + "_surface", slots, 1)};
  };
  flow_ = flow("flow", with_halo);
  spare_ = flow("spare", with_halo);
  assembled_ = flow("assembled", own);
  surface_geopotential_ = array("element_surface_geopotential", own, 1);
  omega_ = array("element_omega", with_halo, d.levels());

  const int carrying_levels = settings.tracers > 0 ? d.levels() : 0;
  const int tracer_rows = d.levels() * settings.tracers;
  mass_flux_ = array("mass_flux", own, 2 * carrying_levels);
  element_inflow_ = array("element_inflow", with_halo, carrying_levels);
  inflow_ = array("inflow", own, carrying_levels);
  amounts_ = array("amounts", with_halo, tracer_rows);
  mixing_ratios_ = array("mixing_ratios", own, tracer_rows);
  tracer_work_[0] = array("first_tracer_work", with_halo, tracer_rows);
  tracer_work_[1] = array("second_tracer_work", with_halo, tracer_rows);

  const int modal_rows = settings.long_steps ? mode_rows : 0;
  modal_change_ = array("modal_change", own, modal_rows);
  modal_sum_ = array("modal_sum", with_halo, modal_rows);
  spare_modal_sum_ = array("spare_modal_sum", with_halo, modal_rows);
  if (const auto* record = d.services().find<HaloRecord*>()) record_ = *record;
  d.expects_bytes(Halo<Real>::bytes(plan_, most_halo_rows(d.levels())));
  d.expects_bytes((metric_row::count * sizeof(Real) + link_row::count * sizeof(int)) * nodes * part.elements() +
                  2 * sizeof(int) * part.columns().size());
}

/// The flow, its fast modes, the tracers, and omega or the inflow.
template <class Real>
int ElementSolver<Real>::most_halo_rows(int levels) const {
  return levels * (flow_row::count + settings_.tracers + 1) + 1 + mode_rows;
}

template <class Real>
void ElementSolver<Real>::initialize(const Step& step) {
  Device& device = step.device();
  const auto& planet = step.service<Planet>();
  const ReferenceAtmosphere<double> reference{settings_.reference_temperature, 1 / planet.surface_pressure};
  const Index elements = part_.elements();
  reference_ = constant<Real>(device, {reference_row::count(degree), nodes}, reference_table(sphere_));
  metric_ = constant<Real>(device, {elements * metric_row::count, nodes}, metric_table(sphere_, part_, planet.radius));
  links_ = constant<int>(device, {elements * link_row::count, nodes}, link_table(sphere_, part_));
  owners_ = constant<int>(device, {2, step.grid().columns()}, owner_table(part_));
  vertical_ =
      constant<Real>(device, {layer_row::count, step.levels()},
                     vertical_table(step.service<HybridLevels>(), reference, settings_.stability.sponge_viscosity));
  if (settings_.long_steps) {
    mode_table_ = constant<Real>(device, {step.levels(), 2 * fast_modes}, settings_.long_steps->waves().table());
  }
  halo_.emplace(device, step.grid().ranks(), plan_, most_halo_rows(step.levels()), record_);

  const auto gases = Thermodynamics<Real>::of(planet);
  air_ = {{reference_, metric_, links_},
          {vertical_, step.levels()},
          {Real(reference.surface_temperature), Real(reference.inverse_surface_pressure)},
          {gases.dry_gas_constant, gases.vapor_gas_constant, gases.dry_heat_capacity, gases.vapor_heat_capacity},
          mixing_ratios_,
          settings_.tracers,
          settings_.moist,
          parts_of_levels(device, elements, step.levels())};
}

template <class Real>
void ElementSolver<Real>::advance(const Step& step, const ColumnState<Real>& columns, const Planet& planet,
                                  double period) {
  const Pace pace = settings_.long_steps ? settings_.long_steps->pace(period) : plain_pace(settings_.stability, period);
  load(step.device(), columns);
  for (Index taken = 0; taken < pace.steps; ++taken) {
    step_adiabatically(step.device(), planet, pace);
    if (air_.tracers > 0) advect_tracers(step.device(), pace);
    dissipate(step.device(), planet, pace, taken + 1 == pace.steps);
  }
  store(step, columns);
}

template <class Real>
Atmosphere<Real> ElementSolver<Real>::air_on(const Selection& some) const {
  Atmosphere<Real> air = air_;
  air.tables.selection = some.slots;
  return air;
}

template <class Real>
Transport<Real> ElementSolver<Real>::transport(const Selection& some) const {
  return {some.teams,
          {air_on(some).tables, air_.vertical, air_.tracers, assembled_.surface, mixing_ratios_, air_.parts},
          amounts_,
          {tracer_work_[0], tracer_work_[1]},
          element_inflow_,
          inflow_};
}

template <class Real>
void ElementSolver<Real>::load(Device& device, const ColumnState<Real>& columns) const {
  using As = typename ToElements<Real>::As;
  const int levels = air_.vertical.levels;
  halo_->exchange({flow_.layers, flow_.surface, spare_.surface, amounts_}, [&](const Selection& some) {
    const auto copy = [&](const Field<Real>& from, As as, Placement place, const Field<Real>& to) {
      place.parts = std::min(air_.parts, place.levels);
      device.launch({some.teams.count, place.parts},
                    ToElements<Real>{air_on(some).tables, air_.vertical, columns.surface_anomaly, as, from, place, to});
    };
    copy(columns.eastward_wind, As::value, {levels, flow_row::east, flow_row::count}, flow_.layers);
    copy(columns.northward_wind, As::value, {levels, flow_row::north, flow_row::count}, flow_.layers);
    copy(columns.temperature, As::temperature_departure, {levels, flow_row::temperature, flow_row::count},
         flow_.layers);
    copy(columns.surface_anomaly, As::value, {1}, flow_.surface);
    copy(columns.surface_geopotential, As::value, {1}, spare_.surface);
    for (int tracer = 0; tracer < air_.tracers; ++tracer) {
      copy(columns.tracers[tracer], As::amount, {levels, tracer, air_.tracers}, amounts_);
    }
  });
  device.launch(elements_, Dss<Real, degree>{air_.tables, 1, spare_.surface, surface_geopotential_});
}

/// The tracers' first stage needs nothing from neighbours, so it is taken here and shares the last exchange.
template <class Real>
void ElementSolver<Real>::step_adiabatically(Device& device, const Planet& planet, const Pace& pace) {
  // Kinnmark and Gray's (1984) second-order scheme, whose stable range on the imaginary axis is the longest that five
  // stages allow. The last stage alone carries the state forward, so its mass flux is the whole step's.
  constexpr std::array fractions{1.0 / 4, 1.0 / 6, 3.0 / 8, 1.0 / 2, 1.0};
  const Field<Real> none;
  for (std::size_t stage = 0; stage < fractions.size(); ++stage) {
    const bool first = stage == 0;
    const bool last = stage + 1 == fractions.size();
    const ModesOfFlow<Real> modes = modes_of_flow(pace.slowing, !first);
    const auto launch = [&](const Selection& some) {
      if (first && air_.tracers > 0) transport(some).assemble(device, flow_.surface);
      device.launch(some.teams,
                    AdiabaticStage<Real>{air_on(some), surface_geopotential_, Real(2 * planet.rotation_rate()),
                                         Real(fractions[stage] * pace.seconds), first, last, flow_.view(),
                                         assembled_.view(), spare_.view(), mass_flux_, omega_, modes});
      if (last && air_.tracers > 0) transport(some).advect(device, 0, mass_flux_, pace.seconds / pace.tracer_steps);
    };
    halo_->exchange(
        {spare_.layers, spare_.surface, modes.first_term, last ? tracer_work_[0] : none, last ? element_inflow_ : none},
        launch);
    std::swap(flow_, spare_);
    slow_fast_waves(device, planet, pace.slowing);
  }
}

template <class Real>
ModesOfFlow<Real> ElementSolver<Real>::modes_of_flow(const Slowing& slowing, bool corrected) const {
  const int highest = slowing.degrees[0];
  if (highest == 0) return {};
  ModesOfFlow<Real> modes{mode_table_, corrected ? modal_sum_ : Field<Real>(), modal_change_, spare_modal_sum_};
  for (int mode = 0; mode < fast_modes; ++mode) modes.coefficient[mode] = Real(slowing.polynomials[mode][highest]);
  return modes;
}

/// Leaves in `modal_sum_` the stage's change times q - 1, for the next kernel of the flow to add.
template <class Real>
void ElementSolver<Real>::slow_fast_waves(Device& device, const Planet& planet, const Slowing& slowing) {
  std::swap(modal_sum_, spare_modal_sum_);
  for (int power = slowing.degrees[0]; power > 0; --power) {
    const auto modes = std::ranges::count_if(slowing.degrees, [&](int of_mode) { return of_mode >= power; });
    SlowFastWaves<Real> kernel{air_.tables,
                               static_cast<int>(modes),
                               Real(-square(planet.radius * sphere_.spacing()) / largest_grad_div),
                               {},
                               modal_change_,
                               modal_sum_,
                               spare_modal_sum_};
    for (int mode = 0; mode < fast_modes && power > 1; ++mode) {
      kernel.coefficient[mode] = Real(slowing.polynomials[mode][power - 1]);
    }
    halo_->exchange({spare_modal_sum_}, [&](const Selection& some) {
      kernel.tables.selection = some.slots;
      device.launch(some.teams, kernel);
    });
    std::swap(modal_sum_, spare_modal_sum_);
  }
}

/// From the second stage of the first substep to the third stage of the last. All use the step's mass flux.
template <class Real>
void ElementSolver<Real>::advect_tracers(Device& device, const Pace& pace) const {
  const double seconds = pace.seconds / pace.tracer_steps;
  for (int taken = 1;; ++taken) {
    for (int stage = 1; stage < 3; ++stage) {
      halo_->exchange({tracer_work_[stage % 2]},
                      [&](const Selection& some) { transport(some).advect(device, stage, mass_flux_, seconds); });
    }
    if (taken == pace.tracer_steps) return;
    halo_->exchange({amounts_, spare_.surface}, [&](const Selection& some) {
      device.launch(some.teams, RemapTracers<Real>{
                                    transport(some).carrier, inflow_, tracer_work_[0], amounts_, {}, spare_.surface});
    });
    halo_->exchange({tracer_work_[0], element_inflow_}, [&](const Selection& some) {
      transport(some).assemble(device, spare_.surface);
      transport(some).advect(device, 0, mass_flux_, seconds);
    });
  }
}

/// The two halves of the viscosity share the transport's last two exchanges. Omega is needed only after the `last`
/// step.
template <class Real>
void ElementSolver<Real>::dissipate(Device& device, const Planet& planet, const Pace& pace, bool last) const {
  const double hyperviscosity = settings_.stability.hyperviscosity;
  const auto weight = Real(std::sqrt(pace.divergence_ratio));
  const auto curvature = Real(2 / square(planet.radius));
  const Flow<Real> assembled{assembled_.layers, spare_.surface};  // The transport still needs the start's surface.
  halo_->exchange({tracer_work_[1], spare_.layers}, [&](const Selection& some) {
    if (air_.tracers > 0) transport(some).remap(device);
    device.launch(in_parts(some.teams), FlowLaplacian<Real>{air_on(some), weight, curvature, flow_.view(), assembled,
                                                            spare_.layers, modes_of_flow(pace.slowing, true)});
  });
  halo_->exchange({amounts_, flow_.layers, flow_.surface, last ? omega_ : Field<Real>()}, [&](const Selection& some) {
    if (air_.tracers > 0) transport(some).diffuse(device, pace.seconds, hyperviscosity);
    device.launch(in_parts(some.teams), Dissipate<Real>{air_on(some), weight, curvature, Real(hyperviscosity),
                                                        Real(pace.seconds), spare_.layers, assembled, flow_.view()});
  });
}

template <class Real>
void ElementSolver<Real>::store(const Step& step, const ColumnState<Real>& columns) const {
  Device& device = step.device();
  const int levels = air_.vertical.levels;
  const auto copy = [&](const Field<Real>& from, Placement place, const Field<Real>& to) {
    place.parts = std::min(air_.parts, place.levels);
    const RowsInSlot rows{place.levels * place.variables, place.variable, place.variables};
    device.launch(step.columns(place.parts), CollectColumns<Real>{owners_, from, rows, to, place.parts});
  };
  device.launch(in_parts(elements_),
                Dss<Real, degree>{air_.tables, levels * flow_row::count, flow_.layers, assembled_.layers, air_.parts});
  copy(assembled_.layers, {levels, flow_row::east, flow_row::count}, columns.eastward_wind);
  copy(assembled_.layers, {levels, flow_row::north, flow_row::count}, columns.northward_wind);
  copy(assembled_.layers, {levels, flow_row::temperature, flow_row::count}, columns.temperature);
  copy(flow_.surface, {1}, columns.surface_anomaly);  // The viscosity leaves it assembled.
  device.launch(in_parts(elements_), Dss<Real, degree>{air_.tables, levels, omega_, spare_.layers, air_.parts});
  copy(spare_.layers, {levels}, columns.omega);
  if (air_.tracers > 0) transport({elements_}).assemble(device, flow_.surface);
  for (int tracer = 0; tracer < air_.tracers; ++tracer) {
    copy(mixing_ratios_, {levels, tracer, air_.tracers}, columns.tracers[tracer]);
  }
}

template class ElementSolver<float>;
template class ElementSolver<double>;

}  // namespace ferrel::spectral_element::detail
