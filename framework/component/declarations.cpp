#include "framework/component/declarations.hpp"

#include <algorithm>

#include "framework/grid/axis.hpp"

namespace ferrel {

Shape Declarations::shape_of(Levels levels) const {
  if (levels == Levels::global) return {1, 1};
  const int rows = levels == Levels::none ? 1 : around_->levels + (levels == Levels::faces ? 1 : 0);
  return {rows, grid().columns()};
}

std::shared_ptr<const Space> Declarations::space_of(Levels levels) const {
  return levels == Levels::global ? nullptr : grid().space;
}

detail::FieldDeclaration& Declarations::exchange(Verb verb, const FieldKind& kind, ValueType type) {
  Shape shape = shape_of(kind.levels);
  if (kind.axis != nullptr) shape.columns = std::ssize(kind.axis->values);
  const std::shared_ptr<const Space> space = kind.axis != nullptr ? nullptr : space_of(kind.levels);
  return fields_.emplace_back(FieldDeclaration{.verb = verb,
                                               .name = std::string(kind.name),
                                               .unit = std::string(kind.unit),
                                               .levels = kind.levels,
                                               .lowest = kind.lowest,
                                               .highest = kind.highest,
                                               .field = AnyField(type, shape, space),
                                               .space = space,
                                               .axis = kind.axis});
}

AnyField Declarations::keep(Verb verb, std::string_view name, ValueType type, Shape shape,
                            const std::shared_ptr<const Space>& space, bool points_along_rows) {
  fields_.push_back({.verb = verb,
                     .name = std::string(name),
                     .field = AnyField(type, shape, space),
                     .space = space,
                     .points_along_rows = points_along_rows});
  return fields_.back().field;
}

std::optional<FieldKind> Declarations::find(std::string_view field) const {
  const auto found = std::ranges::find(around_->offered, field, &FieldDeclaration::name);
  if (found == around_->offered.end()) return std::nullopt;
  return FieldKind{.name = found->name, .unit = found->unit, .levels = found->levels, .axis = found->axis};
}

std::vector<std::string> Declarations::field_names() const {
  std::vector<std::string> names;
  names.reserve(around_->offered.size());
  for (const FieldDeclaration& field : around_->offered) names.push_back(field.name);
  return names;
}

bool Declarations::is_changed(std::string_view field) const {
  return std::ranges::find(around_->changed, field) != around_->changed.end();
}

}  // namespace ferrel
