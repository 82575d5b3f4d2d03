#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace ferrel::detail {

/// A whole NetCDF file that fits in memory.
struct NetcdfArrays {
  using Attributes = std::vector<std::pair<std::string, std::string>>;  ///< One with no text is left out.
  struct Variable {
    std::string name;
    std::vector<std::string> dimensions;
    Attributes attributes;
    std::vector<double> values;
  };

  std::vector<std::pair<std::string, std::size_t>> dimensions;
  std::vector<Variable> variables;
  Attributes attributes;
  bool single_precision = false;
};

}  // namespace ferrel::detail
