#pragma once

// Components that do nothing but what a test of the coupler asks of them.

#include <numbers>

#include "components/common/planet.hpp"
#include "components/common/roles.hpp"
#include "couplers/exchange.hpp"
#include "io/experiment_file.hpp"
#include "tests/support/models.hpp"

namespace ferrel::testing {

inline constexpr double layer_mass = 4000;  // [kg m-2]

/// Three columns of still air at 30S, 0 and 30N, in either order.
class StillAir final : public Component {
 public:
  std::shared_ptr<const Grid> make_grid(Declarations& d) override {
    const bool reversed = d.flag("reversed").or_default(false);
    Grid grid{std::make_shared<Space>(
        Space{"columns", 3, reversed ? std::vector<Index>{2, 1, 0} : std::vector<Index>{0, 1, 2}})};
    for (const Index column : grid.space->global_index) {
      grid.latitude.push_back(static_cast<double>(column - 1) * std::numbers::pi / 6);
      grid.longitude.push_back(std::numbers::pi / 2);
      grid.area.push_back(d.service<Planet>().area() / 3);
    }
    return std::make_shared<Grid>(grid);
  }
  void declare(Declarations& d) override {
    for (const FieldKind& kind : roles::dynamics().fields) {
      const Field<double> field = d.owns<double>(kind);
      if (kind.name == "air_temperature") temperature_ = field;
      if (kind.name == "dry_air_mass") mass_ = field;
    }
    d.longest_step(1000);
  }
  void cold_start(const Step& step) override {
    std::vector<double> temperature;
    for (int k = 0; k < step.levels(); ++k) {
      for (const Index column : step.grid().space->global_index)
        temperature.push_back(250.0 + 10.0 * static_cast<double>(column) + k);
    }
    upload(temperature_, temperature);
    fill(mass_, layer_mass);
  }
  void run(const Step& /*step*/) override {}

 private:
  Field<double> temperature_;
  Field<double> mass_;
};

/// Does to a field what its options say. What it writes is `value` + `growth` x (the step's number).
class Actor final : public Component {
 public:
  void declare(Declarations& d) override {
    const std::string verb = d.text("verb").required();
    const std::string name = d.text("field").required();
    const std::string unit = d.text("unit").or_default("K");
    const FieldKind kind{name, unit, name == "air_temperature" ? Levels::centres : Levels::none, -1e9,
                         d.option("most").or_default(1e9)};
    value_ = d.option("value").or_default(0);
    growth_ = d.option("growth").or_default(0);
    if (verb == "owns") written_ = d.owns<double>(kind).supplied_by_user();
    if (verb == "updates") written_ = d.updates<double>(kind);
    if (verb == "adds_to") written_ = d.adds_to<double>(kind);
    if (verb == "tendency_of") written_ = d.tendency_of<double>(kind, unit);
    if (verb == "imports") read_ = d.imports<float>(kind);
    if (verb == "optional") read_ = d.imports<float>(kind).or_default(value_);
    if (verb == "mean") {
      read_ = d.imports<float>(kind).time_mean();
      d.runs_at_end_of_period();
    }
    spans_ = d.state<double>("spans", Shape{1, 1}, nullptr);
    seen_ = d.state<float>("seen", 1);
    claim_ = d.option("claims").optional();
    if (claim_) {
      flux_ = d.state<double>("flux", 1);
      d.budget_flux(Budget::energy, "claimed", flux_);
    }
  }
  void run(const Step& step) override {
    if (written_.has_memory()) fill(written_, value_ + growth_ * static_cast<double>(step.clock().steps()));
    if (read_.has_memory() && read_.shape().rows == 1) copy(read_, seen_);
    detail::combine(spans_, spans_, 0, 1, step.seconds());
    if (claim_) fill(flux_, *claim_);
  }

 private:
  double value_ = 0;
  double growth_ = 0;
  std::optional<double> claim_;
  Field<double> written_;
  Field<double> flux_;
  Field<double> spans_;  // [s] that its runs have covered
  Field<const float> read_;
  Field<float> seen_;
};

inline const Registry& registry() {
  static const Registry types = [] {
    Registry all;
    all.add({"single_column", roles::dynamics(), "", [](Precision) { return std::make_unique<StillAir>(); }});
    all.add({"actor", {}, "", [](Precision) { return std::make_unique<Actor>(); }});
    all.add({"understudy", {}, "", [](Precision) { return std::make_unique<Actor>(); }});
    all.add({"false_surface", roles::surface(), "", [](Precision) { return std::make_unique<Actor>(); }});
    return all;
  }();
  return types;
}

inline Model model_of(const std::vector<std::string>& components, const std::string& top = "duration: 2 h") {
  std::string text = "levels: 2\n" + top + "\ncomponents:\n";
  for (const std::string& entry : components)
    text += entry.starts_with("type") ? "- {" + entry + "}\n" : "- {type: actor, " + entry + "}\n";
  return {parse_yaml(text, "test.yaml"), registry(), Precision::f64};
}

}  // namespace ferrel::testing
