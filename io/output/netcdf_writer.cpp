#include "io/output/netcdf_writer.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <functional>
#include <netcdf>
#include <numeric>
#include <string_view>
#include <tuple>

#include "framework/error.hpp"
#include "io/netcdf_library.hpp"
#include "io/output/missing.hpp"

namespace ferrel::detail {
namespace {

constexpr std::size_t most_chunk_values = std::size_t{1} << 20;

/// HDF5 1.10 frees a file that it fails to flush but keeps its handle, and then crashes while tidying up at exit. So
/// that tidying is turned off, which is possible only before HDF5's first use. NetCDF may have another HDF5 than the
/// one we link, so the function is looked up among NetCDF's own dependencies.
[[gnu::constructor]] void keep_hdf5_from_closing_files_at_exit() {
  Dl_info netcdf{};
  if (dladdr(dlsym(RTLD_DEFAULT, "nc_create"), &netcdf) == 0) return;
  void* const function = dlsym(dlopen(netcdf.dli_fname, RTLD_LAZY | RTLD_NOLOAD), "H5dont_atexit");
  if (function != nullptr) reinterpret_cast<int (*)()>(function)();
}

template <class Action>
auto reading(const std::filesystem::path& path, const Action& action) {
  try {
    return action();
  } catch (const netCDF::exceptions::NcException& error) {
    throw InputError(fmt::format("Cannot read {}: {}. Put back a good copy, or move it away to go on without it.",
                                 path.string(), reason_of(error)));
  }
}

/// The extent of one record of a variable.
std::vector<std::size_t> record_shape(const netCDF::NcVar& variable) {
  std::vector<std::size_t> shape;
  for (const netCDF::NcDim& dimension : variable.getDims()) shape.push_back(shape.empty() ? 1 : dimension.getSize());
  return shape;
}

std::size_t count_of(const std::vector<std::size_t>& shape) {
  return std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
}

/// Chunks pass whole and once, so a cache would only hold memory.
void drop_cache(const netCDF::NcVar& variable) {
  netCDF::ncCheck(nc_set_var_chunk_cache(variable.getParentGroup().getId(), variable.getId(), 1, 1, 1), __FILE__,
                  __LINE__);
}

/// A chunk is one record, or one level of it where a record is large.
void set_chunks(const netCDF::NcVar& variable) {
  std::vector<std::size_t> chunk = record_shape(variable);
  if (count_of(chunk) > most_chunk_values && chunk.size() > 2) chunk[1] = 1;
  variable.setChunking(netCDF::NcVar::nc_CHUNKED, chunk);
  drop_cache(variable);
}

struct Slab {
  std::vector<std::size_t> start;
  std::vector<std::size_t> count;
};

Slab slab_of(const netCDF::NcVar& variable, bool has_levels, std::size_t record, Index first_row, std::size_t values) {
  Slab slab{.start = {record}, .count = record_shape(variable)};
  slab.start.resize(slab.count.size());
  if (values >= count_of(slab.count)) {
    slab.count[0] = values / count_of(slab.count);
  } else if (has_levels) {
    slab.start[1] = first_row;
    slab.count[1] = values / (count_of(slab.count) / slab.count[1]);
  }
  return slab;
}

}  // namespace

Shape FileLayout::shape_of(const Recorded& variable) const {
  Shape shape;
  for (const std::string& name : variable.dimensions) {
    Index& extent = variable.has_levels && name == variable.dimensions.front() ? shape.rows : shape.columns;
    extent *= static_cast<Index>(std::ranges::find(dimensions, name, &Dimension::name)->size);
  }
  return shape;
}

std::size_t FileLayout::record_bytes() const {
  std::size_t bytes = 0;
  for (const Recorded& variable : recorded) bytes += shape_of(variable).size() * size_of(type);
  return bytes;
}

Index slab_rows(Index points) { return std::max<Index>(1, static_cast<Index>(most_chunk_values) / points); }

template <class Action>
void NetcdfWriter::attempt(const Action& action) {
  errno = 0;
  try {
    action();
  } catch (const netCDF::exceptions::NcException& error) {
    const bool is_systems = errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO;
    const std::string reason = is_systems ? std::generic_category().message(errno) : reason_of(error);
    std::ignore = file_.release();  // closing it would fail too, and can crash HDF5
    throw RunError(fmt::format("Cannot write {}: {}. Check that its folder exists, is writable and has room.",
                               path_.string(), reason));
  }
}

NetcdfWriter::NetcdfWriter(std::filesystem::path path, const FileLayout& layout)
    : path_(std::move(path)),
      has_time_bounds_(layout.has_time_bounds),
      record_bytes_(layout.record_bytes()),
      variables_(layout.recorded.size() + 2) {
  attempt([&] {
    file_ = std::make_unique<netCDF::NcFile>(local_name(path_), netCDF::NcFile::replace, netCDF::NcFile::nc4);
    define(layout);
    file_->sync();
  });
}

NetcdfWriter::~NetcdfWriter() = default;

void NetcdfWriter::define(const FileLayout& layout) {
  put_attributes(*file_, layout.attributes);
  file_->addDim("time");
  for (const auto& [name, size] : layout.dimensions) file_->addDim(name, size);

  const netCDF::NcVar time = file_->addVar("time", "double", "time");
  put_attributes(time, layout.time_attributes);
  if (has_time_bounds_) {
    time.putAtt("bounds", "time_bnds");
    file_->addVar("time_bnds", "double", std::vector<std::string>{"time", "bnds"});
  }
  for (const FileLayout::Fixed& fixed : layout.fixed) {
    put_attributes(file_->addVar(fixed.name, "double", fixed.dimensions), fixed.attributes);
  }
  for (const FileLayout::Recorded& recorded : layout.recorded) {
    std::vector<std::string> dimensions{"time"};
    dimensions.insert(dimensions.end(), recorded.dimensions.begin(), recorded.dimensions.end());
    const char* type = layout.type == ValueType::f32 ? "float" : "double";
    const netCDF::NcVar variable = file_->addVar(recorded.name, type, dimensions);
    set_chunks(variable);
    with_real(layout.type, [&]<class Real>(Real) { variable.setFill(true, static_cast<Real>(fill_value)); });
    put_attributes(variable, recorded.attributes);
  }
  for (const FileLayout::Fixed& fixed : layout.fixed) file_->getVar(fixed.name).putVar(fixed.values.data());
}

void NetcdfWriter::check_room(std::size_t records) const {
  const auto require = [&](std::uintmax_t needed, std::uintmax_t left, std::string_view what) {
    if (needed <= left) return;
    throw RunError(
        fmt::format("Cannot write {}: it needs {:.2f} MB more, and {} has {:.2f} MB left. The records so far are "
                    "whole. Make room, or choose another folder with --output.",
                    path_.string(), 1e-6 * static_cast<double>(needed), what, 1e-6 * static_cast<double>(left)));
  };
  constexpr std::size_t index_bytes = 8192;  // HDF5's tables may grow by this much for each variable
  constexpr std::size_t disk_margin = std::size_t{1} << 20;
  const std::uintmax_t bytes = records * record_bytes_;
  std::error_code unknown;  // a file system that cannot tell is taken to have room
  const std::filesystem::space_info disk = std::filesystem::space(path_, unknown);
  if (!unknown && disk.capacity != 0) require(bytes + disk_margin, disk.available, "the disk");
  const std::uintmax_t size = std::filesystem::file_size(path_, unknown);
  rlimit limit{};
  if (unknown || getrlimit(RLIMIT_FSIZE, &limit) != 0) return;
  require(bytes + variables_ * index_bytes, limit.rlim_cur - std::min<std::uintmax_t>(size, limit.rlim_cur),
          "the limit on a file's size (ulimit -f)");
}

template <class Real>
void NetcdfWriter::write(const FileLayout::Recorded& variable, Index first_row, std::span<Real> values) {
  const auto is_missing = [](Real value) { return std::isnan(value) || value == Real{no_value}; };
  std::ranges::replace_if(values, is_missing, static_cast<Real>(fill_value));
  is_in_record_ = true;
  attempt([&] {
    const netCDF::NcVar target = file_->getVar(variable.name);
    const Slab slab = slab_of(target, variable.has_levels, record_, first_row, values.size());
    target.putVar(slab.start, slab.count, values.data());
  });
}

template void NetcdfWriter::write(const FileLayout::Recorded&, Index, std::span<float>);
template void NetcdfWriter::write(const FileLayout::Recorded&, Index, std::span<double>);

void NetcdfWriter::end_records(const std::vector<RecordTime>& times) {
  std::vector<double> stamps;
  std::vector<double> bounds;
  for (const RecordTime& record : times) {
    stamps.push_back(record.time);
    bounds.insert(bounds.end(), {record.begin, record.end});
  }
  attempt([&] {
    if (has_time_bounds_) file_->getVar("time_bnds").putVar({record_, 0}, {times.size(), 2}, bounds.data());
    file_->getVar("time").putVar({record_}, {times.size()}, stamps.data());
  });
  is_in_record_ = false;
  record_ += times.size();
}

void NetcdfWriter::flush() {
  attempt([&] { file_->sync(); });
}

void NetcdfWriter::close() {
  flush();
  attempt([&] { file_->close(); });
}

RecordReader::RecordReader(std::filesystem::path path) : path_(std::move(path)) {
  reading(path_, [&] {
    file_ = std::make_unique<netCDF::NcFile>(local_name(path_), netCDF::NcFile::read);
    for (const auto& [name, variable] : file_->getVars()) {
      if (!name.starts_with("time")) drop_cache(variable);
    }
  });
}

RecordReader::~RecordReader() = default;

std::string RecordReader::attribute(const std::string& name) const {
  return reading(path_, [&] {
    std::string text;
    if (const netCDF::NcGroupAtt found = file_->getAtt(name); !found.isNull()) found.getValues(text);
    return text;
  });
}

ValueType RecordReader::type_of(const FileLayout::Recorded& variable) const {
  return reading(path_, [&] {
    return file_->getVar(variable.name).getType() == netCDF::ncFloat ? ValueType::f32 : ValueType::f64;
  });
}

std::vector<RecordTime> RecordReader::times() const {
  return reading(path_, [&] {
    std::vector<RecordTime> records(file_->getDim("time").getSize());
    if (records.empty()) return records;
    std::vector<double> values(2 * records.size());
    file_->getVar("time").getVar({0}, {records.size()}, values.data());
    for (std::size_t i = 0; i < records.size(); ++i) records[i] = {values[i], values[i], values[i]};
    const netCDF::NcVar bounds = file_->getVar("time_bnds");
    if (bounds.isNull()) return records;
    bounds.getVar({0, 0}, {records.size(), 2}, values.data());
    for (std::size_t i = 0; i < records.size(); ++i) records[i] = {records[i].time, values[2 * i], values[2 * i + 1]};
    return records;
  });
}

template <class Real>
void RecordReader::read(const FileLayout::Recorded& variable, std::size_t record, Index first_row,
                        std::span<Real> values) const {
  reading(path_, [&] {
    const netCDF::NcVar source = file_->getVar(variable.name);
    const Slab slab = slab_of(source, variable.has_levels, record, first_row, values.size());
    if (count_of(slab.count) != values.size()) netCDF::ncCheck(NC_EEDGE, __FILE__, __LINE__);
    source.getVar(slab.start, slab.count, values.data());
  });
}

template void RecordReader::read(const FileLayout::Recorded&, std::size_t, Index, std::span<float>) const;
template void RecordReader::read(const FileLayout::Recorded&, std::size_t, Index, std::span<double>) const;

}  // namespace ferrel::detail
