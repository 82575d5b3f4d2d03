#pragma once

#include <filesystem>

#include "io/netcdf_arrays.hpp"

namespace ferrel::detail {

void write_netcdf(const std::filesystem::path& path, const NetcdfArrays& arrays);

}  // namespace ferrel::detail
