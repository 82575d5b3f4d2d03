#pragma once

#include <cstdint>
#include <vector>

#include "components/spectral_element/cubed_sphere.hpp"

namespace ferrel::spectral_element::detail {

/// One rank's run of a mesh's elements, which may be empty, and the halo of elements that touch it. The runs differ
/// by at most one element.
class Partition {
 public:
  Partition(const CubedSphere& sphere, int rank, int ranks);
  Partition(const ElementMesh& mesh, int rank, int ranks);

  [[nodiscard]] int first_element() const { return first_element_; }
  [[nodiscard]] int elements() const { return elements_; }
  [[nodiscard]] bool holds(int element) const {
    return element >= first_element_ && element < first_element_ + elements_;
  }
  [[nodiscard]] int rank_of(int element) const;

  /// Other ranks' elements that share a node with ours, in ascending order and so grouped by rank.
  [[nodiscard]] const std::vector<int>& halo() const { return halo_; }

  /// Where element arrays hold an own element.
  [[nodiscard]] int slot(int element) const { return element - first_element_; }

  /// On the sphere, where a rank's columns are a run, the global index of the first.
  [[nodiscard]] std::int64_t first_column() const { return first_column_; }

  /// The owning copy of each own column, in the order of the columns.
  [[nodiscard]] const std::vector<Node>& columns() const { return columns_; }

 private:
  int ranks_;
  int all_elements_;
  int first_element_;
  int elements_;
  std::int64_t first_column_ = 0;
  std::vector<int> halo_;
  std::vector<Node> columns_;
};

}  // namespace ferrel::spectral_element::detail
