// `ferrel verify` over components that each have the one defect that their option `defect` names. See verify_test.py.

#include <cmath>
#include <cstdio>
#include <random>
#include <thread>

#include "components/common/roles.hpp"
#include "couplers/exchange.hpp"
#include "experiments/verify.hpp"

namespace ferrel {
namespace {

using detail::combine;

/// A running mean of a made-up field.
template <class Real>
class RunningMean final : public Component {
 public:
  void declare(Declarations& d) override {
    defect_ = d.text("defect").or_default("none");
    input_ = d.imports<Real>({"signal", "1", Levels::none, 0, 10});
    output_ = d.owns<Real>({"mean_signal", "1", Levels::none, -1, 1000});
    memory_ = d.state<Real>("memory", 1);
    work_ = d.scratch<Real>("work", Levels::none);
    if (defect_ == "heats") air_ = d.updates<Real>(fields::air_temperature);
    if (defect_ == "adds_air") air_ = d.updates<Real>(fields::dry_air_mass);
  }

  void initialize(const Step& step) override {
    shared_gravity_ = step.service<Planet>().gravity;
    if (defect_ == "needs_a_column" && step.grid().columns() == 0) throw RunError("no first column");
  }

  void cold_start(const Step& step) override {
    if (defect_ == "late_constant") weight_ = 0.25;
    std::vector<double> values;
    for (Index i = 0; i < step.grid().columns(); ++i) {
      const Index index = defect_ == "local_index" ? i : step.grid().space->global_index[i];
      values.push_back(defect_ == "stalls" ? 300 : std::cos(index));
    }
    upload(memory_, values);
  }

  void run(const Step& step) override {
    const double weight = weight_in(step);
    combine(input_, work_, defect_ == "lasting_scratch" ? 0.5 : 0, 1);
    misbehave(step);
    defect_ == "stalls" ? combine(work_, memory_, 1, 1e-6) : combine(work_, memory_, 1 - weight, weight);
    copy(memory_, output_);
    if (defect_ == "out_of_range") fill(output_, -2);
  }

 private:
  double weight_in(const Step& step) {
    if (defect_ == "member") return 1.0 / ++runs_;
    if (defect_ == "static_counter") return 1.0 / ++shared_runs_;
    if (defect_ == "static_constant") return 1 / shared_gravity_;
    if (defect_ == "threads") return weight_ + 1e-7 * step.device().threads();
    if (defect_ == "other_schedule" && step.device().kind() != DeviceKind::cpu) return 1.001 * weight_;
    return weight_;
  }

  void misbehave(const Step& step) {
    if (defect_ == "writes_import") fill(input_, 1);
    if (defect_ == "allocates") allocate<Real>(step.device(), {1, 16});
    if (defect_ == "copies") download(work_, host_, work_.shape().size() * sizeof(Real), CopyFor::field);
    if (defect_ == "heap") labels_ = std::vector<std::string>(3);
    if (defect_ == "host_access") host_[0] = *static_cast<const Real*>(work_.data(work_.type()));
    if (defect_ == "heats" || defect_ == "adds_air") combine(air_, air_, 0, 1 + 1e-6);
    if (defect_ == "cancels") {
      combine(work_, work_, 0, 1, 1e4);
      combine(work_, work_, 0, 1, -1e4);
    }
    if (defect_ == "hangs" && step.grid().ranks().rank() == 1) std::this_thread::sleep_for(std::chrono::minutes(5));
    if (defect_ == "none") std::fputs("talk with no end of line ", stdout);
  }

  inline static int shared_runs_ = 0;
  inline static double shared_gravity_ = 0;
  std::string defect_;
  int runs_ = 0;
  double weight_ = 0.5;
  Real host_[1024] = {};
  std::vector<std::string> labels_;
  Field<const Real> input_;
  Field<Real> output_, memory_, work_, air_;
};

/// Imports fields with ranges, units and levels drawn from the seed, and throws unless each varies in space and time.
template <class Real>
class Picky final : public Component {
 public:
  void declare(Declarations& d) override {
    constexpr const char* units[] = {"1", "K", "degC", "hPa", "ppm", "g kg-1", "W m-2", "m", "kg m-2 h-1", "furlongs"};
    std::mt19937 random(d.service<Seed>().value);
    for (int i = 0; i < 60; ++i) {
      const std::string name = "field_" + std::to_string(i);
      FieldKind kind{name, units[random() % std::size(units)], static_cast<Levels>(random() % 3)};
      const double size = std::pow(10.0, static_cast<double>(random() % 16) - 8);
      const double lowest = size * (static_cast<double>(random() % 5) - 3);
      if (random() % 3 > 0) kind.lowest = lowest;
      if (random() % 3 > 0) kind.highest = lowest + size;
      const Field<const Real> field = d.imports<Real>(kind);
      fields_.push_back(field);
    }
    const Field<const std::int32_t> category = d.imports<std::int32_t>({"category", "1", Levels::none, 1, 9});
    fields_.push_back(category);
    earlier_.resize(fields_.size());
  }

  void run(const Step& /*step*/) override {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const std::vector<double> values = to_host_as_double(fields_[i]);
      if (values == earlier_[i] || values == std::vector(values.size(), values.front()))
        throw RunError("field " + std::to_string(i) + " does not vary.");
      earlier_[i] = values;
    }
  }

 private:
  std::vector<AnyField> fields_;
  std::vector<std::vector<double>> earlier_;
};

/// A built-in component whose results are tampered with.
class Spoilt final : public Component {
 public:
  explicit Spoilt(std::unique_ptr<Component> sound) : sound_(std::move(sound)) {}

  std::shared_ptr<const Grid> make_grid(Declarations& d) override {
    auto grid = std::make_shared<Grid>(*sound_->make_grid(d));
    if (d.flag("large_cell").or_default(false)) grid->area.front() *= 1.001;
    return grid;
  }
  void declare(Declarations& d) override {
    defect_ = d.text("defect").or_default("none");
    sound_->declare(d);
    declared_ = static_cast<const detail::Declaration*>(&d);
  }
  void initialize(const Step& step) override { sound_->initialize(step); }
  void cold_start(const Step& step) override {
    sound_->cold_start(step);
    if (defect_ == "drops_forcing") kept_ = to_host_as_double(field(fields::northward_wind));
  }

  void run(const Step& step) override {
    using namespace fields;
    if (defect_ == "drops_forcing") upload(field(northward_wind), kept_);
    if (defect_ == "wrong_sign" || defect_ == "deaf") kept_ = to_host_as_double(field(surface_temperature));
    sound_->run(step);
    if (defect_ == "drops_forcing") kept_ = to_host_as_double(field(northward_wind));
    if (defect_ == "leaks") scale(humidity_mixing_ratio, 1 - 1e-5);
    if (defect_ == "tall") scale(geopotential_height_at_faces, 1.005);
    if (defect_ == "dry_ground") scale(surface_air_pressure, 0.998);
    if (defect_ == "doubled_heating") scale(air_temperature, 2);
    if (defect_ == "upward_share") scale(surface_downward_heat_flux, -1);
    if (defect_ == "negative_flux") scale(toa_outgoing_longwave_flux, -1);
    if (defect_ == "glows") scale(surface_downwelling_shortwave_flux_in_air, 1, 1);
    if (defect_ == "bright_sun") scale(toa_incoming_shortwave_flux, 2);
    if (defect_ == "deaf") upload(field(surface_temperature), kept_);
    if (defect_ == "wrong_sign") {
      std::vector<double> values = to_host_as_double(field(surface_temperature));
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = 2 * kept_[i] - values[i];
      upload(field(surface_temperature), values);
    }
  }

 private:
  AnyField field(const FieldKind& kind) const {
    for (const detail::FieldDeclaration& field : declared_->fields()) {
      if (field.name == kind.name && field.verb != detail::Verb::imports) return field.field;
    }
    throw RunError("the defect does not suit this type.");
  }
  void scale(const FieldKind& kind, double factor, double offset = 0) const {
    combine(field(kind), field(kind), 0, factor, offset);
  }

  std::unique_ptr<Component> sound_;
  std::string defect_;
  const detail::Declaration* declared_ = nullptr;
  std::vector<double> kept_;
};

}  // namespace
}  // namespace ferrel

int main(int count, char** words) {
  using namespace ferrel;
  Registry registry = builtin_registry();
  registry.add<RunningMean>("mean", "");
  registry.add<Picky>("picky", "");
  for (const std::string name : {"spectral_element", "gray", "slab_ocean"}) {
    const ComponentType sound = *registry.find(name);
    registry.add({"spoilt_" + sound.role.name, sound.role, "",
                  [sound](Precision precision) { return std::make_unique<Spoilt>(sound.make(precision)); }});
  }
  return verify_program({words + 1, words + count}, registry);
}
