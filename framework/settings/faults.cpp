#include "framework/settings/faults.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include "framework/error.hpp"

namespace ferrel::detail {
namespace {

constexpr std::size_t most_messages = 100;

void record(std::vector<std::string>& messages, std::string_view where, std::string_view message) {
  if (messages.size() > most_messages) return;
  std::string line = where.empty() ? std::string(message) : fmt::format("{}: {}", where, message);
  // A zero byte would cut the report short, and an escape would steer the terminal.
  std::ranges::replace_if(line, [](unsigned char letter) { return letter < ' ' && std::isspace(letter) == 0; }, '?');
  if (std::ranges::find(messages, line) != messages.end()) return;
  messages.push_back(messages.size() < most_messages ? std::move(line) : "... and more.");
}

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> two_above(b.size() + 1);
  std::vector<std::size_t> above(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

void Faults::add(std::string_view where, std::string_view message) { record(faults_, where, message); }

void Faults::warn(std::string_view where, std::string_view message) { record(warnings_, where, message); }

bool Faults::is_full() const { return faults_.size() > most_messages; }

void Faults::throw_if_any() const {
  if (faults_.empty()) return;
  std::string all;
  for (const std::string& fault : faults_) all += (all.empty() ? "" : "\n") + fault;
  throw InputError(all);
}

std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr std::size_t longest_word = 200;
  if (word.size() > longest_word) return "";
  const std::string* best = nullptr;
  std::size_t least = std::max<std::size_t>(word.size() / 3, 1) + 1;
  for (const std::string& candidate : candidates) {
    if (std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size()) >= least) continue;
    const std::size_t distance = edit_distance(word, candidate);
    if (distance < least) {
      least = distance;
      best = &candidate;
    }
  }
  return best == nullptr ? "" : fmt::format(" Did you mean '{}'?", *best);
}

}  // namespace ferrel::detail
