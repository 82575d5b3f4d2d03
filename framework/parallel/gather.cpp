#include "framework/parallel/gather.hpp"

#include "framework/parallel/gather.kernels.hpp"

namespace ferrel::detail {

Gather::Gather(Device& device, const Space& space, const std::vector<Index>& wanted, ValueType type, Index most_rows)
    : Gather(device, space.ranks, PointRoutes::find(space, wanted), type, most_rows) {}

Gather::Gather(Device& device, const Communicator& ranks, PointRoutes routes, ValueType type, Index most_rows)
    : ranks_(ranks),
      routes_(std::move(routes)),
      sent_points_(in_one_row(device, routes_.sent)),
      received_places_(in_one_row(device, routes_.received)),
      messages_(device, ranks, peers_of(routes_.sent, routes_.received), type, most_rows) {}

void Gather::fetch(const AnyField& source, Index rows, const AnyField& target) const {
  Device& device = sent_points_.device();
  const auto width = static_cast<int>(rows);
  with_real(messages_.outbox().type(), [&]<class Real>(Real) {
    device.launch({sent_points_.shape().columns, width},
                  PackPoints<Real>{source.view<const Real>(), sent_points_, width, messages_.outbox().view<Real>()});
    messages_.post(rows);
    messages_.wait();
    device.launch(
        {received_places_.shape().columns, width},
        UnpackPoints<Real>{messages_.inbox().view<const Real>(), received_places_, width, target.view<Real>()});
  });
}

std::vector<double> Gather::fetch(std::span<const double> own) const {
  std::vector<std::vector<double>> parts(ranks_.size());
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    for (const std::int32_t point : routes_.sent[rank]) parts[rank].push_back(own[point]);
  }
  parts = ranks_.all_to_all(parts);
  std::vector<double> values(received_places_.shape().columns);
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    for (std::size_t i = 0; i < parts[rank].size(); ++i) values[routes_.received[rank][i]] = parts[rank][i];
  }
  return values;
}

}  // namespace ferrel::detail
