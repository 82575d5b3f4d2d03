#pragma once

#include <map>
#include <string>
#include <tuple>

#include "couplers/reports.hpp"

namespace ferrel::detail {

/// The names of the fields, by source, target and whether the source changes the target's fields.
using Edges = std::map<std::tuple<std::size_t, std::size_t, bool>, std::vector<std::string>>;

Edges edges_of(const WiringReport& wiring);

/// The wiring in Graphviz's DOT: a node for each component, an edge for the fields that go from one to another, and a
/// cluster for each group of ranks.
std::string wiring_graph(const std::string& name, const WiringReport& wiring);

}  // namespace ferrel::detail
