#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "components/common/hybrid_levels.hpp"
#include "io/output/cf_layout.hpp"
#include "io/output/collector.hpp"
#include "io/output/missing.hpp"
#include "io/output/register.hpp"
#include "io/output/remapper.hpp"
#include "io/output/sampler.hpp"
#include "io/output/stream_files.hpp"

namespace ferrel::detail {
namespace {

/// Gathers a statistic over each interval and writes it. The state after a step stands for that whole step.
///
/// Interpolation is linear, so a mean is gathered on the model's columns and remapped once for each record. A minimum
/// or maximum is not, and is gathered on the stream's grid.
template <class Real>
class Stream final : public Component {
 public:
  void declare(Declarations& d) override {
    request_ = read_request(d.name(), d);
    check_every(d, d.service<Clock>().step());
    if (const auto* box = d.services().find<BoxGrid>()) keep_to(*box, d);
    if (const Log* log = d.services().find<Log>()) log_ = *log;
    sampler_.declare(d, request_);
    remapper_.declare(d, request_, sampler_.variables());
    if (request_.statistic == Statistic::instant) return;
    stored_beginning_ = d.state<std::int64_t>("beginning", {1, 1}, nullptr);
    if (request_.statistic == Statistic::mean) {
      declare_integrals(d);
    } else {
      declare_extremes(d);
    }
  }

  void initialize(const Step& step) override {
    const Clock& clock = step.clock();
    ranks_ = step.grid().ranks();
    sampler_.initialize(step.device(), request_);
    remapper_.initialize(step.device(), step.grid());
    intervals_ = Intervals(clock, request_.every);
    collector_ = Collector(*remapper_.space());
    if (clock.steps() == 0) began_ = Duration{0};
    FileLayout file = layout(step);
    ranks_.on_first([&] {
      files_ = std::make_unique<StreamFiles>(step.service<RunFolder>().path, request_, clock, std::move(file));
      files_->start(clock.elapsed(), log_);
    });
  }

  void cold_start(const Step& step) override {
    if (!stored_beginning_) return;
    if (step.clock().steps() > 0) ranks_.on_first([&] { files_->require_no_records(); });
    began_ = step.clock().elapsed();
    const std::int64_t ticks = began_->count();
    upload(*stored_beginning_, std::span(&ticks, 1));
    for (const Field<Real>& extreme : extremes_) fill(extreme, static_cast<double>(no_value));
  }

  void run(const Step& step) override {
    if (!std::exchange(has_run_, true)) ranks_.on_first([&] { files_->claim(step.begin()); });
    const Duration end = step.begin() + step.period();
    if (request_.statistic == Statistic::instant) {
      const Interval interval = intervals_.around(step.begin());
      if (interval.end > end) return;
      sampler_.prepare(step.device());
      write(step, {interval.begin, end});
      return;
    }
    sampler_.prepare(step.device());
    for (Duration from = step.begin(); from < end;) {  // twice if a boundary lies inside the step
      const Interval interval = intervals_.around(from);
      const Duration until = std::min(end, interval.end);
      gather(step.device(), until - from, from == interval.begin);
      if (until == interval.end) write(step, seen_of(interval));
      from = until;
    }
  }

  void settle(const Step& /*step*/) override {
    ranks_.on_first([&] { files_->settle(); });
  }

  void finalize(const Step& step) override {
    const Clock& clock = step.clock();
    const Interval interval = intervals_.around(clock.elapsed());
    const Interval covered = seen_of({interval.begin, clock.elapsed()});
    if (covered.begin < covered.end) {
      const bool is_instant = request_.statistic == Statistic::instant;
      if (!is_instant) write(step, covered);
      const std::string outcome = is_instant
                                      ? "so it was not written"
                                      : fmt::format("so it was written as it stands, with time bounds from {} to {}",
                                                    to_string(clock.date_at(covered.begin)), to_string(clock.date()));
      log_.say(fmt::format("{}: the run ended before the record due at {}, {}.", request_.name,
                           to_string(clock.date_at(interval.end)), outcome));
    }
    ranks_.on_first([&] { files_->finish(clock.elapsed()); });
  }

 private:
  /// A stream that joins a run at a restart has not seen all of its first interval.
  Interval seen_of(Interval interval) {
    if (!stored_beginning_) return interval;
    if (!began_) began_ = Duration{to_host(*stored_beginning_, CopyFor::output).front()};
    return {std::max(interval.begin, *began_), interval.end};
  }

  /// Along an axis every rank keeps all values.
  template <class T>
  static Field<T> keep(Declarations& d, const std::string& name, int rows, const Axis* axis,
                       const std::shared_ptr<const Space>& space) {
    if (axis != nullptr) return d.state<T>(name, {rows, std::ssize(axis->values)}, nullptr);
    return d.state<T>(name, {rows, space->size()}, space);
  }

  void declare_integrals(Declarations& d) {
    for (int product = 0; product < sampler_.product_count(); ++product) {
      integrals_.push_back(keep<double>(d, "integral of " + sampler_.name_of(product), sampler_.rows_of(product),
                                        sampler_.axis_of(product), d.grid().space));
      if (!presence_ && sampler_.can_be_missing(product)) {
        presence_ = d.state<double>("time in the air", sampler_.rows_of(product));
      }
    }
  }

  void declare_extremes(Declarations& d) {
    for (const Variable& variable : sampler_.variables()) {
      extremes_.push_back(
          keep<Real>(d, "extreme of " + variable.name, variable.rows, variable.axis, remapper_.space()));
    }
  }

  void check_every(Declarations& d, Duration step) const {
    constexpr std::chrono::days shortest_month{21};  // October 1582, in the standard calendar
    if (request_.every.fixed + request_.every.months * shortest_month >= step) return;
    d.fault("every", fmt::format("{} is shorter than the step of {}. Lengthen it, or set a shorter dt.",
                                 to_string(request_.every), to_string(step)));
  }

  void keep_to(const BoxGrid& box, Declarations& d) {
    box_ = box;
    if (std::exchange(request_.grid, OutputGrid::native) != OutputGrid::native)
      d.fault("grid", "a box has no latitude or longitude. Use native, or remove the key.");
    if (!std::exchange(request_.pressures, {}).empty())
      d.fault("levels", "a box has no pressure levels. Use model, or remove the key.");
  }

  FileLayout layout(const Step& step) const {
    CfLayout layout(request_, value_type_of<Real>());
    box_ ? layout.box(*box_) : lay_out_planet(step, layout);
    for (const Variable& variable : sampler_.variables()) layout.variable(variable.name, variable.quantity);
    return layout.file();
  }

  /// All ranks call it, and rank 0 gets the whole of it.
  void lay_out_planet(const Step& step, CfLayout& layout) const {
    const auto& planet = step.service<Planet>();
    const auto& hybrid = step.service<HybridLevels>();
    const auto uses = [&](Levels levels) {
      return std::ranges::any_of(sampler_.variables(), [&](const Variable& v) { return v.quantity.levels == levels; });
    };
    layout.time(step.clock());
    const bool has_grid = std::ranges::any_of(sampler_.variables(), [](const Variable& v) { return !v.axis; });
    if (has_grid && request_.grid == OutputGrid::native) {
      const auto whole = [&](const std::vector<double>& own) { return collector_.collect(own, 1); };
      const std::vector<double> longitude = whole(step.grid().longitude);
      const std::vector<double> latitude = whole(step.grid().latitude);
      layout.native_grid(longitude, latitude, whole(step.grid().area));
    } else if (has_grid && ranks_.rank() == 0) {
      layout.regular_grid(planet.radius);
    }
    if (request_.pressures.empty()) {
      // The formula must hold for all that lies on the levels, and a spectrum has no surface pressure.
      const auto is_spectrum = [](const Variable& v) { return v.axis && v.quantity.levels != Levels::none; };
      const bool has_formula =
          std::ranges::count(sampler_.variables(), std::string(dry_surface_pressure_variable), &Variable::name) > 0 &&
          std::ranges::none_of(sampler_.variables(), is_spectrum);
      for (const Levels levels : {Levels::centres, Levels::faces}) {
        if (uses(levels)) layout.model_levels(levels, hybrid.a, hybrid.b, planet.surface_pressure, has_formula);
      }
    } else if (uses(Levels::centres) || uses(Levels::faces)) {
      layout.pressure_levels();
    }
  }

  /// Takes in the present state for `length`. The first sample of a record clears the last record's.
  void gather(Device& device, Duration length, bool first) const {
    if (presence_) {
      if (first) fill(*presence_, 0);
      device.launch(all_of(*presence_), CountPresence<Real>{sampler_.presence(), seconds(length), *presence_});
    }
    for (int product = 0; product < std::ssize(integrals_); ++product) {
      const Field<double>& integral = integrals_[product];
      if (first) fill(integral, 0);
      device.launch(all_of(integral), Integrate<Real>{sampler_.product(product), seconds(length), integral});
    }
    for (std::size_t i = 0; i < extremes_.size(); ++i) {
      const Field<Real>& values = present_values(device, sampler_.variables()[i]);
      device.launch(all_of(extremes_[i]),
                    KeepExtreme<Real>{values, request_.statistic == Statistic::maximum, first, extremes_[i]});
    }
  }

  const Field<Real>& present_values(Device& device, const Variable& variable) const {
    for (int component = 0; component < std::ssize(variable.products); ++component) {
      const Field<Real>& input = remapper_.input(variable, component);
      device.launch({input.shape().columns, variable.rows},
                    Sample<Real>{sampler_.product(variable.products[component]), input});
    }
    return remapper_.remap(device, variable);
  }

  const Field<Real>& mean_values(Device& device, const Variable& variable, Duration length) const {
    for (int component = 0; component < std::ssize(variable.products); ++component) {
      const int product = variable.products[component];
      const View<const double> presence =
          presence_ && sampler_.can_be_missing(product) ? presence_->view() : View<double>{};
      device.launch(all_of(integrals_[product]), Average<Real>{integrals_[product], presence, seconds(length),
                                                               remapper_.input(variable, component)});
    }
    return remapper_.remap(device, variable);
  }

  void write(const Step& step, Interval covered) {
    step.verify();
    ranks_.on_first([&] { files_->begin_record(step.begin(), covered); });
    for (std::size_t i = 0; i < sampler_.variables().size(); ++i) {
      const Variable& variable = sampler_.variables()[i];
      const Field<Real>& values = request_.statistic == Statistic::instant ? present_values(step.device(), variable)
                                  : request_.statistic == Statistic::mean
                                      ? mean_values(step.device(), variable, covered.end - covered.begin)
                                      : extremes_[i];
      write_variable(i, values, variable.rows);
    }
    ranks_.on_first([&] { files_->end_record(covered); });
  }

  void write_variable(std::size_t variable, const Field<Real>& field, Index rows) const {
    if (sampler_.variables()[variable].axis != nullptr) {
      ranks_.on_first([&] {
        std::vector<Real> values = to_host(field, CopyFor::output);
        files_->write(variable, 0, std::span(values));
      });
      return;
    }
    const Index slab = slab_rows(remapper_.space()->global_size);
    for (Index first = 0; first < rows; first += slab) {
      std::vector<Real> values = collector_.collect(field, first, std::min(slab, rows - first));
      if (const auto& axes = sampler_.variables()[variable].quantity.axes) keep_points_of(*axes, values);
      ranks_.on_first([&] { files_->write(variable, first, std::span(values)); });
    }
  }

  /// Cuts each row of all columns down to those that the axes stand for.
  void keep_points_of(const std::vector<Axis>& axes, std::vector<Real>& values) const {
    const Index columns = remapper_.space()->global_size;
    const Index rows = std::ssize(values) / columns;
    Index points = 1;
    for (const Axis& axis : axes) points *= std::ssize(axis.values);
    for (Index i = 0; i < rows * points; ++i) values[i] = values[i / points * columns + i % points];
    values.resize(rows * points);
  }

  Request request_;
  std::optional<BoxGrid> box_;
  Log log_;
  Sampler<Real> sampler_;
  Remapper<Real> remapper_;
  Intervals intervals_;
  Communicator ranks_;
  Collector collector_;
  std::unique_ptr<StreamFiles> files_;  // on rank 0
  bool has_run_ = false;

  std::optional<Field<std::int64_t>> stored_beginning_;  // ticks from the start of the run to the stream's
  std::optional<Duration> began_;                        // the same, once the host knows it
  std::vector<Field<double>> integrals_;                 // of each product
  std::optional<Field<double>> presence_;                // [s] that each pressure level has spent in the air
  std::vector<Field<Real>> extremes_;                    // of each variable
};

}  // namespace

void register_output(Registry& registry) {
  registry.add_built_in<Stream>("output", "Writes fields to a NetCDF file; listed under `output:`");
}

}  // namespace ferrel::detail
