#include "io/checkpoint/hdf5.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>

namespace ferrel::detail::hdf5 {
namespace {

/// HDF5 1.10 keeps the handle of a file that failed to close, as on a full disk, and crashes on it when it tidies up:
/// at exit, and in MPI_Finalize if MPI started first. So it starts before `main`, and is told not to tidy up.
[[maybe_unused]] const bool started = H5dont_atexit() >= 0 && H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr) >= 0;

constexpr unsigned most_in_header = 65535;
constexpr double most_compression = 1032;  // by deflate, in a checkpoint that its owner has repacked

Handle file_access(const Communicator& ranks) {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // The format of HDF5 1.8 is the oldest with checksums on all metadata, and marks no file as being in use.
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  // Many cluster file systems have no locks, and a checkpoint never changes once it has its name.
  checked(H5Pset_file_locking(access, false, true));
  checked(H5Pset_sieve_buf_size(access, 0));  // which would rewrite bytes around a box
  checked(H5Pset_meta_block_size(access, 16384));
  checked(ranks.size() > 1 ? H5Pset_fapl_mpio(access, MPI_Comm_f2c(ranks.handle()), MPI_INFO_NULL)
                           : H5Pset_fapl_sec2(access));
  return access;
}

Handle creation(hid_t kind) {
  Handle properties(H5Pcreate(kind));
  checked(H5Pset_obj_track_times(properties, false));
  checked(H5Pset_attr_phase_change(properties, most_in_header, 0));
  if (kind != H5P_DATASET_CREATE) checked(H5Pset_link_phase_change(properties, most_in_header, 0));
  return properties;
}

void write_scalar(hid_t object, const char* name, hid_t type, const void* value) {
  const Handle attribute(checked(H5Aexists(object, name)) > 0
                             ? H5Aopen(object, name, H5P_DEFAULT)
                             : H5Acreate2(object, name, type, Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(attribute, type, value));
}

Handle open_scalar(hid_t object, const char* name) {
  if (checked(H5Aexists(object, name)) == 0) throw Error(std::string("the attribute '") + name + "' is missing");
  Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1)
    throw Error(std::string("the attribute '") + name + "' is not one value");
  return attribute;
}

void require_member(hid_t parent, const std::string& name) {
  if (checked(H5Lexists(parent, name.c_str(), H5P_DEFAULT)) == 0) throw Error("'" + name + "' is missing");
  H5L_info_t link{};
  checked(H5Lget_info(parent, name.c_str(), &link, H5P_DEFAULT));
  if (link.type != H5L_TYPE_HARD) throw Error("'" + name + "' is only a link");
}

/// HDF5 would round a real number, and say nothing.
void read_integer(hid_t object, const char* name, hid_t type, void* value) {
  const Handle attribute = open_scalar(object, name);
  if (H5Tget_class(Handle(H5Aget_type(attribute))) != H5T_INTEGER)
    throw Error(std::string("the attribute '") + name + "' is not an integer");
  checked(H5Aread(attribute, type, value));
}

struct Selection {
  Selection(hid_t dataset, const Box& box) : in_file(H5Dget_space(dataset)) {
    const std::array<hsize_t, 2> start{static_cast<hsize_t>(box.row), static_cast<hsize_t>(box.column)};
    const std::array<hsize_t, 2> size{static_cast<hsize_t>(box.shape.rows), static_cast<hsize_t>(box.shape.columns)};
    constexpr std::array<hsize_t, 2> once{1, 1};
    checked(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, once.data(), size.data()));
    in_memory = Handle(H5Screate_simple(2, size.data(), nullptr));
  }
  Handle in_file;
  Handle in_memory;
};

}  // namespace

void throw_last_error() {
  std::string cause;
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  // The system's own words stand among addresses and descriptors.
  constexpr std::string_view opening = "error message = '";
  if (const std::size_t at = cause.find(opening); at != std::string::npos) {
    cause.erase(0, at + opening.size());
    cause = cause.substr(0, cause.find('\''));
  }
  throw Error(cause.empty() ? "HDF5 failed" : cause);
}

Handle open_file(const std::filesystem::path& path, unsigned flags, const Communicator& ranks) {
  return Handle(H5Fopen(path.c_str(), flags, file_access(ranks)));
}

void read_far_ahead(hid_t file) {
  void* descriptor = nullptr;
  checked(H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor));
  posix_fadvise(*static_cast<int*>(descriptor), 0, 0, POSIX_FADV_SEQUENTIAL);
}

Handle create_file(const std::filesystem::path& path) {
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation(H5P_FILE_CREATE), file_access({})));
}

Handle create_group(hid_t parent, const char* name) {
  return Handle(H5Gcreate2(parent, name, H5P_DEFAULT, creation(H5P_GROUP_CREATE), H5P_DEFAULT));
}

Handle create_dataset(hid_t parent, const char* name, hid_t type, hid_t space) {
  const Handle properties = creation(H5P_DATASET_CREATE);
  checked(H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY));
  checked(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
  return Handle(H5Dcreate2(parent, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT));
}

Handle open_group(hid_t parent, const std::string& name) {
  require_member(parent, name);
  return Handle(H5Gopen2(parent, name.c_str(), H5P_DEFAULT));
}

Handle open_dataset(hid_t parent, const std::string& name) {
  require_member(parent, name);
  Handle dataset(H5Dopen2(parent, name.c_str(), H5P_DEFAULT));
  const Handle properties(H5Dget_create_plist(dataset));
  if (H5Pget_layout(properties) == H5D_VIRTUAL || H5Pget_external_count(properties) != 0)
    throw Error("the values of '" + name + "' lie in another file");

  const Handle space(H5Dget_space(dataset));
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  checked(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  auto bytes = static_cast<double>(H5Tget_size(Handle(H5Dget_type(dataset))));
  for (const hsize_t size : sizes) bytes *= static_cast<double>(std::max<hsize_t>(size, 1));
  hsize_t file_bytes = 0;
  checked(H5Fget_filesize(Handle(H5Iget_file_id(dataset)), &file_bytes));
  if (bytes > most_compression * static_cast<double>(file_bytes))
    throw Error("'" + name + "' claims more values than the file can hold");
  return dataset;
}

hid_t type_of(ValueType type) {
  if (type == ValueType::f32) return H5T_IEEE_F32LE;
  if (type == ValueType::f64) return H5T_IEEE_F64LE;
  return type == ValueType::i32 ? H5T_STD_I32LE : H5T_STD_I64LE;
}

Handle text_type(std::size_t bytes) {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, std::max<std::size_t>(bytes, 1)));
  checked(H5Tset_strpad(type, H5T_STR_NULLPAD));
  checked(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

void write_attribute(hid_t object, const char* name, std::int64_t value) {
  write_scalar(object, name, H5T_STD_I64LE, &value);
}

void write_attribute(hid_t object, const char* name, std::uint64_t value) {
  write_scalar(object, name, H5T_STD_U64LE, &value);
}

void write_attribute(hid_t object, const char* name, const std::string& value) {
  write_scalar(object, name, text_type(value.size()), value.c_str());
}

void read_attribute(hid_t object, const char* name, std::int64_t& value) {
  read_integer(object, name, H5T_STD_I64LE, &value);
}

void read_attribute(hid_t object, const char* name, std::uint64_t& value) {
  read_integer(object, name, H5T_STD_U64LE, &value);
}

void read_attribute(hid_t object, const char* name, std::string& value) {
  const Handle attribute = open_scalar(object, name);
  const Handle type(H5Aget_type(attribute));
  if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0)
    throw Error(std::string("the attribute '") + name + "' is not text of a fixed length");
  value.assign(H5Tget_size(type), '\0');
  checked(H5Aread(attribute, type, value.data()));
  value.erase(value.find_last_not_of('\0') + 1);
}

void write_box(hid_t dataset, ValueType type, const Box& box, const std::byte* values) {
  const Selection selection(dataset, box);
  checked(H5Dwrite(dataset, type_of(type), selection.in_memory, selection.in_file, H5P_DEFAULT, values));
}

void read_box(hid_t dataset, ValueType type, const Box& box, std::byte* values) {
  const Selection selection(dataset, box);
  checked(H5Dread(dataset, type_of(type), selection.in_memory, selection.in_file, H5P_DEFAULT, values));
}

}  // namespace ferrel::detail::hdf5
