#include "framework/grid/remapping.kernels.hpp"

#include "framework/device/kernel.hpp"
#include "framework/grid/interpolation.kernels.hpp"

namespace ferrel::detail {
namespace {

constexpr Index cache_line = 64;  // [bytes]

struct Span {
  Index begin;
  Index end;
};

/// The offsets, in steps of `lane_count`, at which `load_at` finds these lanes' entries.
template <class Lanes, class Real>
FERREL_FUNCTION Span entries_of(Lanes at, const Slices<Real>& slices) {
  const Index slice = at.index() / lane_count;
  return {(at.read(slices.first, slice) - slice) * lane_count, (at.read(slices.first, slice + 1) - slice) * lane_count};
}

/// Loads 16 values of a ring, and asks a CPU for those further on: it does not foresee so many streams at once. A GPU
/// hides their delay behind other threads.
template <class Team, class Real>
FERREL_FUNCTION Value<Team, Real> load_run(Team team, const View<const Real>& level, Index column) {
  if constexpr (is_pack<Value<Team, Real>>) {
    constexpr Index line = cache_line / sizeof(Real);
    constexpr Index ahead = 4 * lane_count;
    for (Index k = 0; k < lane_count; k += line) __builtin_prefetch(level.data + column + ahead + k);
  }
  return team.load_at(level, column);
}

/// The values in a row that an entry names. A CPU reads each index where it lies, not out of a pack.
template <class Lanes, class Real, class Source>
FERREL_FUNCTION Value<Lanes, Real> named_by(Lanes at, const Slices<Real>& slices, Index entry,
                                            const View<Source>& level) {
  using V = Value<Lanes, Real>;
  if constexpr (is_pack<V>) {
    const std::int32_t* columns = at.address(slices.columns, entry + at.first_lane(), lane_count);
    return V::generate([&](int lane) { return at.read(level, columns[lane]); });
  } else {
    return at.read(level, at.load_at(slices.columns, entry));
  }
}

/// Summing differences from the heaviest column keeps a uniform field exact. The number of entries without weight
/// depends on the ranks, so they must change no bit: a zero loses its sign and an infinity gives NaN, with them or not.
///
/// Meanwhile a CPU asks for the columns `ahead`, a cache line with each entry: asking for all at once stalls it.
template <class Lanes, class Real, class Source>
FERREL_FUNCTION Value<Lanes, Real> sum_slice(Lanes at, const Slices<Real>& slices, Span entries,
                                             const View<Source>& level, Span ahead) {
  using V = Value<Lanes, Real>;
  const V first = named_by(at, slices, entries.begin, level);
  const V zero = first - first;  // NOLINT(misc-redundant-expression): +0 or NaN
  const V heaviest = first + at.load_at(slices.weights, entries.begin) * zero;
  const auto ask = [&] {
    if constexpr (is_pack<V>) __builtin_prefetch(level.data + ahead.begin);
    ahead.begin += cache_line / sizeof(Real);
  };
  V change = 0;
  for (Index entry = entries.begin + lane_count; entry < entries.end; entry += lane_count) {
    change += at.load_at(slices.weights, entry) * (named_by(at, slices, entry, level) - heaviest);
    if (ahead.begin < ahead.end) ask();
  }
  while (ahead.begin < ahead.end) ask();
  return heaviest + change;
}

template <class Lanes, class Real>
FERREL_FUNCTION void put(Lanes at, const Slices<Real>& slices, const View<Real>& target, int row,
                         const Value<Lanes, Real>& value) {
  if (slices.targets.empty()) return at.store(target, row, value);
  at.scatter(target, row, at.load(slices.targets), value);
}

template <int Rows, class Team, class Real>
FERREL_FUNCTION void remap_rings(Team team, const RemapRings<Real>& kernel, int first_row) {
  using V = Value<Team, Real>;
  const Index slice = team.index();
  const View<Real> runs = team.template shared<Real>();
  const View<const Real> source = kernel.source.from_row(first_row);
  const Index first_run = team.read(kernel.first_run, slice);
  const Index count = team.read(kernel.first_run, slice + 1) - first_run;
  for (Index run = 0; run < count; ++run) {
    const Index first = team.read(kernel.first_ring, first_run + run);
    const Index end = team.read(kernel.first_ring, first_run + run + 1);
    FERREL_UNROLL
    for (int k = 0; k < Rows; ++k) {
      const V heaviest = load_run(team, source.from_row(k), team.read(kernel.columns, first));
      V change = 0;
      for (Index ring = first + 1; ring < end; ++ring)
        change += team.read(kernel.weights, ring) *
                  (load_run(team, source.from_row(k), team.read(kernel.columns, ring)) - heaviest);
      team.store(runs, k * kernel.most_runs + run, heaviest + change);
    }
  }
  team.sync();
  const Span entries{team.read(kernel.along.first, slice) * lane_count,
                     team.read(kernel.along.first, slice + 1) * lane_count};
  for (int k = 0; k < Rows; ++k) {
    team.store_at(kernel.target.from_row(first_row + k), slice * lane_count,
                  sum_slice(team, kernel.along, entries, runs.from_row(k * kernel.most_runs), {}));
  }
  team.sync();
}

}  // namespace

template <class Real>
template <class Lanes>
FERREL_FUNCTION void Remap<Real>::operator()(Lanes at) const {
  const Span entries = entries_of(at, slices);
  Span ahead{0, 0};  // the columns that the next slice is the first to read
  if (is_pack<Value<Lanes, Real>> && !slices.fronts.empty()) {
    const Index slice = at.index() / lane_count;
    ahead = {at.read(slices.fronts, slice), at.read(slices.fronts, slice + 1)};
  }
  const int first_row = at.row() * rows_at_once;
  for (int row = first_row; row < min(first_row + rows_at_once, target.rows); ++row)
    put(at, slices, target, row, sum_slice(at, slices, entries, source.from_row(row), ahead));
}

template <class Real>
template <class Team>
FERREL_FUNCTION void RemapRings<Real>::operator()(Team team) const {
  const int first_row = team.row() * rows_of_rings;
  if (first_row + rows_of_rings <= target.rows) return remap_rings<rows_of_rings>(team, *this, first_row);
  for (int row = first_row; row < target.rows; ++row) remap_rings<1>(team, *this, row);
}

template <class Real>
template <class Lanes>
FERREL_FUNCTION void RemapFraction<Real>::operator()(Lanes at) const {
  using V = Value<Lanes, Real>;
  const Span entries = entries_of(at, slices);
  V filled = 0;
  V sum = 0;
  for (Index entry = entries.begin; entry < entries.end; entry += lane_count) {
    const auto column = at.load_at(slices.columns, entry);
    const V weight = at.load_at(slices.weights, entry);
    const V share = select(is_present(weight), weight * at.gather(fraction, 0, column), Real(0));
    filled += share;
    sum += share * select(share == 0, Real(0), at.gather(source, at.row(), column));
  }
  put(at, slices, target, at.row(), coverage.empty() ? sum / filled : sum * at.load(coverage));
}

template <class Real>
template <class Lanes>
FERREL_FUNCTION void RemapVector<Real>::operator()(Lanes at) const {
  using V = Value<Lanes, Real>;
  const Span entries = entries_of(at, slices);
  V eastward = 0;
  V northward = 0;
  for (Index entry = entries.begin; entry < entries.end; entry += lane_count) {
    const auto column = at.load_at(slices.columns, entry);
    const V u = at.gather(east, at.row(), column);
    const V v = at.gather(north, at.row(), column);
    const V cosine = at.load_at(cosines, entry);
    const V sine = at.load_at(sines, entry);
    eastward += u * cosine - v * sine;
    northward += u * sine + v * cosine;
  }
  put(at, slices, target_east, at.row(), eastward);
  put(at, slices, target_north, at.row(), northward);
}

}  // namespace ferrel::detail

FERREL_KERNEL(ferrel::detail::Remap);
FERREL_KERNEL(ferrel::detail::RemapRings);
FERREL_KERNEL(ferrel::detail::RemapFraction);
FERREL_KERNEL(ferrel::detail::RemapVector);
