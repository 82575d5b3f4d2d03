#pragma once

#include <string>
#include <vector>

#include "experiments/command_line.hpp"

namespace ferrel::detail {

/// One --sweep KEY=a,b,c. Each value is text that --set takes.
struct SweptKey {
  std::string key;
  std::vector<std::string> values;
};

/// One combination of the swept values.
struct SweepMember {
  std::string label;    ///< Its folder's name, which follows from its values alone: "seed=1,gases.co2=400ppm".
  Arguments arguments;  ///< The command's, with each --sweep cut to one value, and a --set of that value.
};

/// Those of a command's --sweep. Throws InputError, also for a comma that may be meant as a decimal point.
std::vector<SweptKey> swept_keys(const CommandLine& line);

/// Every combination; the last key changes fastest.
std::vector<SweepMember> sweep_members(const std::vector<SweptKey>& keys, const Arguments& arguments);

/// Says how the values were read.
std::string sweep_text(const SweptKey& swept);

/// Arguments that a `CommandLine` has accepted, less one option that takes a value.
Arguments without_option(const Arguments& arguments, const std::string& name);

}  // namespace ferrel::detail
