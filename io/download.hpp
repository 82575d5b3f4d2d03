#pragma once

#include <cstddef>
#include <string>

namespace ferrel::detail {

/// What an http or https address holds, after any redirection. Throws RunError, with the reason alone, if it cannot be
/// had or is longer than `most_bytes`.
std::string read_url(const std::string& address, std::size_t most_bytes);

}  // namespace ferrel::detail
