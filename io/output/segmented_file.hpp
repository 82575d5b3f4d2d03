#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "io/output/netcdf_writer.hpp"

namespace ferrel::detail {

/// The global attribute that tells what a stream writes. Files whose texts differ are never joined.
inline constexpr const char* signature_attribute = "ferrel_stream";

/// Makes a folder and those above it, and waits until they are on the disk.
void make_folder(const std::filesystem::path& folder);

/// An output file that is written in segments, so that a kill at any moment leaves every closed segment whole.
///
/// The first segment has the file's own name, and the mark `open` lies in the working folder until it is closed. Later
/// ones are written in that folder as `.part`, and renamed to `.nc`. A join writes a `.part` too, and renames it to
/// the file before it removes any segment. So the file's records are always the distinct ones of its closed segments,
/// and the folder alone says which these are.
///
/// What fails outside NetCDF is a `std::system_error`.
class SegmentedFile {
 public:
  SegmentedFile(std::filesystem::path path, std::filesystem::path folder, const FileLayout& layout)
      : path_(std::move(path)), folder_(std::move(folder)), layout_(&layout) {}

  const std::filesystem::path& path() const { return path_; }
  bool has_later_segments() const;
  /// How many records end by `last_day`. It changes nothing, and throws InputError if another stream wrote a segment.
  std::size_t count(double last_day) const;

  /// Forgets all that is not closed, and the records that end after `last_day`.
  void rewind(double last_day) const;

  /// Discards what is there, and opens the first segment.
  void open_first();
  /// `label` tells the segment from the others.
  void open_later(const std::string& label);
  /// Null if no segment is open.
  NetcdfWriter* writer() const { return writer_.get(); }
  /// Puts the open segment on the disk for good, unless it is ruined.
  void close();
  /// Leaves one file, and no segments.
  void join() const;
  /// Makes the file, with no records if need be, unless it exists.
  void make_exist() const;
  /// After a join. CDO, NCO and xarray cannot open a file with no records.
  void remove_if_empty() const;

 private:
  struct Segment {
    std::filesystem::path path;
    ValueType type;
    std::vector<RecordTime> times;
  };

  std::vector<Segment> closed_segments() const;
  void rewrite(const std::vector<Segment>& segments, double last_day) const;
  void clear_folder() const;

  std::filesystem::path path_;
  std::filesystem::path folder_;
  const FileLayout* layout_;
  std::unique_ptr<NetcdfWriter> writer_;
  std::filesystem::path open_path_;
};

}  // namespace ferrel::detail
