#include "framework/grid/interpolation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "framework/error.hpp"
#include "framework/grid/interpolation.kernels.hpp"

namespace ferrel::detail {
namespace {

/// The host's copy of `Stencils`, without the turns.
template <class Real>
struct StencilTables {
  Index entries = 0;
  std::vector<Index> named;           // the global columns that the stencils use
  std::vector<std::int32_t> columns;  // places in `named`
  std::vector<Real> weights;
};

template <class Real>
StencilTables<Real> tabulate_stencils(const Grid& grid, Index points,
                                      const typename Interpolation<Real>::TermsOf& terms_of) {
  constexpr std::int32_t unused = -1;
  StencilTables<Real> tables;
  const auto widen = [&](Index entries) {
    tables.entries = std::max(tables.entries, entries);
    tables.columns.resize(tables.entries * points, unused);
    tables.weights.resize(tables.entries * points);
  };
  std::unordered_map<Index, std::int32_t> places;
  for (Index point = 0; point < points; ++point) {
    std::vector<StencilTerm> terms = terms_of(point);
    std::erase_if(terms, [](const StencilTerm& term) { return term.weight == 0; });
    if (terms.empty()) throw RunError("The grid's stencil has no weight at some place. Its weights must add up to 1.");
    std::ranges::stable_sort(terms, std::greater{}, &StencilTerm::weight);
    widen(std::ssize(terms));
    for (Index entry = 0; entry < std::ssize(terms); ++entry) {
      const auto [place, is_new] = places.try_emplace(terms[entry].column, static_cast<std::int32_t>(places.size()));
      if (is_new) tables.named.push_back(terms[entry].column);
      tables.columns[entry * points + point] = place->second;
      tables.weights[entry * points + point] = static_cast<Real>(terms[entry].weight);
    }
  }
  auto longest = static_cast<double>(tables.entries);  // of all ranks, so that a point's sum has the same terms on any
  grid.ranks().maximum({&longest, 1});
  widen(static_cast<Index>(longest));
  // Short stencils repeat their heaviest column with no weight, so that no other column can make them missing.
  for (Index i = points; i < std::ssize(tables.columns); ++i) {
    if (tables.columns[i] == unused) tables.columns[i] = tables.columns[i % points];
  }
  return tables;
}

/// For a rank that holds every column, and so need not fetch any.
void name_local_columns(const Space& space, const std::vector<Index>& named, std::vector<std::int32_t>& columns) {
  std::vector<std::int32_t> local(space.global_size);
  for (std::int32_t column = 0; column < space.size(); ++column) local.at(space.global_index[column]) = column;
  for (std::int32_t& column : columns) column = local.at(named[column]);
}

}  // namespace

template <class Real>
Interpolation<Real>::Interpolation(Device& device, const Grid& grid, Index points,
                                   const std::function<Place(Index)>& place_of, Index most_rows,
                                   std::size_t most_components, const TermsOf& terms_of)
    : points_(points) {
  const TermsOf stencil = [&](Index point) {
    const auto [longitude, latitude] = place_of(point);
    return grid.stencil(longitude, latitude);
  };
  StencilTables<Real> tables = tabulate_stencils<Real>(grid, points, terms_of ? terms_of : stencil);
  if (grid.ranks().size() == 1) {
    name_local_columns(*grid.space, tables.named, tables.columns);
  } else {
    const Shape fetched{most_rows, std::ssize(tables.named)};
    gather_.emplace(device, *grid.space, tables.named, value_type_of<Real>(), most_rows);
    while (fetched_.size() < most_components) fetched_.push_back(allocate<Real>(device, fetched));
  }
  const Shape shape{tables.entries, points_};
  columns_ = constant<std::int32_t>(device, shape, tables.columns);
  weights_ = constant<Real>(device, shape, tables.weights);
  if (most_components == 1) return;

  const std::vector<double> longitude = gather_ ? gather_->fetch(grid.longitude) : grid.longitude;
  const std::vector<double> latitude = gather_ ? gather_->fetch(grid.latitude) : grid.latitude;
  std::vector<Real> cosines(shape.size());
  std::vector<Real> sines(shape.size());
  for (Index i = 0; i < shape.size(); ++i) {
    if (tables.weights[i] == 0) continue;
    const std::int32_t column = tables.columns[i];
    const Turn angle = turn({longitude[column], latitude[column]}, place_of(i % points_));
    cosines[i] = static_cast<Real>(angle.cosine);
    sines[i] = static_cast<Real>(angle.sine);
  }
  cosines_ = constant<Real>(device, shape, cosines);
  sines_ = constant<Real>(device, shape, sines);
}

template <class Real>
std::size_t Interpolation<Real>::bytes_needed(const Grid& grid, Index points, Index most_rows,
                                              std::size_t most_components, std::optional<std::size_t> terms) {
  if (!terms) terms = grid.stencil(0.1, 0.1).size();  // at a point on no line of symmetry
  const std::size_t entries = *terms * points;
  const std::size_t tables = entries * (sizeof(std::int32_t) + sizeof(Real) * (most_components > 1 ? 3 : 1));
  const int ranks = grid.ranks().size();
  const auto fetched = ranks > 1 ? std::min<std::size_t>(entries, grid.space->global_size / ranks) : 0;
  return tables + fetched * most_rows * (most_components + 2) * sizeof(Real);  // with the two boxes of messages
}

template <class Real>
void Interpolation<Real>::apply(Device& device, std::span<const Field<const Real>> components, int rows,
                                std::span<const View<Real>> results) const {
  Interpolate<Real> kernel{{columns_, weights_, cosines_, sines_}, {}, std::countr_zero(components.size()), 0, {}};
  for (std::size_t i = 0; i < components.size(); ++i) {
    if (gather_) gather_->fetch(components[i], rows, fetched_[i]);
    kernel.components[i] = gather_ ? Field<const Real>(fetched_[i]) : components[i];
  }
  for (const View<Real>& result : results) {
    kernel.result = result;
    if (!result.empty()) device.launch({points_, rows}, kernel);
    ++kernel.wanted;
  }
}

template class Interpolation<float>;
template class Interpolation<double>;

}  // namespace ferrel::detail
