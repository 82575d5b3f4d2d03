#include "experiments/verify/watch.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "components/common/noise.hpp"
#include "experiments/verify/heap_counter.hpp"
#include "framework/component/box_core.hpp"
#include "framework/component/supplier.hpp"
#include "framework/grid/cells.hpp"

namespace ferrel::detail::verify {
namespace {

using Fields = std::deque<FieldDeclaration>;

/// Whole numbers stay: they are exact in any precision, and may be counts or categories.
std::vector<double> stirred(std::vector<double> values, const FieldDeclaration& field, double part, Seed seed) {
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (values[i] != std::round(values[i]))
      values[i] = std::clamp(values[i] * (1 + part * noise(seed, i, 0)), field.lowest, field.highest);
  }
  return values;
}

/// Scratch starts at zero in any case, so that a fault in its use is the same in every run.
void prepare(const Watch& watch, const Fields& fields, Call::Method method) {
  const bool replays = watch.replay != nullptr && method != Call::Method::initialize;
  std::size_t sample = 0;
  for (const FieldDeclaration& field : fields) {
    if (field.verb == Verb::scratch) {
      const double value = watch.scratch.value_or(0);
      if (watch.scratch || method == Call::Method::initialize)
        fill(field.field, std::isnan(value) && !is_real(field.field.type()) ? -1 : value);
      continue;
    }
    if (replays) {
      const std::vector<double>& values = watch.replay->at(watch.calls.size()).samples.at(sample).before;
      const Seed seed{watch.calls.size() * fields.size() + sample};
      // A double would not hold every 64-bit integer, and integers need no help to agree.
      if (is_real(field.field.type()))
        upload(field.field, watch.stir > 0 ? stirred(values, field, watch.stir, seed) : values);
    }
    ++sample;
  }
}

void observe(Watch& watch, const Fields& fields, Call::Method method, const Step& step,
             const std::function<void()>& work) {
  prepare(watch, fields, method);
  Call call{method, step.clock().steps() + 1, step.seconds()};
  for (const FieldDeclaration& field : fields) {
    if (field.verb != Verb::scratch)
      call.samples.push_back({field.name, field.verb, field.unit, to_host_as_double(field.field)});
  }
  if (watch.heat_capacity && call.is_stepping()) call.heat_capacity = watch.heat_capacity();
  if (method == Call::Method::initialize) watch.grid = step.grid();

  Device& device = step.device();
  const Index allocations = device.memory().statistics().allocations;
  const Index copies = device.copies(CopyFor::field);
  const Index file_copies = device.copies(CopyFor::output);
  if (watch.heap != nullptr && call.is_stepping()) {
    const int blocks = watch.heap->count(work);
    if (device.copies(CopyFor::output) == file_copies) call.heap_blocks = blocks;  // a file's library may allocate
  } else {
    work();
  }
  call.allocations = device.memory().statistics().allocations - allocations;
  call.copies = device.copies(CopyFor::field) - copies;

  auto sample = call.samples.begin();
  for (const FieldDeclaration& field : fields) {
    if (field.verb != Verb::scratch) (sample++)->after = to_host_as_double(field.field);
  }
  watch.calls.push_back(std::move(call));
}

/// Passes every call on. The coupler asks what a component derives from, so each such base has its class below.
template <class Base>
class Watched : public Base {
 public:
  Watched(std::unique_ptr<Component> inner, std::string name, std::shared_ptr<Watch> watch)
      : inner_(std::move(inner)), name_(std::move(name)), watch_(std::move(watch)) {}

  std::shared_ptr<const Grid> make_grid(Declarations& d) override { return inner_->make_grid(d); }
  void declare(Declarations& d) override {
    inner_->declare(d);
    note_fields(d);
  }
  void declare_dependent(Declarations& d) override {
    inner_->declare_dependent(d);
    note_fields(d);
  }
  void initialize(const Step& step) override { call(Call::Method::initialize, &Component::initialize, step); }
  void cold_start(const Step& step) override { call(Call::Method::cold_start, &Component::cold_start, step); }
  void run(const Step& step) override { call(Call::Method::run, &Component::run, step); }
  bool runs_between() const override { return inner_->runs_between(); }
  void run_between(const Step& step) override { call(Call::Method::run_between, &Component::run_between, step); }
  void settle(const Step& step) override { inner_->settle(step); }
  void finalize(const Step& step) override { inner_->finalize(step); }

 protected:
  std::unique_ptr<Component> inner_;

 private:
  /// A lag later puts other fields in the declarations, in place of those that the subject writes.
  void note_fields(const Declarations& d) {
    if (d.name() == name_) fields_ = static_cast<const Declaration&>(d).fields();
  }

  void call(Call::Method method, void (Component::*function)(const Step&), const Step& step) {
    const auto work = [&] { (*inner_.*function)(step); };
    if (!fields_) return work();
    observe(*watch_, *fields_, method, step, work);
  }

  std::string name_;
  std::shared_ptr<Watch> watch_;
  std::optional<Fields> fields_;  // none in another component of the subject's type
};

class WatchedBox final : public Watched<BoxCore> {
 public:
  using Watched::Watched;
  BoxGrid make_box(Declarations& d) override { return static_cast<BoxCore&>(*inner_).make_box(d); }
};

class WatchedCore final : public Watched<Component>, public CellSupplier {
 public:
  using Watched::Watched;
  Cells cells() const override { return dynamic_cast<CellSupplier&>(*inner_).cells(); }
  MeshMaker mesh_maker() const override { return dynamic_cast<CellSupplier&>(*inner_).mesh_maker(); }
};

class WatchedSupplier final : public Watched<Component>, public Supplier {
 public:
  using Watched::Watched;
  std::string name_for(const Setting& entry) const override { return dynamic_cast<Supplier&>(*inner_).name_for(entry); }
};

}  // namespace

std::string Sample::label() const {
  if (verb == Verb::tendency_of) return "the tendency of " + name;
  return verb == Verb::adds_to ? "its share of " + name : name;
}

std::string Call::when() const {
  if (is_stepping()) return "in step " + std::to_string(step);
  return method == Method::initialize ? "in initialize" : "in cold_start";
}

ComponentType watched(ComponentType type, const std::string& name, const std::shared_ptr<Watch>& watch) {
  type.make = [make = type.make, name, watch](Precision precision) -> std::unique_ptr<Component> {
    std::unique_ptr<Component> inner = make(precision);
    if (dynamic_cast<BoxCore*>(inner.get()) != nullptr)
      return std::make_unique<WatchedBox>(std::move(inner), name, watch);
    if (dynamic_cast<CellSupplier*>(inner.get()) != nullptr)
      return std::make_unique<WatchedCore>(std::move(inner), name, watch);
    if (dynamic_cast<Supplier*>(inner.get()) != nullptr)
      return std::make_unique<WatchedSupplier>(std::move(inner), name, watch);
    return std::make_unique<Watched<Component>>(std::move(inner), name, watch);
  };
  return type;
}

}  // namespace ferrel::detail::verify
