#pragma once

// The parts of `ferrel compare`. None changes what it reads.

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace ferrel::detail {

class CheckpointReader;

/// What was found, a line each.
struct Comparison {
  std::string a;  ///< The two sides, as the user named them.
  std::string b;
  std::vector<std::string> differences;  ///< Any of these makes the two not identical.
  std::vector<std::string> notes;
};

/// Sums up the pairs of values whose bits differ.
class Discrepancy {
 public:
  /// A `long double` holds a value of any of our types exactly.
  void add(long double a, long double b, std::int64_t place);

  bool any() const { return count_ > 0; }
  /// Of the largest difference; if none has a size, of the first.
  std::int64_t place() const { return place_; }
  /// "3 of 80 values differ, by up to 0.5 K at 10.0N 20.0E; relative, up to 0.002", given `place()` in words.
  std::string describe(std::int64_t total, const std::string& unit, const std::string& where) const;

 private:
  std::int64_t count_ = 0;
  std::int64_t not_finite_ = 0;
  std::int64_t zeros_ = 0;  // which differ in sign
  std::int64_t place_ = 0;
  double largest_ = 0;
  double largest_relative_ = 0;
};

void compare_states(const CheckpointReader& a, const CheckpointReader& b, Comparison& result);

// These take two run folders.
/// Both should have the same files and records of `shared_streams`.
void compare_output(const std::filesystem::path& a, const std::filesystem::path& b,
                    const std::vector<std::string>& shared_streams, Comparison& result);
void compare_traces(const std::filesystem::path& a, const std::filesystem::path& b, Comparison& result);

}  // namespace ferrel::detail
