#pragma once

#include <vector>

#include "components/common/hybrid_levels.hpp"
#include "components/common/hydrostatic_air.hpp"
#include "components/spectral_element/partition.hpp"
#include "components/spectral_element/vertical.hpp"
#include "framework/grid/grid.hpp"

// What the core builds on the host, in double precision and without padding.
namespace ferrel::spectral_element::detail {

/// The three parts of ElementTables. `radius` scales the mesh's lengths.
[[nodiscard]] std::vector<double> reference_table(const GaussLobatto& rule);
[[nodiscard]] std::vector<double> metric_table(const ElementMesh& mesh, const Partition& part, double radius);
[[nodiscard]] std::vector<int> link_table(const ElementMesh& mesh, const Partition& part);

/// ToColumns::owners.
[[nodiscard]] std::vector<int> owner_table(const Partition& part);

using ferrel::detail::vertical_table;

/// The partition's columns. Interpolation is bilinear between nodes, so it makes no new extremes.
[[nodiscard]] Grid grid_of(const std::shared_ptr<const CubedSphere>& sphere, const Partition& part, double radius,
                           const Communicator& ranks = {});

/// ElementTables::reference for a line too.
[[nodiscard]] std::vector<double> reference_table_of(const ElementMesh& mesh);

/// The local column at a node's point, or -1 if another rank owns it.
[[nodiscard]] int local_column(const ElementMesh& mesh, const Partition& part, Node node);

}  // namespace ferrel::spectral_element::detail
