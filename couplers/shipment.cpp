#include "couplers/shipment.hpp"

#include <algorithm>
#include <numeric>

#include "framework/parallel/gather.kernels.hpp"
#include "framework/parallel/routes.hpp"

namespace ferrel::detail {
namespace {

/// Values are only moved, so integers travel as reals of their width.
ValueType carrier_of(const AnyField& field) { return size_of(field.type()) == 4 ? ValueType::f32 : ValueType::f64; }

template <class Word>
View<Word> words_of(const AnyField& field, Index skipped = 0) {
  return {static_cast<Word*>(field.data(field.type())) + skipped, static_cast<std::int32_t>(field.shape().rows),
          static_cast<std::int32_t>(field.shape().stride() - skipped), field.device().mark()};
}

bool travel_together(const AnyField& a, const AnyField& b) {
  return carrier_of(a) == carrier_of(b) && a.space() == b.space() && a.shape().columns == b.shape().columns;
}

/// A field with no space is whole on every rank; the first of the senders sends it.
PointRoutes routes_of(const AnyField& field, const Line& line, bool sends) {
  std::vector<Index> points(field.shape().columns);
  std::iota(points.begin(), points.end(), 0);
  Space joint{"replicated values", std::ssize(points), {}, line.fields};
  if (const auto& space = field.space()) {
    joint.name = space->name;
    joint.global_size = space->global_size;
    points = space->global_index;
  }
  if (sends) {
    const bool is_first = line.fields.rank() == 0 || line.fields.rank() == line.model_ranks;
    if (field.space() || is_first) joint.global_index = points;
    return PointRoutes::find(joint, {});
  }
  if (!points.empty()) points.resize(padded(std::ssize(points)), Index{points.back()});
  return PointRoutes::find(joint, points);
}

}  // namespace

Shipment::Shipment(Device& device, const Line& line, From side, Fields fields) : fields_(std::move(fields)) {
  const bool sends = line.is_model() == (side == From::model);
  for (std::size_t first = 0; first < fields_.size(); ++first) {
    const auto is_alike = [&](const AnyField& other) { return travel_together(fields_[first], other); };
    if (std::ranges::find_if(fields_, is_alike) != fields_.begin() + static_cast<std::ptrdiff_t>(first)) continue;
    std::vector<std::size_t> places;
    Index rows = 0;
    for (std::size_t place = first; place < fields_.size(); ++place) {
      if (!is_alike(fields_[place]) || fields_[place].shape().rows == 0) continue;
      places.push_back(place);
      rows += fields_[place].shape().rows;
    }
    const PointRoutes routes = routes_of(fields_[first], line, sends);
    line.fields.together([&] {
      parcels_.push_back(
          {places, rows, in_one_row(device, sends ? routes.sent : routes.received),
           Messages(device, line.fields, peers_of(routes.sent, routes.received), carrier_of(fields_[first]), rows)});
    });
  }
}

void Shipment::post() const {
  for (const Parcel& parcel : parcels_) {
    const AnyField& box = parcel.messages.outbox();
    const Index count = parcel.columns.shape().columns;
    Index row = 0;
    for (const std::size_t place : parcel.places) {
      if (count == 0) break;
      const AnyField& field = fields_[place];
      with_real(box.type(), [&]<class Word>(Word) {
        box.device().launch({count, static_cast<int>(field.shape().rows)},
                            PackPoints<Word>{words_of<const Word>(field), parcel.columns, static_cast<int>(parcel.rows),
                                             words_of<Word>(box, row)});
      });
      row += field.shape().rows;
    }
    parcel.messages.post(parcel.rows);
  }
}

void Shipment::wait() const {
  for (const Parcel& parcel : parcels_) parcel.messages.wait();
}

void Shipment::receive(const Fields& targets) const {
  for (const Parcel& parcel : parcels_) parcel.messages.post(parcel.rows);
  for (const Parcel& parcel : parcels_) {
    parcel.messages.wait();
    const AnyField& box = parcel.messages.inbox();
    const Index count = parcel.columns.shape().columns;
    Index row = 0;
    for (const std::size_t place : parcel.places) {
      if (count == 0) break;
      const AnyField& field = targets[place];
      with_real(box.type(), [&]<class Word>(Word) {
        box.device().launch({count, static_cast<int>(field.shape().rows)},
                            UnpackPoints<Word>{words_of<const Word>(box, row), parcel.columns,
                                               static_cast<int>(parcel.rows), words_of<Word>(field)});
      });
      row += field.shape().rows;
    }
  }
}

Manifest::Manifest(const Declaration& declared) {
  for (const FieldDeclaration& field : declared.fields()) {
    if (field.verb == Verb::scratch) continue;
    const bool is_shared = field.verb == Verb::imports || field.verb == Verb::updates ||
                           (field.verb == Verb::owns && declared.is_changed(field.name));
    (is_shared ? imports : state).push_back(field.field);
    if (writes(field.verb)) results.push_back(field.field);
  }
  for (const BudgetTerm& term : declared.budget_terms()) results.push_back(term.field);
}

}  // namespace ferrel::detail
