#pragma once

#include <functional>
#include <memory>
#include <vector>

namespace ferrel::detail {

/// A service, to which the readers of initial files add a quick look at each file. A check throws the InputError that a
/// cold start would. It refers to the model's services, and needs no other rank.
struct FileChecks {
  using List = std::vector<std::function<void()>>;
  std::shared_ptr<List> list = std::make_shared<List>();
};

/// A check reads the values of a variable only if it has at most so many.
inline constexpr std::size_t most_checked_values = std::size_t{1} << 20;

}  // namespace ferrel::detail
