#include "couplers/shipment.hpp"

#include <gmock/gmock.h>

#include "adapters/cargo.hpp"  // one library holds both, so they must not give two types one name

namespace ferrel::detail {
namespace {

using ::testing::ElementsAre;

std::vector<Index> rows_of(const Shipment::Fields& fields) {
  std::vector<Index> rows;
  for (const AnyField& field : fields) rows.push_back(field.shape().rows);
  return rows;
}

TEST(Manifest, SortsFieldsByWhoMayChangeThem) {
  const Surroundings around{.grid = std::make_shared<Grid>(Grid::single_column(0, 0, 1)), .levels = 2};
  Faults faults;
  Declaration d("guest", "guest", Setting::map(), faults, around);
  d.imports<double>({"read", "1", Levels::none});
  d.updates<double>({"changed", "1", Levels::centres});
  d.owns<double>({"written", "1", Levels::faces});
  d.state<double>("kept", 4);
  d.scratch<double>("spare", Shape{5, 1});

  const Manifest manifest(d);
  EXPECT_THAT(rows_of(manifest.imports), ElementsAre(1, 2));
  EXPECT_THAT(rows_of(manifest.results), ElementsAre(2, 3));
  EXPECT_THAT(rows_of(manifest.state), ElementsAre(3, 4));
}

}  // namespace
}  // namespace ferrel::detail
