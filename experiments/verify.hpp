#pragma once

// `ferrel verify`. See docs/verify.md.

#include "experiments/builtin.hpp"
#include "experiments/command_line.hpp"

namespace ferrel {

/// The whole of `ferrel verify` for a program's own types, given the arguments after "verify". The registry must hold
/// the built-in types too. Returns the exit status. The checks run in copies of this process, started with its own
/// command line, so call it early in `main` and return what it gives.
int verify_program(const std::vector<std::string>& arguments, const Registry& registry,
                   const Services& services = builtin_services());

namespace detail {
void verify_command(const Arguments& arguments);
}

}  // namespace ferrel
