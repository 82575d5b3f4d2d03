#pragma once

// Where a stream's records lie. `SegmentedFile` describes the files.

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace ferrel::detail {

/// NAME.nc or, with a stamp, the file of a split stream: NAME_STAMP.nc.
std::filesystem::path stream_file(const std::filesystem::path& run_folder, const std::string& stream,
                                  const std::string& stamp);

/// The working folder of a stream. That of each file of a split stream lies in it, under the file's stamp.
std::filesystem::path segments_folder(const std::filesystem::path& run_folder, const std::string& stream);

/// It lies in a file's working folder while the first segment, which has the file's own name, is not closed.
std::filesystem::path open_mark(const std::filesystem::path& working_folder);

/// In order of name; none if there is no such folder.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder, const std::string& extension);

/// Of a split stream's files in the run folder, and of those that have something in its working folder.
std::set<std::string> split_stamps(const std::filesystem::path& run_folder, const std::string& stream);
std::set<std::string> unjoined_stamps(const std::filesystem::path& working_folder);

/// The segments of one file that are whole, and that nothing will write to again.
std::vector<std::filesystem::path> closed_segments_of(const std::filesystem::path& file,
                                                      const std::filesystem::path& working_folder);

/// The same for all files of a stream, split or not.
std::vector<std::filesystem::path> closed_files_of(const std::filesystem::path& run_folder, const std::string& stream);

}  // namespace ferrel::detail
