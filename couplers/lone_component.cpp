#include "couplers/lone_component.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "couplers/plan.hpp"
#include "couplers/set_aside.hpp"

namespace ferrel {

LoneComponent::LoneComponent(Device& device, const Setting& experiment, const std::string& name,
                             const Registry& registry, Precision precision, Services services)
    : make_plan_([experiment, registry, services = std::move(services)](Precision reals, detail::Faults& faults) {
        return std::make_unique<detail::Plan>(experiment, registry, reals, services, faults);
      }),
      name_(name),
      precision_(precision),
      device_(device.shared_from_this()) {
  declare(0);
  plan_->surroundings.grid->ranks().together([&] {
    for (const auto& entry : fields_) {
      entry.second.allocate(device);
      fill(entry.second, 0);
    }
  });
  for (const detail::FieldDeclaration& declared : member_->declared->fields()) {
    if (declared.fallback && declared.field.has_memory()) fill(declared.field, *declared.fallback);
  }
  initialize();
}

LoneComponent::LoneComponent() = default;
LoneComponent::LoneComponent(LoneComponent&&) noexcept = default;
LoneComponent& LoneComponent::operator=(LoneComponent&&) noexcept = default;
LoneComponent::~LoneComponent() = default;

void LoneComponent::declare(std::int64_t steps) {
  faults_ = std::make_unique<detail::Faults>();
  plan_ = make_plan_(precision_, *faults_);
  faults_->throw_if_any();
  plan_->clock->advance(steps);

  std::vector<std::string> names;
  for (const detail::Member& member : plan_->members) {
    if (member.is_stream) continue;
    names.push_back(member.name());
    if (member.name() == name_) member_ = &member;
  }
  if (member_ == nullptr) {
    throw InputError(
        fmt::format("The experiment has no component named '{}'.{} A component's name is its role, or else its type.",
                    name_, detail::did_you_mean(name_, names)));
  }

  const std::deque<detail::FieldDeclaration>& all = member_->declared->fields();
  for (auto declared = all.begin(); declared != all.end(); ++declared) {
    if (declared->verb == detail::Verb::scratch) continue;
    const auto first =
        std::find_if(all.begin(), declared, [&](const auto& other) { return detail::are_one(other, *declared); });
    if (first != declared) {
      aliases_.emplace_back(declared->field, first->field);
      continue;
    }
    const std::string name = (declared->verb == detail::Verb::tendency_of ? "tendency_of_" : "") + declared->name;
    std::string unique = name;
    for (int count = 2; fields_.contains(unique); ++count) unique = fmt::format("{} ({})", name, count);
    fields_.emplace(unique, declared->field);
  }
}

void LoneComponent::initialize() {
  for (const auto& [handle, field] : aliases_) handle.share(field);
  plan_->surroundings.grid->ranks().together([&] {
    for (const detail::FieldDeclaration& declared : member_->declared->fields()) {
      if (declared.verb == detail::Verb::scratch) declared.field.allocate(*device_);
    }
  });
  member_->component->initialize(step());
}

/// A component may set what it owns when it is initialized.
void LoneComponent::initialize_keeping_values() {
  detail::SetAside before;
  plan_->surroundings.grid->ranks().together([&] {
    for (const auto& entry : fields_) before.add(entry.second);
  });
  initialize();
  before.put_back();
  device_->synchronize();
  before = {};
  device_->memory().release_unused();
}

Step LoneComponent::step() const {
  return {*device_, clock(), member_->period_steps * clock().step(), false, plan_->surroundings, [] {}};
}

AnyField LoneComponent::field(const std::string& name) const {
  if (const auto found = fields_.find(name); found != fields_.end()) return found->second;
  std::vector<std::string> names;
  for (const auto& entry : fields_) names.push_back(entry.first);
  throw InputError(fmt::format("{} has no field '{}'.{}", name_, name, detail::did_you_mean(name, names)));
}

void LoneComponent::cold_start() { member_->component->cold_start(step()); }

void LoneComponent::run() {
  member_->component->run(step());
  plan_->clock->advance(member_->period_steps);
}

const Clock& LoneComponent::clock() const { return *plan_->clock; }

}  // namespace ferrel
