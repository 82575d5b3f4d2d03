#include "components/spectral_element/halo_plan.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

namespace ferrel::spectral_element::detail {
namespace {

/// Calls `body(sphere, parts, plans)` for small grids on one rank to more ranks than elements.
template <class Body>
void for_seeded_splits(const Body& body) {
  std::vector<std::pair<int, int>> cases{{1, 1}, {1, 6}, {1, 7}, {2, 25}, {4, 2}, {9, 5}};
  std::mt19937 random(5);
  for (int trial = 0; trial < 30; ++trial) {
    const int edge = 1 + static_cast<int>(random() % 9);
    cases.emplace_back(edge, 1 + random() % (trial % 2 == 0 ? 12 : 9 * edge * edge));
  }
  for (const auto& [edge, ranks] : cases) {
    SCOPED_TRACE(testing::Message() << "edge " << edge << ", ranks " << ranks);
    const CubedSphere sphere(edge, 3);
    std::vector<Partition> parts;
    std::vector<HaloPlan> plans;
    for (int rank = 0; rank < ranks; ++rank) plans.emplace_back(sphere, parts.emplace_back(sphere, rank, ranks));
    body(sphere, parts, plans);
  }
}

TEST(Partition, GivesEachElementAndColumnToOneRankInEvenShares) {
  for_seeded_splits([](const CubedSphere& sphere, const std::vector<Partition>& parts, const auto& /*plans*/) {
    int element = 0;
    std::int64_t column = 0;
    for (int rank = 0; rank < std::ssize(parts); ++rank) {
      const Partition& part = parts[rank];
      ASSERT_EQ(part.first_element(), element);
      ASSERT_EQ(part.first_column(), column);
      ASSERT_NEAR(part.elements(), sphere.elements() / static_cast<double>(parts.size()), 0.999);
      for (int own = 0; own < part.elements(); ++own) ASSERT_EQ(parts[0].rank_of(element++), rank);
      for (const Node owner : part.columns()) ASSERT_EQ(sphere.column(owner), column++);
    }
    EXPECT_EQ(element, sphere.elements());
    EXPECT_EQ(column, 9 * sphere.elements() + 2);  // Euler's formula
  });
}

TEST(Partition, HasInItsHaloEveryElementThatSharesANodeWithItsOwn) {
  for_seeded_splits([](const CubedSphere& sphere, const std::vector<Partition>& parts, const auto& /*plans*/) {
    for (const Partition& part : parts) {
      for (int node = 0; node < 16 * part.elements(); ++node) {
        const Copies copies = sphere.copies({part.first_element() + node / 16, node % 16});
        for (int copy = 0; copy < copies.count; ++copy) {
          const int element = copies.nodes[copy].element;
          ASSERT_TRUE(part.holds(element) || std::ranges::binary_search(part.halo(), element));
        }
      }
    }
  });
}

TEST(Partition, PiecesAreCompact) {
  // A square of 8 x 8 elements has a halo of 36; a row of 64 would have 134.
  const CubedSphere sphere(32, 3);
  for (int rank = 0; rank < 96; ++rank) EXPECT_LE(Partition(sphere, rank, 96).halo().size(), 36U);
}

TEST(Partition, NumbersColumnsPastTwoToTheThirtyFirst) {
  const CubedSphere sphere(500, 40);
  constexpr std::int64_t columns = 6LL * 500 * 500 * 40 * 40 + 2;
  static_assert(columns > std::numeric_limits<int>::max());
  EXPECT_EQ(sphere.columns(), columns);
  constexpr int ranks = 1'000'000;  // and so is elements times ranks
  const Partition last(sphere, ranks - 1, ranks);
  EXPECT_EQ(last.first_column() + std::ssize(last.columns()), columns);
  EXPECT_EQ(sphere.column(last.columns().back()), columns - 1);
  EXPECT_EQ(last.rank_of(sphere.elements() - 1), ranks - 1);
  EXPECT_THROW(CubedSphere(19'000, 3), std::invalid_argument);
}

TEST(HaloPlan, EachRankSendsWhatItsNeighbourExpects) {
  for_seeded_splits([](const auto& /*sphere*/, const auto& /*parts*/, const std::vector<HaloPlan>& plans) {
    std::map<std::pair<int, int>, std::vector<Node>> sent, received;
    for (int rank = 0; rank < std::ssize(plans); ++rank) {
      for (const HaloPlan::Neighbour& neighbour : plans[rank].neighbours()) {
        ASSERT_TRUE(sent.emplace(std::pair{rank, neighbour.rank}, neighbour.sent).second);
        received[{neighbour.rank, rank}] = neighbour.received;
      }
    }
    EXPECT_TRUE(sent == received);
  });
}

TEST(HaloPlan, HoldsEveryCopyOfItsPointsOnceAndNothingElse) {
  for_seeded_splits([](const CubedSphere& sphere, const auto& parts, const std::vector<HaloPlan>& plans) {
    for (std::size_t rank = 0; rank < plans.size(); ++rank) {
      const Partition& part = parts[rank];
      const HaloPlan& plan = plans[rank];
      std::set<Node> needed;
      std::set<int> boundary;
      for (int node = 0; node < 16 * part.elements(); ++node) {
        const Copies copies = sphere.copies({part.first_element() + node / 16, node % 16});
        for (int copy = 0; copy < copies.count; ++copy) {
          needed.insert(copies.nodes[copy]);
          if (!part.holds(copies.nodes[copy].element)) boundary.insert(node / 16);
        }
      }
      std::set<int> places;
      for (const Node node : needed) places.insert(16 * plan.place(node).slot + plan.place(node).node);
      std::size_t held = std::size_t{16} * part.elements();
      for (const HaloPlan::Neighbour& neighbour : plan.neighbours()) held += neighbour.received.size();
      ASSERT_EQ(held, needed.size());
      ASSERT_EQ(places.size(), needed.size());
      ASSERT_TRUE(places.empty() || *places.rbegin() / 16 == plan.slots() - 1);
      ASSERT_TRUE(std::ranges::equal(plan.boundary(), boundary));
      for (const int slot : plan.interior()) ASSERT_TRUE(boundary.insert(slot).second);
      ASSERT_EQ(std::ssize(boundary), part.elements());
    }
  });
}

TEST(HaloPlan, AFaceTradesOneRowOfNodesWithEachOfFourOthers) {
  const CubedSphere sphere(8, 3);
  const HaloPlan plan(sphere, Partition(sphere, 2, 6));
  ASSERT_EQ(plan.neighbours().size(), 4U);
  for (const HaloPlan::Neighbour& neighbour : plan.neighbours()) EXPECT_EQ(neighbour.sent.size(), 8U * 4);
  EXPECT_EQ(plan.boundary().size(), 8U * 8 - 6 * 6);
  EXPECT_EQ(plan.slots(), 8 * 8 + 4 * 2);
}

}  // namespace
}  // namespace ferrel::spectral_element::detail
