#include "tests/support/write_netcdf.hpp"

#include "io/netcdf_draft.hpp"

namespace ferrel::detail {

void write_netcdf(const std::filesystem::path& path, const NetcdfArrays& arrays) {
  NetcdfDraft draft(path, arrays.attributes);
  for (const auto& [name, size] : arrays.dimensions) draft.add_dimension(name, size);
  for (const auto& variable : arrays.variables) draft.add_variable(variable, arrays.single_precision);
  draft.finish();
}

}  // namespace ferrel::detail
