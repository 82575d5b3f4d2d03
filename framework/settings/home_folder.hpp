#pragma once

#include <string>

namespace ferrel::detail {

/// A path with a leading `~/` or `~user/` replaced as a shell would. Any other text stays as it is.
std::string with_home(const std::string& path);

}  // namespace ferrel::detail
