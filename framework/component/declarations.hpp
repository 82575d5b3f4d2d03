#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "framework/component/field_kind.hpp"
#include "framework/component/services.hpp"
#include "framework/field/field.hpp"
#include "framework/grid/grid.hpp"
#include "framework/settings/options.hpp"

namespace ferrel {

/// What a conserved budget counts. Fluxes are in kg m-2 s-1 or W m-2.
enum class Budget { dry_mass, water, energy };

namespace detail {

enum class Verb { imports, owns, updates, adds_to, tendency_of, state, scratch };

/// One field, as one component declared it.
struct FieldDeclaration {
  Verb verb = Verb::imports;
  std::string name;
  std::string unit;
  Levels levels = Levels::none;
  double lowest = FieldKind{}.lowest;
  double highest = FieldKind{}.highest;
  AnyField field;
  std::shared_ptr<const Space> space;  ///< The same as `field.space()`.
  bool points_along_rows = false;
  bool time_mean = false;
  bool supplied_by_user = false;
  std::optional<double> fallback;
  const Axis* axis = nullptr;
};

class Declaration;

}  // namespace detail

/// A field being declared. Assign it to a `Field<T>`, which has memory from `initialize` on.
template <class T>
class Declared {
 public:
  explicit Declared(detail::FieldDeclaration& declaration) : declaration_(&declaration) {}

  /// Narrows the valid range, which is checked after each writer runs. An import's range binds the writers too.
  Declared& within(double lowest, double highest) {
    declaration_->lowest = lowest;
    declaration_->highest = highest;
    return *this;
  }
  /// Of an import: the mean over the steps since the component last ran.
  Declared& time_mean() {
    declaration_->time_mean = true;
    return *this;
  }
  /// Of an import: the value everywhere if nobody writes the field.
  Declared& or_default(double value) {
    declaration_->fallback = value;
    return *this;
  }
  /// Of an owned field: warn if nobody reads it.
  Declared& supplied_by_user() {
    declaration_->supplied_by_user = true;
    return *this;
  }

  operator Field<T>() const { return Field<T>(declaration_->field); }

 private:
  detail::FieldDeclaration* declaration_;
};

namespace detail {

struct BudgetTerm {
  Budget budget;
  std::string label;
  AnyField field;
  double factor;
  bool is_store;
};

/// What all components of a model can see while they declare.
struct Surroundings {
  Services services;
  std::shared_ptr<const Grid> grid;
  int levels = 0;
  /// Name, unit and levels of every field that has been declared with a writer, or can be made on demand.
  std::deque<FieldDeclaration> offered;
  std::vector<std::string> changed;
};

}  // namespace detail

/// What a component says about itself: options (see `Options`), fields, budget terms and needs.
/// All declared memory starts at zero, scratch aside.
class Declarations : public Options {
 public:
  Declarations(std::string name, std::string type, Setting options, detail::Faults& faults,
               const detail::Surroundings& surroundings)
      : Options(std::move(type), std::move(options), faults), name_(std::move(name)), around_(&surroundings) {}

  const std::string& name() const { return name_; }
  const Grid& grid() const { return *around_->grid; }
  int levels() const { return around_->levels; }
  /// For `make_grid`, which splits the grid among them.
  const Communicator& ranks() const { return service<Communicator>(); }
  const Services& services() const { return around_->services; }
  template <class T>
  const T& service() const {
    return services().get<T>();
  }

  /// Reads a field, converted to this unit and type. `<component>.tendency_of_<field>` is made on demand.
  template <class T>
  Declared<const T> imports(const FieldKind& kind) {
    return Declared<const T>(exchange(Verb::imports, kind, value_type_of<T>()));
  }
  /// Is a field's one writer. It keeps its values between runs.
  template <class T>
  Declared<T> owns(const FieldKind& kind) {
    return Declared<T>(exchange(Verb::owns, kind, value_type_of<T>()));
  }
  /// Changes another's field in place, in list order.
  template <class T>
  Declared<T> updates(const FieldKind& kind) {
    return Declared<T>(exchange(Verb::updates, kind, value_type_of<T>()));
  }
  /// Sets this component's share, held between its runs, of a field that is the sum of all such shares.
  template <class T>
  Declared<T> adds_to(const FieldKind& kind) {
    return Declared<T>(exchange(Verb::adds_to, kind, value_type_of<T>()));
  }
  /// Sets a rate, in `unit`, that the coupler applies to the field every step and holds between this component's runs.
  /// For air_temperature the unit may be "W m-2": each layer's heating, divided by its heat capacity when applied.
  template <class T>
  Declared<T> tendency_of(const FieldKind& kind, std::string_view unit) {
    return Declared<T>(exchange(Verb::tendency_of, {kind.name, unit, kind.levels}, value_type_of<T>()));
  }

  /// Private memory that survives a restart: `rows` values for each column of the grid.
  template <class T>
  Field<T> state(std::string_view name, Index rows) {
    return Field<T>(keep(Verb::state, name, value_type_of<T>(), {rows, grid().columns()}, grid().space, false));
  }
  /// As above, on another space (null: replicated). Its points are the columns, or else runs of equally many rows.
  template <class T>
  Field<T> state(std::string_view name, Shape shape, const std::shared_ptr<const Space>& space,
                 bool points_along_rows = false) {
    return Field<T>(keep(Verb::state, name, value_type_of<T>(), shape, space, points_along_rows));
  }
  /// Private memory that holds nothing between runs.
  template <class T>
  Field<T> scratch(std::string_view name, Shape shape) {
    return Field<T>(keep(Verb::scratch, name, value_type_of<T>(), shape, nullptr, false));
  }
  template <class T>
  Field<T> scratch(std::string_view name, Levels levels) {
    return Field<T>(keep(Verb::scratch, name, value_type_of<T>(), shape_of(levels), space_of(levels), false));
  }
  /// Memory that `initialize` will take for constants, so that `ferrel check` can count it.
  void expects_bytes(std::size_t bytes) { expected_bytes_ += bytes; }

  /// `factor` times `flux` (one row, by column or a single value; not scratch) enters through this component over its
  /// period. What the air and the component's stores gain beyond such fluxes is reported as its residual.
  void budget_flux(Budget budget, std::string label, const AnyField& flux, double factor = 1) {
    budget_terms_.push_back({budget, std::move(label), flux, factor, false});
  }
  /// The component itself holds `factor` times `amount` (one row), in kg m-2 or J m-2.
  void budget_store(Budget budget, const AnyField& amount, double factor) {
    budget_terms_.push_back({budget, "", amount, factor, true});
  }

  /// Limits the coupling step that is chosen when the experiment gives no `dt`.
  void longest_step(double seconds) { longest_step_ = seconds; }
  /// The period when the experiment gives no `every`; otherwise it is one step.
  void default_period(Duration period) { default_period_ = period; }
  /// Runs in the last step of each period and not the first, so that its time means cover exactly that period.
  void runs_at_end_of_period() { runs_at_end_ = true; }

  /// The core declares after the other components, and output streams after the core. These see what came before.
  std::optional<FieldKind> find(std::string_view field) const;
  std::vector<std::string> field_names() const;
  bool is_changed(std::string_view field) const;  ///< By `updates` or `tendency_of`.

  Shape shape_of(Levels levels) const;

 private:
  friend class detail::Declaration;
  using Verb = detail::Verb;
  using FieldDeclaration = detail::FieldDeclaration;

  std::shared_ptr<const Space> space_of(Levels levels) const;
  FieldDeclaration& exchange(Verb verb, const FieldKind& kind, ValueType type);
  AnyField keep(Verb verb, std::string_view name, ValueType type, Shape shape,
                const std::shared_ptr<const Space>& space, bool points_along_rows);

  std::string name_;
  const detail::Surroundings* around_;
  std::deque<FieldDeclaration> fields_;
  std::vector<detail::BudgetTerm> budget_terms_;
  std::size_t expected_bytes_ = 0;
  std::optional<double> longest_step_;
  std::optional<Duration> default_period_;
  bool runs_at_end_ = false;
};

namespace detail {

/// The coupler's side of `Declarations`: what was said.
class Declaration : public Declarations {
 public:
  using Declarations::Declarations;
  const std::deque<FieldDeclaration>& fields() const { return fields_; }
  const std::vector<BudgetTerm>& budget_terms() const { return budget_terms_; }
  std::size_t expected_bytes() const { return expected_bytes_; }
  std::optional<double> step_limit() const { return longest_step_; }
  std::optional<Duration> usual_period() const { return default_period_; }
  bool runs_at_end() const { return runs_at_end_; }
};

}  // namespace detail
}  // namespace ferrel
