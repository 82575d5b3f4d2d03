#pragma once

#include <vector>

#include "components/spectral_element/partition.hpp"

// The tables that are built on the host, in double precision and without padding.
namespace ferrel::spectral_element::detail {

/// The three parts of ElementTables. `radius` scales the mesh's lengths.
[[nodiscard]] std::vector<double> reference_table(const ElementMesh& mesh);
[[nodiscard]] std::vector<double> metric_table(const ElementMesh& mesh, const Partition& part, double radius);
[[nodiscard]] std::vector<int> link_table(const ElementMesh& mesh, const Partition& part);

/// CollectColumns::owners.
[[nodiscard]] std::vector<int> owner_table(const Partition& part);

/// The local column at a node's point, or -1 if another rank owns it.
[[nodiscard]] int local_column(const ElementMesh& mesh, const Partition& part, Node node);

}  // namespace ferrel::spectral_element::detail
