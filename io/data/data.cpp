#include <algorithm>
#include <cmath>
#include <limits>

#include "components/common/fields.hpp"
#include "io/data/data.kernels.hpp"
#include "io/data/register.hpp"
#include "io/data/request.hpp"

namespace ferrel::detail {
namespace {

/// The fields of the air that the budgets count, in the order of `ChargedAir`.
constexpr std::array air_kinds{fields::dry_air_mass,  fields::air_temperature, fields::humidity_mixing_ratio,
                               fields::eastward_wind, fields::northward_wind,  fields::surface_geopotential};

/// A variable of a file as a field, as its rate of change, or as what it relaxes to: dx/dt = (data - x) / timescale.
/// All that it holds follows from the file and the clock, so it has no state.
class Data : public Component, public Supplier {
 public:
  explicit Data(ValueType type) : type_(type) {}

  std::string name_for(const Setting& entry) const override {
    const Setting* field = entry.find("field");
    return field != nullptr ? field->text : "";
  }

  void declare(Declarations& d) override {
    request_ = read_data_request(d);
    if (request_.targets.empty()) return;
    const DataTarget& target = request_.targets.front();
    type_ = target.type.value_or(type_);
    is_owner_ = request_.use == DataUse::set && !target.has_owner;
    with_real(type_, [&]<class Real>(Real) { declare_fields<Real>(d); });
    if (request_.sources.parts.empty()) return;
    const Shape record{request_.sources.rows(), d.shape_of(target.levels).columns};
    d.expects_bytes(std::min<std::size_t>(2, variable().records()) * AnyField(type_, record).bytes());
  }

  void initialize(const Step& step) override {
    const Clock& clock = step.clock();
    period_ = step.period();
    if (!request_.frozen_at && clock.elapsed() < request_.timeline.begin())
      throw InputError(request_.lack_of(clock.elapsed(), clock.calendar(), clock.start()));
    if (request_.targets.front().levels != Levels::global)
      to_columns_.emplace(variable(), step.grid(), cells_, request_.method, fields_.size() == 2);
    records_.emplace(request_.sources, to_columns_ ? &*to_columns_ : nullptr, step.device(), type_,
                     fields_[0].shape().columns);
    if (variable().levels() > 1) {
      const auto& hybrid = variable().hybrid();
      std::vector<double> values = hybrid ? hybrid->a : variable().pressures();
      if (hybrid) values.insert(values.end(), hybrid->b.begin(), hybrid->b.end());
      values.resize(2 * variable().levels());
      coefficients_ = AnyField(type_, {2, std::ssize(values) / 2});
      coefficients_.allocate(step.device());
      upload(coefficients_, values);
    }
    fetch(clock);
    if (is_owner_ && variable().levels() == 1) run(step);  // for every cold start, whatever the list's order
  }

  void cold_start(const Step& step) override {
    if (request_.use == DataUse::set && air_.empty()) run(step);
  }

  void run(const Step& step) override {
    const Timeline::Bracket bracket = fetch(step.clock());
    with_real(type_, [&]<class Real>(Real) {
      if (!air_.empty()) fill(energy_input_, 0);
      if (water_input_.has_memory()) fill(water_input_, 0);
      for (std::size_t part = 0; part < fields_.size(); ++part) {
        interpolate<Real>(bracket, part, is_owner_ ? fields_[part] : values_);
        if (!is_owner_) apply<Real>(fields_[part], seconds(step.clock().step()));
      }
    });
  }

  /// Another's field is changed in every step, since its owner may write it in each.
  bool runs_between() const override { return !is_owner_; }
  void run_between(const Step& step) override { run(step); }

 private:
  const CfVariable& variable() const { return request_.sources.variable(); }

  template <class Real>
  void declare_fields(Declarations& d) {
    for (const DataTarget& target : request_.targets) {
      fields_.push_back(
          handle_of(is_owner_ ? d.owns<Real>(target.kind()).supplied_by_user() : d.updates<Real>(target.kind())));
    }
    const DataTarget& first = request_.targets.front();
    if (!is_owner_) values_ = d.scratch<Real>("values", first.levels);
    if (!request_.sources.parts.empty() && variable().levels() > 1)
      pressure_ = handle_of(
          d.imports<Real>(first.levels == Levels::faces ? fields::air_pressure_at_faces : fields::air_pressure));
    if (const auto* cells = d.services().find<Cells>()) cells_ = *cells;
    if (std::ranges::count(air_kinds, first.name, &FieldKind::name) == 0) return;

    for (const FieldKind& kind : air_kinds) {
      const auto changed = std::ranges::find(request_.targets, kind.name, &DataTarget::name) - request_.targets.begin();
      air_.push_back(changed < std::ssize(fields_) ? fields_[changed] : handle_of(d.imports<Real>(kind)));
    }
    const char* label = request_.use == DataUse::nudge ? "nudging" : "prescribed";
    thermodynamics_ = Thermodynamics<double>::of(d.service<Planet>());
    energy_input_ = handle_of(d.owns<Real>({d.name() + ".energy_input", "W m-2"}));
    d.budget_flux(Budget::energy, label, energy_input_);
    if (first.name != fields::humidity_mixing_ratio.name) return;
    water_input_ = handle_of(d.owns<Real>({d.name() + ".water_input", "kg m-2 s-1"}));
    d.budget_flux(Budget::water, label, water_input_);
  }

  template <class T>
  static AnyField handle_of(const Declared<T>& declared) {
    const Field<T> field = declared;
    return field;
  }

  /// Data are taken at the middle of the period that `time` lies in.
  Duration middle_of_period(Duration time) const { return time / period_ * period_ + period_ / 2; }

  Timeline::Bracket fetch(const Clock& clock) {
    const Timeline& timeline = request_.timeline;
    if (!request_.frozen_at && clock.elapsed() > timeline.end())
      throw InputError(request_.lack_of(clock.elapsed(), clock.calendar(), clock.start()));
    const Timeline::Bracket bracket = timeline.at(request_.frozen_at.value_or(middle_of_period(clock.elapsed())));
    DataRecords& records = records_.value();
    if (records.hold(bracket.earlier, bracket.later) && !request_.frozen_at && bracket.until != Duration::max()) {
      const Duration middle = middle_of_period(bracket.until);
      const Timeline::Bracket next = timeline.at(middle < bracket.until ? middle + period_ : middle);
      records.read_ahead(next.earlier);
      records.read_ahead(next.later);
    }
    return bracket;
  }

  template <class Real>
  void interpolate(const Timeline::Bracket& bracket, std::size_t part, const AnyField& result) const {
    const DataRecords& records = records_.value();
    const auto levels = static_cast<int>(variable().levels());
    result.device().launch(all_of(result),
                           InterpolateRecords<Real>{.earlier = records[bracket.earlier].view<const Real>(),
                                                    .later = records[bracket.later].view<const Real>(),
                                                    .weight = static_cast<Real>(bracket.weight),
                                                    .first_row = static_cast<int>(part) * levels,
                                                    .levels = levels,
                                                    .coefficients = coefficients_.view<const Real>(),
                                                    .is_hybrid = variable().hybrid().has_value(),
                                                    .pressure = pressure_.view<const Real>(),
                                                    .result = result.view<Real>()});
  }

  template <class Real>
  void apply(const AnyField& field, double seconds) const {
    // The part of a departure that decays in a step: 1 - exp(-x) to third order, never over 1, and the same bits
    // with any maths library.
    const double x = request_.use == DataUse::nudge ? seconds / request_.timescale : 0;
    const double growth = x * (1 + x / 2 * (1 + x / 3));
    const double loss = request_.use == DataUse::set ? 1 : growth / (1 + growth);
    const bool is_amount = std::abs(request_.targets.front().lowest) < 1e-6;
    ApplyData<Real> kernel{.data = values_.view<const Real>(),
                           .gain = static_cast<Real>(request_.use == DataUse::tendency ? seconds : loss),
                           .loss = static_cast<Real>(loss),
                           .least = is_amount ? Real(0) : std::numeric_limits<Real>::lowest(),
                           .field = field.view<Real>(),
                           .air = {}};
    if (!air_.empty()) {
      const auto air = [&](int i) { return air_[i].view<const Real>(); };
      kernel.air = {air(0),
                    air(1),
                    air(2),
                    air(3),
                    air(4),
                    air(5),
                    thermodynamics_,
                    energy_input_.view<Real>(),
                    water_input_.view<Real>(),
                    seconds};
    }
    field.device().launch({field.shape().columns}, kernel);
  }

  ValueType type_;
  DataRequest request_;
  bool is_owner_ = false;
  Duration period_{1};
  Cells cells_;
  Thermodynamics<double> thermodynamics_;
  std::vector<AnyField> fields_, air_;
  AnyField values_, pressure_, coefficients_, energy_input_, water_input_;
  std::optional<ToColumns> to_columns_;
  std::optional<DataRecords> records_;
};

template <class Real>
class DataIn final : public Data {
 public:
  DataIn() : Data(value_type_of<Real>()) {}
};

}  // namespace

void register_data(Registry& registry) {
  registry.add_built_in<DataIn>("data", "A variable of a NetCDF file as a field, a tendency or nudging");
}

}  // namespace ferrel::detail
