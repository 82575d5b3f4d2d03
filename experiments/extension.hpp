#pragma once

#include <filesystem>

#include "framework/settings/setting.hpp"

namespace ferrel::detail {

/// An experiment laid over the one that it names as `extend`, and so on up, as docs/running.md describes. Every value
/// keeps its `where`, so messages and relative paths follow the file that states it. `file` is the experiment's own, if
/// it has one. Throws InputError.
Setting with_parents(Setting experiment, const std::filesystem::path& file = {});

}  // namespace ferrel::detail
