#include "couplers/adapt_model.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "adapters/adapt.hpp"

namespace ferrel {
namespace {

/// Offers a model's state to its twin, which is split among the ranks in the same way.
class SnapshotSource final : public StateSource {
 public:
  explicit SnapshotSource(Snapshot snapshot) : snapshot_(std::move(snapshot)) {
    for (const StateField& field : snapshot_.fields) described_.push_back(detail::description_of(field));
  }

  std::string name() const override { return "The model being adapted"; }
  const Moment& moment() const override { return snapshot_.moment; }
  const std::vector<StoredField>& fields() const override { return described_; }

  /// Fields go one at a time, so the target never holds more than one beside its own state.
  void read(const StateField& target) const override {
    const auto source = std::ranges::find_if(snapshot_.fields, [&](const StateField& field) {
      return field.kind == target.kind && field.name == target.name;
    });
    if (source == snapshot_.fields.end()) throw RunError(fmt::format("{} has no field '{}'.", name(), target.name));
    snapshot_.ranks.together([&] {
      Device& device = target.field.device();
      const Precision precision = target.field.type() == ValueType::f32 ? Precision::f32 : Precision::f64;
      copy(adapt(device, *source, precision).field, target.field);
      device.synchronize();
      device.memory().release_unused();
    });
  }

 private:
  Snapshot snapshot_;
  std::vector<StoredField> described_;
};

}  // namespace

Model adapt(Device& device, const Model& model, Precision precision) {
  const SnapshotSource source(model.snapshot());
  Model twin = model.twin(precision);
  twin.resume(device.shared_from_this(), source);
  return twin;
}

Model adapt(Device& device, const Model& model) { return adapt(device, model, model.precision()); }

Model to_host(const Model& model) { return adapt(*detail::host_device(), model); }

}  // namespace ferrel
