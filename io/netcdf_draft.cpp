#include "io/netcdf_draft.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <limits>
#include <netcdf>

#include "framework/error.hpp"
#include "io/netcdf_library.hpp"

namespace ferrel::detail {

template <class Action>
void NetcdfDraft::attempt(const Action& action) {
  try {
    action();
  } catch (const std::exception& error) {
    std::error_code ignored;
    std::filesystem::remove(draft_, ignored);
    throw RunError(fmt::format("Cannot write {}: {}", path_.string(), reason_of(error)));
  }
}

NetcdfDraft::NetcdfDraft(std::filesystem::path path, const NetcdfArrays::Attributes& attributes)
    : path_(std::move(path)), draft_(fmt::format("{}.{}.part", local_name(path_), getpid())) {
  attempt([&] {
    file_ = std::make_unique<netCDF::NcFile>(draft_.string(), netCDF::NcFile::replace);
    put_attributes(*file_, attributes);
  });
}

NetcdfDraft::~NetcdfDraft() {
  file_.reset();
  std::error_code ignored;
  std::filesystem::remove(draft_, ignored);
}

void NetcdfDraft::add_dimension(const std::string& name, std::size_t size) {
  attempt([&] {
    if (file_->getDim(name).isNull()) file_->addDim(name, size);
  });
}

void NetcdfDraft::add_variable(const NetcdfArrays::Variable& variable, bool single_precision, bool has_gaps) {
  attempt([&] {
    const auto added = file_->addVar(variable.name, single_precision ? "float" : "double", variable.dimensions);
    if (has_gaps) added.putAtt("_FillValue", added.getType(), std::numeric_limits<double>::quiet_NaN());
    put_attributes(added, variable.attributes);
    if (!variable.values.empty()) added.putVar(variable.values.data());
  });
}

void NetcdfDraft::write(const std::string& name, const std::vector<std::size_t>& start,
                        const std::vector<std::size_t>& count, std::span<const double> values) {
  attempt([&] {
    const auto variable = file_->getVar(name);
    count.empty() ? variable.putVar(values.data()) : variable.putVar(start, count, values.data());
  });
}

void NetcdfDraft::finish() {
  attempt([&] {
    file_->close();
    std::filesystem::rename(draft_, path_);
  });
}

}  // namespace ferrel::detail
