#pragma once

#include <functional>
#include <string>
#include <vector>

#include "components/common/fields.hpp"
#include "components/common/thermodynamics.hpp"
#include "couplers/model.hpp"
#include "tests/support/devices.hpp"

namespace ferrel::testing {

using Profile = std::vector<double>;

/// A device and a precision.
struct Target {
  std::shared_ptr<Device> device = Device::open("cpu", 1);
  Precision precision = Precision::f64;

  /// The tolerance for this precision.
  double pick(double f32, double f64) const { return precision == Precision::f32 ? f32 : f64; }
};

void on_every_target(const std::function<void(const Target&)>& body);

/// A started model of one column, from the text of an experiment less its `duration`.
class Column {
 public:
  /// `family` registers the types under test; the single column and the surfaces are always there.
  Column(const std::string& experiment, const Target& target, void (*family)(Registry&) = nullptr,
         Services services = {});

  Profile get(const FieldKind& kind) const { return to_host_as_double(model_.field(std::string(kind.name))); }
  /// A field's last row: its value, or its lowest level.
  double last(const FieldKind& kind) const { return get(kind).back(); }
  void set(const FieldKind& kind, const Profile& values) const { upload(model_.field(std::string(kind.name)), values); }
  /// Sets a field on layers to a function of their pressure [Pa].
  void set(const FieldKind& kind, const std::function<double(double)>& of_pressure) const;
  void set_relative_humidity(double humidity) const;
  /// Gives temperature, humidity and winds rough and unlikely values.
  void scramble(unsigned seed) const;

  void step(int count = 1);
  const Model& model() const { return model_; }
  Model& model() { return model_; }

  /// Sums over Earth's air, made on the host.
  double water() const;   ///< [kg m-2]
  double energy() const;  ///< [J m-2]

 private:
  Model model_;
};

inline const Thermodynamics<double> earth_air = Thermodynamics<double>::of(Planet{});

}  // namespace ferrel::testing
