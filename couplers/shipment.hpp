#pragma once

#include <vector>

#include "couplers/member.hpp"
#include "couplers/orders.hpp"

namespace ferrel::detail {

/// Carries a list of fields, bit for bit, from one side of a line to the other, each of which splits them among its
/// own ranks. Fields of one space and width of value share a message. Only making it allocates.
class Shipment {
 public:
  using Fields = std::vector<AnyField>;

  /// All ranks of the line call it, each with its own part of the same fields.
  Shipment(Device& device, const Line& line, From side, Fields fields);

  /// Sends the fields as the work queued so far leaves them. They may change before `wait`.
  void post() const;
  void wait() const;
  /// On the other side: waits for them. `targets` are of the same types and shapes.
  void receive(const Fields& targets) const;
  void receive() const { receive(fields_); }

 private:
  struct Parcel {
    std::vector<std::size_t> places;  // in the list of fields
    Index rows = 0;                   // of them all
    Field<const std::int32_t> columns;
    Messages messages;
  };

  Fields fields_;
  std::vector<Parcel> parcels_;
};

/// What of a component crosses the line, in the order of its declarations.
struct Manifest {
  explicit Manifest(const Declaration& declared);

  Shipment::Fields imports;  ///< All that others may have changed since it last worked.
  Shipment::Fields results;  ///< What it writes, and then its budget terms.
  Shipment::Fields state;    ///< What it alone changes, and must remember.
};

}  // namespace ferrel::detail
