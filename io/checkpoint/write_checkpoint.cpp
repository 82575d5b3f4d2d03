#include <fcntl.h>
#include <fmt/core.h>

#include <exception>
#include <optional>
#include <set>

#include "io/checkpoint/disk.hpp"
#include "io/checkpoint/errors.hpp"
#include "io/checkpoint/hdf5.hpp"
#include "io/checkpoint/header.hpp"
#include "io/checkpoint/share.hpp"

namespace ferrel {
namespace {

namespace fs = std::filesystem;
namespace hdf5 = detail::hdf5;

detail::Header header_of(const Snapshot& snapshot, const Provenance& provenance) {
  detail::Header header{snapshot.moment, provenance};
  std::set<std::string> paths;
  for (const StateField& field : snapshot.fields) {
    header.fields.push_back(detail::description_of(field));
    if (!paths.insert(detail::dataset_path(header.fields.back())).second)
      throw RunError(fmt::format("two fields are named '{}'", field.name));
  }
  return header;
}

/// Makes a file of the full size with all but the arrays' values. True if the disk has promised room for them.
bool lay_out(const fs::path& file, const detail::Header& header) {
  std::uintmax_t estimate = 32768;
  for (const StoredField& field : header.fields) estimate += field.shape.size() * size_of(field.type) + 512;
  // HDF5 copes badly with a full disk, so it comes second. It empties the file, which gives up the first claim.
  detail::Descriptor(file, O_WRONLY | O_CREAT | O_TRUNC).reserve(estimate);
  detail::write_header(file, header);
  return detail::Descriptor(file, O_WRONLY).reserve(fs::file_size(file));
}

/// Open MPI 4 overruns a buffer of 256 bytes with a long path and a suffix of its own, and ROMIO takes what stands
/// before a colon for a kind of file system. Such a path is replaced by one through its open folder.
fs::path path_for_mpi(const fs::path& file, const detail::Descriptor& folder) {
  constexpr std::size_t longest = 220;
  const auto is_safe = [](const std::string& path) { return path.size() <= longest && path.find(':') == path.npos; };
  if (is_safe(file)) return file;
  fs::path other = fs::path("/proc/self/fd") / std::to_string(folder.number()) / file.filename();
  if (!is_safe(other)) throw RunError("MPI-IO needs a shorter name, with no colon");
  return other;
}

/// Returns this rank's part of the checksum.
std::uint64_t write_share(hid_t root, const StoredField& array, detail::Share& share) {
  const hdf5::Handle dataset(H5Dopen2(root, detail::dataset_path(array).c_str(), H5P_DEFAULT));
  std::uint64_t part = 0;
  for (const detail::Box& piece : detail::pieces_of(share.box(), array.type)) {
    const std::byte* values = share.take(piece);
    part += checksum_of(array, piece, values);
    hdf5::write_box(dataset, array.type, piece, values);
  }
  return part;
}

/// Sets this rank's parts of the checksums. A rank that fails keeps step with the others, and tells them at the end.
void write_arrays(hid_t root, const detail::Descriptor& disk, const Snapshot& snapshot, detail::Header& header) {
  header.checksums.resize(header.fields.size());
  std::exception_ptr failure;
  for (std::size_t i = 0; i < header.fields.size(); ++i) {
    detail::Share share(snapshot.fields[i], header.fields[i]);
    share.begin_taking();
    const bool is_replica = share.ranks().size() == 1 && snapshot.ranks.rank() > 0;
    if (failure || is_replica) continue;
    try {
      header.checksums[i] = write_share(root, header.fields[i], share);
      disk.start_sync();
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  }
  snapshot.ranks.together([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

void write_whole(const fs::path& file, const Snapshot& snapshot, const Provenance& provenance) {
  const Communicator& ranks = snapshot.ranks;
  detail::Header header = header_of(snapshot, provenance);
  std::int64_t has_room = 1;
  ranks.on_first([&] { has_room = lay_out(file, header) ? 1 : 0; });
  ranks.minimum({&has_room, 1});

  std::optional<detail::Descriptor> disk;
  std::optional<detail::Descriptor> folder;
  fs::path path = file;
  ranks.together([&] {
    disk.emplace(file, O_WRONLY);  // which shows that every node sees the file
    if (ranks.size() > 1) path = path_for_mpi(file, folder.emplace(fs::absolute(file).parent_path(), O_RDONLY));
  });
  hdf5::Handle root;
  ranks.together([&] { root = hdf5::open_file(path, H5F_ACC_RDWR, ranks); });
  try {
    write_arrays(root, *disk, snapshot, header);
  } catch (const std::exception&) {
    if (ranks.size() > 1) root.abandon();  // closing writes on rank 0, and the others hang if that fails too
    throw;
  }
  ranks.together([&] { root.close(); });

  ranks.sum(header.checksums);
  ranks.on_first([&] { detail::write_checksums(file, header); });
  ranks.together([&] { disk->sync(); });
  // MPI-IO may keep quiet about a write that found the disk full.
  if (has_room == 0 && ranks.size() > 1) Checkpoint(file, ranks).verify();
}

}  // namespace

void write_checkpoint(const fs::path& file, const Snapshot& snapshot, const Provenance& provenance) {
  const fs::path unfinished = file.string().append(detail::unfinished_ending);
  try {
    write_whole(unfinished, snapshot, provenance);
    snapshot.ranks.on_first([&] {
      fs::rename(unfinished, file);
      detail::sync(fs::absolute(file).parent_path());
    });
  } catch (const std::exception& error) {
    std::error_code ignored;
    if (snapshot.ranks.rank() == 0) {
      fs::resize_file(unfinished, 0, ignored);  // which frees the room even if it is still open
      fs::remove(unfinished, ignored);
    }
    detail::throw_unwritten(file, error);
  }
}

}  // namespace ferrel
