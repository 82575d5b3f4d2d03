#pragma once

// All that a model needs to go on from between two steps, free of any file format.

#include <cstdint>
#include <string>
#include <vector>

#include "framework/field/field.hpp"
#include "framework/settings/setting.hpp"
#include "framework/time/duration.hpp"

namespace ferrel {

enum class StateKind {
  model,    ///< What `state_hash` covers.
  output,   ///< Half-finished records.
  coupler,  ///< Budgets, and whose turn it is.
  grid,     ///< longitude, latitude and area, by which a restart knows the grid.
};

/// A named array. It is split among ranks as `field.space()` says; with no space every rank holds the same values.
struct StateField {
  std::string name;  ///< Unique within its kind. Any text.
  StateKind kind = StateKind::model;
  std::string unit;
  AnyField field;
  bool points_along_rows = false;  ///< The space's points are runs of equally many rows, and not the columns.
};

/// Where a model stands.
struct Moment {
  Setting experiment;  ///< Resolved.
  Precision precision = Precision::f32;
  std::int64_t steps = 0;
  Duration elapsed{0};
  std::string date;  ///< As `to_string(Date)` gives it.
  std::uint64_t state_hash = 0;
};

/// The fields are the model's own, so they change with its next step.
struct Snapshot {
  Moment moment;
  std::vector<StateField> fields;
  Communicator ranks;
};

/// What is known of an array without reading it. The shape is that of all ranks' points together.
struct StoredField {
  std::string name;
  StateKind kind = StateKind::model;
  std::string unit;
  ValueType type = ValueType::f64;
  Shape shape;
  std::string space;  ///< Its name; empty if the array is replicated.
  bool points_along_rows = false;
};

namespace detail {
/// All ranks call it.
StoredField description_of(const StateField& field);
}  // namespace detail

/// What a model can resume from: a checkpoint, or another model.
class StateSource {
 public:
  StateSource() = default;
  StateSource(const StateSource&) = delete;
  StateSource& operator=(const StateSource&) = delete;
  virtual ~StateSource() = default;

  virtual std::string name() const = 0;  ///< For messages.
  virtual const Moment& moment() const = 0;
  virtual const std::vector<StoredField>& fields() const = 0;
  /// Fills this rank's points of a field from the array of its name, kind and shape, and converts between f32 and f64.
  /// Padding repeats the last column. All ranks call it.
  virtual void read(const StateField& target) const = 0;
};

}  // namespace ferrel
