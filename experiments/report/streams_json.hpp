#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "experiments/report/stored_stream.hpp"

namespace ferrel::detail {

/// What the page shows of the streams of one run or two; streams of one name are compared. page/fields.js reads it.
/// Throws InputError.
nlohmann::ordered_json streams_json(const std::vector<std::vector<StoredStream>>& runs);

}  // namespace ferrel::detail
