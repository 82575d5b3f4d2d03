#include "io/checkpoint/checkpoint.hpp"

#include <fmt/core.h>

#include "framework/error.hpp"
#include "io/checkpoint/reader.hpp"
#include "io/checkpoint/share.hpp"

namespace ferrel {

Checkpoint::Checkpoint(const std::filesystem::path& file, const Communicator& ranks)
    : reader_(std::make_unique<detail::CheckpointReader>(file, ranks)) {}

Checkpoint::~Checkpoint() = default;

std::string Checkpoint::name() const { return reader_->path().string(); }
const Moment& Checkpoint::moment() const { return reader_->header().moment; }
const Provenance& Checkpoint::provenance() const { return reader_->header().provenance; }
const std::vector<StoredField>& Checkpoint::fields() const { return reader_->header().fields; }
void Checkpoint::verify() const { reader_->verify(); }

void Checkpoint::read(const StateField& target) const {
  const StoredField wanted = detail::description_of(target);
  const std::optional<std::size_t> array = reader_->find(target.kind, target.name);
  if (!array) throw InputError(fmt::format("{} holds no '{}'.", name(), target.name));
  const StoredField& stored = fields()[*array];
  if (stored.shape != wanted.shape) {
    throw InputError(fmt::format("'{}' is {} x {} in {}, and {} x {} here. Use the stored grid and levels.",
                                 target.name, stored.shape.rows, stored.shape.columns, name(), wanted.shape.rows,
                                 wanted.shape.columns));
  }
  if (stored.type != wanted.type && !(is_real(stored.type) && is_real(wanted.type))) {
    throw InputError(fmt::format("'{}' has another type in {}; only f32 and f64 are converted.", target.name, name()));
  }

  detail::Share share(target, stored);
  const std::uint64_t part = reader_->read(
      *array, share.box(), [&](const detail::Box& piece, const std::byte* values) { share.give(piece, values); });
  reader_->check(*array, part, share.ranks());
  share.end_giving();
}

}  // namespace ferrel
