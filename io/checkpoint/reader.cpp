#include "io/checkpoint/reader.hpp"

#include <fmt/core.h>

#include "framework/parallel/transposition.hpp"
#include "io/checkpoint/errors.hpp"
#include "io/checkpoint/hdf5.hpp"

namespace ferrel::detail {

CheckpointReader::CheckpointReader(std::filesystem::path path, Communicator ranks)
    : path_(std::move(path)), ranks_(std::move(ranks)), values_(piece_bytes) {
  // `together` would pass on damage as any InputError, so rank 0's verdict is sent apart.
  std::string own_fault;
  ranks_.together([&] {
    try {
      header_ = read_header(path_);
    } catch (const DamagedCheckpoint& error) {
      own_fault = error.fault();
    }
  });
  const std::string fault = ranks_.broadcast(own_fault);
  if (!fault.empty()) throw DamagedCheckpoint(fault);
  ranks_.together([&] {
    if (!own_fault.empty()) throw DamagedCheckpoint(own_fault);
    try {
      file_ = std::make_unique<hdf5::Handle>(hdf5::open_file(path_, H5F_ACC_RDONLY));
      hdf5::read_far_ahead(*file_);
    } catch (const hdf5::Error& error) {
      throw InputError(fmt::format("cannot read the checkpoint {}: {}.", path_.string(), error.what()));
    }
  });
}

CheckpointReader::~CheckpointReader() = default;

std::optional<std::size_t> CheckpointReader::find(StateKind kind, const std::string& name) const {
  for (std::size_t i = 0; i < header_.fields.size(); ++i) {
    if (header_.fields[i].kind == kind && header_.fields[i].name == name) return i;
  }
  return std::nullopt;
}

std::uint64_t CheckpointReader::read(std::size_t array, const Box& box, const Use& use) const {
  const StoredField& field = header_.fields.at(array);
  std::uint64_t part = 0;
  ranks_.together([&] {
    try {
      const hdf5::Handle dataset(H5Dopen2(*file_, dataset_path(field).c_str(), H5P_DEFAULT));
      for (const Box& piece : pieces_of(box, field.type)) {
        hdf5::read_box(dataset, field.type, piece, values_.data());
        part += checksum_of(field, piece, values_.data());
        use(piece, values_.data());
      }
    } catch (const hdf5::Error& error) {
      throw InputError(fmt::format("cannot read '{}' from {}: {}.", field.name, path_.string(), error.what()));
    }
  });
  return part;
}

void CheckpointReader::check(std::size_t array, std::uint64_t part, const Communicator& sharers) const {
  sharers.sum({&part, 1});
  std::int64_t matches = part == header_.checksums.at(array) ? 1 : 0;
  if (sharers.size() < ranks_.size()) ranks_.minimum({&matches, 1});
  if (matches == 1) return;
  throw DamagedCheckpoint(fmt::format("{} is damaged: the values of '{}' do not match their checksum.", path_.string(),
                                      header_.fields[array].name));
}

void CheckpointReader::verify() const {
  for (std::size_t array = 0; array < header_.fields.size(); ++array) {
    const Shape shape = header_.fields[array].shape;
    const bool by_rows = shape.rows >= ranks_.size();
    const AxisPart own = even_part(by_rows ? shape.rows : shape.columns, ranks_.size(), ranks_.rank());
    const Box box =
        by_rows ? Box{own.first, 0, {own.count, shape.columns}} : Box{0, own.first, {shape.rows, own.count}};
    check(array, read(array, box, [](const Box&, const std::byte*) {}), ranks_);
  }
}

}  // namespace ferrel::detail
