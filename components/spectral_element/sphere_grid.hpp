#pragma once

#include <memory>

#include "components/spectral_element/partition.hpp"
#include "framework/grid/grid.hpp"

namespace ferrel::spectral_element::detail {

/// The partition's columns. Interpolation is bilinear between nodes, so it makes no new extremes.
[[nodiscard]] Grid grid_of(const std::shared_ptr<const CubedSphere>& sphere, const Partition& part, double radius,
                           const Communicator& ranks = {});

}  // namespace ferrel::spectral_element::detail
