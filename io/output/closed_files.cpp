#include "io/output/closed_files.hpp"

#include <algorithm>
#include <iterator>

#include "io/file_stamp.hpp"

namespace ferrel::detail {

namespace fs = std::filesystem;

fs::path segments_folder(const fs::path& run_folder, const std::string& stream) {
  return run_folder / "segments" / (stream == "." ? "..." : stream);  // no name holds ".."
}

fs::path open_mark(const fs::path& working_folder) { return working_folder / "open"; }

std::vector<fs::path> files_in(const fs::path& folder, const std::string& extension) {
  std::vector<fs::path> files;
  if (!fs::exists(folder)) return files;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.extension() == extension) files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> closed_segments_of(const fs::path& file, const fs::path& working_folder) {
  std::vector<fs::path> paths = files_in(working_folder, ".nc");
  if (fs::exists(file) && !fs::exists(open_mark(working_folder))) paths.insert(paths.begin(), file);
  return paths;
}

std::set<std::string> split_stamps(const fs::path& run_folder, const std::string& stream) {
  std::set<std::string> stamps;
  for (const fs::path& file : files_in(run_folder, ".nc")) {
    const std::string stem = file.stem().string();
    if (!stem.starts_with(stream + "_")) continue;
    if (const std::string stamp = stem.substr(stream.size() + 1); is_file_stamp(stamp)) stamps.insert(stamp);
  }
  return stamps;
}

std::set<std::string> unjoined_stamps(const fs::path& working_folder) {
  std::set<std::string> stamps;
  if (!fs::exists(working_folder)) return stamps;
  for (const fs::path& entry : fs::directory_iterator(working_folder)) {
    if (fs::is_directory(entry) && !fs::is_empty(entry)) stamps.insert(entry.filename().string());
  }
  return stamps;
}

fs::path stream_file(const fs::path& run_folder, const std::string& stream, const std::string& stamp) {
  return run_folder / (stream + (stamp.empty() ? "" : "_" + stamp) + ".nc");
}

std::vector<fs::path> closed_files_of(const fs::path& run_folder, const std::string& stream) {
  const fs::path working_folder = segments_folder(run_folder, stream);
  std::set<std::string> stamps = split_stamps(run_folder, stream);
  stamps.merge(unjoined_stamps(working_folder));
  stamps.insert("");
  std::vector<fs::path> paths;
  for (const std::string& stamp : stamps) {
    std::ranges::copy(closed_segments_of(stream_file(run_folder, stream, stamp), working_folder / stamp),
                      std::back_inserter(paths));
  }
  return paths;
}

}  // namespace ferrel::detail
