#pragma once

#include <algorithm>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

namespace ferrel::testing {

/// Seeded choices for the tests named Fuzz. FERREL_FUZZ_SEED gives other ones, and FERREL_FUZZ_ROUNDS multiplies
/// their number.
class Fuzzer {
 public:
  static int rounds(int usual) { return usual * knob("FERREL_FUZZ_ROUNDS"); }

  std::size_t below(std::size_t count) { return random_() % count; }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

  /// The text after one to three slips: a stretch lost, doubled or replaced, or a stray byte.
  std::string mutated(std::string text) {
    static const std::vector<std::string> pieces{
        "0",  "9", "-", "+",  ".",      ",", "e",  "e308", "e-320", " ",   "\t",  "\n",         "\r",
        ":",  "/", "(", ")",  "^",      "@", "*",  "&",    "[",     "]",   "{",   "}",          "'",
        "\"", "#", "~", "..", "\u00b0", "=", "- ", "%",    "\\",    "nan", "inf", "2147483648", "99999999999999999999"};
    for (std::size_t slips = 1 + below(3); slips > 0; --slips) {
      const std::size_t at = below(text.size() + 1), length = below(4), kind = below(6);
      if (kind == 0) text.erase(at, 1 + length);
      if (kind == 1) text.insert(at, text.substr(at, 1 + length));
      if (kind == 2) text.insert(at, 1, static_cast<char>(below(256)));
      if (kind > 2) text.replace(at, length / 2, pick(pieces));
    }
    return text;
  }

 private:
  static int knob(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? std::stoi(value) : 1;
  }

  std::mt19937_64 random_{static_cast<std::uint64_t>(knob("FERREL_FUZZ_SEED"))};
};

}  // namespace ferrel::testing
