#include "framework/component/snapshot.hpp"

#include <array>

namespace ferrel {

StoredField detail::description_of(const StateField& field) {
  StoredField stored{field.name, field.kind, field.unit, field.field.type(), field.field.shape()};
  const std::shared_ptr<const Space>& space = field.field.space();
  if (!space) return stored;
  stored.space = space->name;
  stored.points_along_rows = field.points_along_rows;
  if (!field.points_along_rows) {
    stored.shape.columns = space->global_size;
    return stored;
  }
  // A rank without points cannot tell how many rows each has.
  std::array<std::int64_t, 1> rows{stored.shape.rows};
  space->ranks.sum(rows);
  stored.shape.rows = rows[0];
  return stored;
}

}  // namespace ferrel
