#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "framework/component/registry.hpp"

namespace boost::serialization {
class access;
}

namespace ferrel {

namespace detail {
class Plan;
struct Member;
}  // namespace detail

/// One component outside a model, with its own memory for every field that it declares. The caller stands in for the
/// coupler: it sets the imports, and nothing is converted, averaged, applied or range-checked. `adapt` can move it.
///
///     LoneComponent radiation(*device, experiment, "radiation", registry, Precision::f32, services);
///     upload(radiation.field("air_temperature"), temperatures);
///     radiation.run();
class LoneComponent {
 public:
  /// Takes the component of that name from an experiment, which need list no other but a core for the grid. Allocates
  /// and initializes it. Imports start at their defaults, and all else at zero.
  LoneComponent(Device& device, const Setting& experiment, const std::string& name, const Registry& registry,
                Precision precision, Services services = {});
  LoneComponent(LoneComponent&&) noexcept;
  LoneComponent& operator=(LoneComponent&&) noexcept;
  ~LoneComponent();

  /// All but scratch, in the component's own units. A rate is `tendency_of_<field>`.
  const std::map<std::string, AnyField>& fields() const { return fields_; }
  AnyField field(const std::string& name) const;

  void cold_start();
  /// Queues one run, and moves the clock on by the component's period.
  void run();

  const Clock& clock() const;
  Device& device() const { return *device_; }

 private:
  friend class boost::serialization::access;
  LoneComponent();

  /// The component is made anew and its fields move, each to the type that the new one declares.
  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    constexpr bool is_loading = Archive::is_loading::value;
    std::int64_t steps = is_loading ? 0 : clock().steps();
    archive & make_plan_ & name_ & precision_ & device_ & steps;
    if constexpr (is_loading) {
      precision_ = archive.precision().value_or(precision_);
      declare(steps);
    }
    for (const auto& entry : fields_) {
      with_type(entry.second.type(), [&]<class T>(T) {
        Field<T> field(entry.second);
        archive & field;
        if (is_loading) entry.second.share(field);
      });
    }
    if constexpr (is_loading) initialize_keeping_values();
  }

  void declare(std::int64_t steps);
  void initialize();
  void initialize_keeping_values();
  Step step() const;

  std::function<std::unique_ptr<detail::Plan>(Precision, detail::Faults&)> make_plan_;
  std::string name_;
  Precision precision_ = Precision::f32;
  std::shared_ptr<Device> device_;
  std::unique_ptr<detail::Faults> faults_;  // the plan points to it
  std::unique_ptr<detail::Plan> plan_;
  const detail::Member* member_ = nullptr;
  std::map<std::string, AnyField> fields_;
  std::vector<std::pair<AnyField, AnyField>> aliases_;  // a handle, and the field whose memory it shares
};

}  // namespace ferrel
