#pragma once

#include <map>
#include <vector>

#include "couplers/plan.hpp"
#include "couplers/wiring.hpp"

namespace ferrel::detail {

/// What a model takes over from a stored one, member by member and field by field.
class Inheritance {
 public:
  /// A member, against the stored one of its name.
  enum class Kinship { same, other_options, stranger };

  /// Throws InputError if the grid, the levels or the time do not fit.
  Inheritance(const Plan& plan, const Wiring& wiring, const StateSource& source);

  Kinship kinship(std::size_t member) const { return kinship_[member]; }
  /// Whether the physics goes on as it was: output and duration aside, the experiments are the same.
  bool is_same_world() const { return is_same_world_; }
  /// Whether the member has state that the source cannot give.
  bool needs_cold_start(std::size_t member) const { return needs_cold_start_[member]; }
  /// The wiring's kept fields that the source can give.
  const std::vector<const Kept*>& inherited() const { return inherited_; }

  /// Whether the source has an array that can fill this field.
  bool offers(const StateField& field) const;
  const BranchReport& report() const { return report_; }

 private:
  using Key = std::pair<StateKind, std::string>;

  void require_same_time(const Plan& plan) const;
  void require_same_air(const Plan& plan) const;
  void require_same_box(const Plan& plan) const;
  void require_same_grid(const Plan& plan) const;
  void share_out(const Plan& plan, const Wiring& wiring);

  const StateSource& source_;
  Setting experiment_;  // the stored one
  std::map<Key, const StoredField*> stored_;
  std::vector<Kinship> kinship_;
  std::vector<bool> needs_cold_start_;
  std::vector<const Kept*> inherited_;
  bool is_same_world_ = true;
  BranchReport report_;
};

}  // namespace ferrel::detail
