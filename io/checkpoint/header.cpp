#include "io/checkpoint/header.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>

#include "adapters/serialization.hpp"
#include "io/checkpoint/disk.hpp"
#include "io/checkpoint/errors.hpp"
#include "io/checkpoint/header_archive.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;
using boost::make_nvp;
using hdf5::checked;
using hdf5::Handle;

constexpr std::string_view format_name = "ferrel checkpoint";
constexpr std::array kinds{StateKind::model, StateKind::output, StateKind::coupler, StateKind::grid};

template <class Archive>
void serialize(Archive& archive, Provenance& provenance) {
  archive& make_nvp("ferrel_version", provenance.version);
  archive& make_nvp("build", provenance.build);
  archive& make_nvp("device", provenance.device);
}

/// The kind is the array's group, and the type and shape are HDF5's own.
template <class Archive>
void serialize(Archive& archive, StoredField& field) {
  std::int64_t point_axis = field.points_along_rows ? 0 : 1;
  archive& make_nvp("name", field.name);
  archive& make_nvp("units", field.unit);
  archive& make_nvp("space", field.space);
  archive& make_nvp("point_axis", point_axis);
  if (point_axis != 0 && point_axis != 1) throw hdf5::Error(fmt::format("'{}' has no axis {}", field.name, point_axis));
  field.points_along_rows = point_axis == 0;
}

template <class Archive>
void serialize(Archive& archive, Header& header) {
  boost::serialization::serialize(archive, header.moment, 0);
  serialize(archive, header.provenance);
}

/// HDF5 gives a meaning to '/' and to the name ".", and has no empty names.
std::string link_name(const std::string& name) {
  if (name.empty()) return "%";
  std::string link;
  for (const char letter : name) {
    const bool is_special = letter == '/' || letter == '%' || letter == '\0' || name == ".";
    link += is_special ? fmt::format("%{:02X}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return link;
}

[[noreturn]] void refuse_as_newer(const fs::path& file, hid_t root, const std::string& evidence) {
  std::string version;
  try {
    hdf5::read_attribute(root, "ferrel_version", version);
    version = fmt::format(", such as {}, which wrote it", version);
  } catch (const hdf5::Error&) {
    version.clear();  // a later format need not have it
  }
  throw InputError(fmt::format("{} {}. Use a newer Ferrel{}.", file.string(), evidence, version));
}

void require_readable(const fs::path& file) {
  std::error_code ignored;
  if (fs::is_directory(file, ignored)) {
    throw InputError(fmt::format(
        "{} is a folder. Name a checkpoint file, such as checkpoints/<date>.h5 in a run's folder.", file.string()));
  }
  try {
    const Descriptor probe(file, O_RDONLY | O_NONBLOCK);
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot read the checkpoint {}: {}.", file.string(), error.what()));
  }
  if (!fs::is_regular_file(file, ignored))
    throw InputError(fmt::format("{} is not a plain file. Copy the checkpoint to a disk first.", file.string()));
}

[[noreturn]] void refuse_as_foreign(const fs::path& file) {
  throw DamagedCheckpoint(fmt::format("{} is not a Ferrel checkpoint, or its start is damaged.", file.string()));
}

void require_known_format(const fs::path& file, hid_t root) {
  std::string format;
  if (checked(H5Aexists(root, "format_version")) > 0 && checked(H5Aexists(root, "format")) > 0)
    hdf5::read_attribute(root, "format", format);
  if (format != format_name) refuse_as_foreign(file);
  std::int64_t version = 0;
  hdf5::read_attribute(root, "format_version", version);
  if (version < 1) throw hdf5::Error(fmt::format("its format version is {}", version));
  if (version <= checkpoint_format_version) return;
  refuse_as_newer(file, root,
                  fmt::format("has checkpoint format version {}, and this program reads up to version {}", version,
                              checkpoint_format_version));
}

/// False if this version knows no such array.
bool read_type_and_shape(hid_t dataset, StoredField& field) {
  const Handle space(H5Dget_space(dataset));
  std::array<hsize_t, 2> size{};
  if (checked(H5Sget_simple_extent_ndims(space)) != 2) return false;
  checked(H5Sget_simple_extent_dims(space, size.data(), nullptr));
  field.shape = {static_cast<Index>(size[0]), static_cast<Index>(size[1])};
  const Handle type(H5Dget_type(dataset));
  for (const ValueType known : {ValueType::f32, ValueType::f64, ValueType::i32, ValueType::i64}) {
    field.type = known;
    if (checked(H5Tequal(type, hdf5::type_of(known))) > 0) return true;
  }
  return false;
}

std::vector<std::string> links_in(hid_t group) {
  std::vector<std::string> links;
  const auto add = [](hid_t, const char* link, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(link);
    return 0;
  };
  checked(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &links));
  return links;
}

void read_fields(const fs::path& file, hid_t root, StateKind kind, Header& header) {
  const Handle group = hdf5::open_group(root, name_of(kind));
  for (const std::string& link : links_in(group)) {
    const Handle dataset = hdf5::open_dataset(group, link);
    StoredField& field = header.fields.emplace_back(StoredField{.kind = kind});
    if (!read_type_and_shape(dataset, field))
      refuse_as_newer(file, root, fmt::format("holds '{}' with a type or axes that this program does not know", link));
    HeaderReader archive(dataset, file.string());
    serialize(archive, field);
    if (link != link_name(field.name)) throw hdf5::Error(fmt::format("'{}' is named '{}'", link, field.name));
    hdf5::read_attribute(dataset, "checksum", header.checksums.emplace_back());
  }
}

}  // namespace

std::string name_of(StateKind kind) {
  constexpr std::array names{"model", "output", "coupler", "grid"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string dataset_path(const StoredField& field) { return "/" + name_of(field.kind) + "/" + link_name(field.name); }

void write_header(const fs::path& file, Header header) {
  Handle root = hdf5::create_file(file);
  hdf5::write_attribute(root, "format", std::string(format_name));
  hdf5::write_attribute(root, "format_version", checkpoint_format_version);
  HeaderWriter archive(root);
  serialize(archive, header);
  for (const StateKind kind : kinds) hdf5::create_group(root, name_of(kind).c_str()).close();
  for (StoredField& field : header.fields) {
    const std::array size{static_cast<hsize_t>(field.shape.rows), static_cast<hsize_t>(field.shape.columns)};
    const Handle space(H5Screate_simple(2, size.data(), nullptr));
    const Handle dataset = hdf5::create_dataset(root, dataset_path(field).c_str(), hdf5::type_of(field.type), space);
    HeaderWriter attributes(dataset);
    serialize(attributes, field);
    hdf5::write_attribute(dataset, "checksum", std::uint64_t{0});
  }
  root.close();
}

void write_checksums(const fs::path& file, const Header& header) {
  Handle root = hdf5::open_file(file, H5F_ACC_RDWR);
  for (std::size_t i = 0; i < header.fields.size(); ++i) {
    const Handle dataset(H5Dopen2(root, dataset_path(header.fields[i]).c_str(), H5P_DEFAULT));
    hdf5::write_attribute(dataset, "checksum", header.checksums[i]);
  }
  root.close();
}

Header read_header(const fs::path& file) {
  require_readable(file);
  try {
    const Handle root = hdf5::open_file(file, H5F_ACC_RDONLY);
    require_known_format(file, root);
    Header header;
    HeaderReader archive(root, file.string());
    serialize(archive, header);
    if (header.moment.steps < 0 || header.moment.elapsed < Duration{0}) throw hdf5::Error("its time is negative");
    for (const StateKind kind : kinds) read_fields(file, root, kind, header);
    return header;
  } catch (const hdf5::Error& error) {
    std::string cause = error.what();
    if (cause.starts_with("file signature not found")) refuse_as_foreign(file);
    if (cause.starts_with("truncated file")) cause = fmt::format("it is cut short, at {} bytes", fs::file_size(file));
    if (cause.starts_with("incorrect metadata checksum")) cause = "its header does not match its checksum";
    throw DamagedCheckpoint(fmt::format("{} is damaged: {}.", file.string(), cause));
  }
}

}  // namespace ferrel::detail
