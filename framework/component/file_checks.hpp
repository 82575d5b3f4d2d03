#pragma once

#include <functional>
#include <memory>
#include <vector>

namespace ferrel::detail {

/// A service, to which whatever reads a file as a run starts adds a quick look at it, for `ferrel check`. A check
/// throws the InputError that a cold start would. It may refer to the model's services, and needs no other rank.
struct FileChecks {
  using List = std::vector<std::function<void()>>;
  std::shared_ptr<List> list = std::make_shared<List>();
};

}  // namespace ferrel::detail
