#include "components/spectral_element/partition.hpp"

#include <set>
#include <stdexcept>

namespace ferrel::spectral_element::detail {
namespace {

int first_element_of(const ElementMesh& mesh, int rank, int ranks) {
  if (ranks < 1 || rank < 0 || rank > ranks) throw std::invalid_argument("a rank must lie between 0 and ranks - 1");
  return static_cast<int>(std::int64_t{mesh.elements()} * rank / ranks);
}

}  // namespace

Partition::Partition(const CubedSphere& sphere, int rank, int ranks)
    : Partition(static_cast<const ElementMesh&>(sphere), rank, ranks) {
  first_column_ = sphere.first_column(first_element_);
}

Partition::Partition(const ElementMesh& mesh, int rank, int ranks)
    : ranks_(ranks),
      all_elements_(mesh.elements()),
      first_element_(first_element_of(mesh, rank, ranks)),
      elements_(first_element_of(mesh, rank + 1, ranks) - first_element_) {
  std::set<int> touching;
  for (int element = first_element_; element < first_element_ + elements_; ++element) {
    for (int node = 0; node < mesh.nodes_per_element(); ++node) {
      const Copies copies = mesh.copies({element, node});
      if (copies.nodes[0] == Node{element, node}) columns_.push_back({element, node});
      for (int copy = 0; copy < copies.count; ++copy) {
        const int other = copies.nodes[copy].element;
        if (!holds(other)) touching.insert(other);
      }
    }
  }
  columns_.shrink_to_fit();
  halo_.assign(touching.begin(), touching.end());
}

int Partition::rank_of(int element) const {
  return static_cast<int>(((std::int64_t{element} + 1) * ranks_ - 1) / all_elements_);
}

}  // namespace ferrel::spectral_element::detail
