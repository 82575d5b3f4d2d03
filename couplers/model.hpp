#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "couplers/reports.hpp"
#include "framework/component/registry.hpp"
#include "framework/component/snapshot.hpp"

namespace ferrel {

struct BoxGrid;

/// Components, coupled as an experiment lists them.
///
///     Model model(experiment, registry, Precision::f32, services);
///     model.start(Device::open("auto"));
///     while (!model.finished()) model.step();
///     model.finish();
///
/// With a `Communicator` among the services it is split among those ranks, which all make the same calls.
class Model {
 public:
  /// Reads the experiment and wires its components; it allocates no field. Throws one InputError with every fault.
  Model(const Setting& experiment, const Registry& registry, Precision precision, Services services = {});
  Model(Model&&) noexcept;
  Model& operator=(Model&&) noexcept;
  ~Model();

  /// Allocates, initializes and sets initial values.
  void start(std::shared_ptr<Device> device);
  /// In place of `start`: goes on from a stored moment, which may be of another device, precision or number of ranks,
  /// or of another experiment on the same grid. Throws InputError if the two cannot be joined.
  BranchReport resume(std::shared_ptr<Device> device, const StateSource& source);
  /// What `resume` would report, or throw. It changes nothing.
  BranchReport differences_from(const StateSource& source) const;
  /// Waits for the device and the range checks, settles the components, and lists all that `resume` needs.
  Snapshot snapshot() const;
  /// A model of the same experiment and services, not yet started.
  Model twin(Precision precision) const;

  /// Queues one coupling step. Throws RunError once a field is found outside its valid range.
  void step();
  bool finished() const { return clock().steps() >= total_steps(); }
  /// Waits for the device, reads the last range checks and finalizes the components.
  void finish();

  const Clock& clock() const;
  std::int64_t total_steps() const;
  const Grid& grid() const;
  const BoxGrid* box() const;  ///< Null on a planet.
  int levels() const;
  Precision precision() const;
  Device& device() const;

  /// The experiment with every default, `dt`, the grid's size and the levels pinned.
  const Setting& resolved() const;
  /// An experiment that was resolved earlier, spelt as `resolved` is wherever the two mean the same. A key that it
  /// lacks stands for that option's default.
  Setting respelt(Setting earlier) const;
  const std::vector<std::string>& warnings() const;
  const WiringReport& wiring() const;

  /// An exchanged field by its name, or `<component>.<state>`, `.held_tendency_of_<field>` or `.share_of_<field>`.
  AnyField field(const std::string& name) const;

  /// Of every field that a restart needs, output streams aside, and the step count. It does not depend on the order or
  /// the split of the columns.
  std::uint64_t state_hash() const;
  std::vector<Timer> timers() const;
  std::vector<BudgetReport> budgets() const;
  /// Device allocations and host-device field copies inside `step`, so far.
  std::int64_t allocations_while_stepping() const;
  std::int64_t copies_while_stepping() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

namespace detail {

/// A type's options and fields when it is given no settings.
ComponentReport describe(const ComponentType& type, const Registry& registry);

}  // namespace detail
}  // namespace ferrel
