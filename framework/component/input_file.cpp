#include "framework/component/input_file.hpp"

#include <fmt/core.h>

#include "framework/settings/home_folder.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

/// A setting from a file is marked "<path>:<line>".
fs::path folder_of(std::string_view where) {
  const fs::path source = where.substr(0, where.rfind(':'));
  return !where.starts_with("--") && is_file(source) ? fs::absolute(source).parent_path() : fs::current_path();
}

}  // namespace

InputFile find_input_file(const std::string& given, std::string_view where, const Services& services) {
  const std::string name = with_home(given);
  if (name.empty() || name.find('\0') != std::string::npos) throw InputError("needs the name of a file.");
  if (name.find("://") != std::string::npos) {
    throw InputError(fmt::format("'{}' is a URL, and only local files are read. Download it and give its path.", name));
  }
  const fs::path folder = folder_of(where);
  const auto* data = fs::path(name).is_relative() ? services.find<DataFolder>() : nullptr;
  if (const fs::path near = folder / name; is_file(near)) {
    std::error_code ignored;
    const bool is_data = data != nullptr && fs::equivalent(near, data->path / name, ignored);
    const fs::path path = fs::canonical(near.parent_path()) / near.filename();
    return {path, is_data ? name : path.string()};
  }
  if (data != nullptr && is_file(data->path / name)) return {fs::absolute(data->path / name), name};
  if (fs::path(name).is_absolute()) throw InputError(fmt::format("there is no file '{}'.", name));
  const std::string or_data =
      data == nullptr ? ""
                      : fmt::format(" or in the data folder, {}, which `ferrel data fetch` fills and FERREL_DATA moves",
                                    data->path.string());
  throw InputError(fmt::format("there is no file '{}' in {}{}.", name, folder.string(), or_data));
}

}  // namespace ferrel::detail
