#include "io/output/segmented_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <utility>

#include "framework/error.hpp"
#include "io/checkpoint/disk.hpp"
#include "io/output/closed_files.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;

void publish(const fs::path& part, const fs::path& path) {
  sync(part);
  fs::rename(part, path);
  sync(path.parent_path());
}

struct Place {
  std::size_t segment;
  std::size_t record;
};

/// Where each record is that ends by `last_day`, in order of time. A join that was cut short leaves some in two places.
template <class Segments>
std::map<double, Place> distinct_records(const Segments& segments, double last_day) {
  std::map<double, Place> places;
  for (std::size_t segment = 0; segment < segments.size(); ++segment) {
    const std::vector<RecordTime>& times = segments[segment].times;
    for (std::size_t record = 0; record < times.size(); ++record) {
      if (times[record].end <= last_day) places.try_emplace(times[record].begin, Place{segment, record});
    }
  }
  return places;
}

/// Records that follow each other in one segment.
struct Batch {
  Place first;
  std::vector<RecordTime> times;
};

/// Small records are copied many at a time, which is far faster. A batch of more than one fits in a slab.
template <class Segments>
std::vector<Batch> in_batches(const Segments& segments, const std::map<double, Place>& places, Index record_values) {
  const Index most = std::min<Index>(slab_rows(record_values), 256);  // HDF5 takes memory for each chunk of a call
  std::vector<Batch> batches;
  for (const auto& [begin, place] : places) {
    const Batch* last = batches.empty() ? nullptr : &batches.back();
    if (last == nullptr || last->first.segment != place.segment || std::ssize(last->times) == most ||
        last->first.record + last->times.size() != place.record) {
      batches.push_back({place, {}});
    }
    batches.back().times.push_back(segments[place.segment].times[place.record]);
  }
  return batches;
}

template <class Real>
void copy_batch(const RecordReader& source, const Batch& batch, const FileLayout& layout, NetcdfWriter& target) {
  std::vector<Real> values;
  for (const FileLayout::Recorded& variable : layout.recorded) {
    const auto [rows, points] = layout.shape_of(variable);
    for (Index first = 0; first < rows; first += slab_rows(points)) {
      values.resize(batch.times.size() * std::min(slab_rows(points), rows - first) * points);
      source.read(variable, batch.first.record, first, std::span(values));
      target.write(variable, first, std::span(values));
    }
  }
  target.end_records(batch.times);
}

}  // namespace

void make_folder(const fs::path& folder) {
  if (fs::exists(folder)) return;
  make_folder(folder.parent_path());
  fs::create_directory(folder);
  sync(folder.parent_path());
}

bool SegmentedFile::has_later_segments() const { return !files_in(folder_, ".nc").empty(); }

auto SegmentedFile::closed_segments() const -> std::vector<Segment> {
  const std::string& ours =
      std::ranges::find(layout_->attributes, signature_attribute, &Attributes::value_type::first)->second;
  std::vector<Segment> segments;
  for (const fs::path& path : closed_segments_of(path_, folder_)) {
    const RecordReader reader(path);
    if (const std::string theirs = reader.attribute(signature_attribute); theirs != ours) {
      throw InputError(
          fmt::format("{} was written with other settings, so this stream cannot continue it. Give the stream a new "
                      "name, or branch into a new folder with --restart.\n  The file has: {}\n  The stream has: {}",
                      path.string(), theirs.empty() ? "none that Ferrel stored" : theirs, ours));
    }
    segments.push_back({path, reader.type_of(layout_->recorded.front()), reader.times()});
  }
  return segments;
}

std::size_t SegmentedFile::count(double last_day) const { return distinct_records(closed_segments(), last_day).size(); }

void SegmentedFile::rewind(double last_day) const {
  std::vector<Segment> segments = closed_segments();
  if (fs::exists(open_mark(folder_))) {
    fs::remove(path_);
    sync(path_.parent_path());
    fs::remove(open_mark(folder_));
  }
  for (const fs::path& part : files_in(folder_, ".part")) fs::remove(part);
  std::erase_if(segments, [&](const Segment& segment) {
    return (segment.times.empty() || segment.times.front().end > last_day) && fs::remove(segment.path);
  });
  std::size_t stored = 0;
  for (const Segment& segment : segments) stored += segment.times.size();
  if (stored > distinct_records(segments, last_day).size()) rewrite(segments, last_day);
  if (fs::exists(folder_)) sync(folder_);
}

void SegmentedFile::open_first() {
  if (!fs::is_directory(path_)) fs::remove(path_);
  clear_folder();
  make_folder(folder_);
  Descriptor(open_mark(folder_), O_WRONLY | O_CREAT).sync();
  sync(folder_);
  open_path_ = path_;
  writer_ = std::make_unique<NetcdfWriter>(open_path_, *layout_);
}

void SegmentedFile::open_later(const std::string& label) {
  make_folder(folder_);
  open_path_ = folder_ / (label + ".part");
  writer_ = std::make_unique<NetcdfWriter>(open_path_, *layout_);
}

void SegmentedFile::close() {
  const std::unique_ptr<NetcdfWriter> writer = std::move(writer_);
  if (!writer || writer->is_ruined()) return;
  writer->close();
  if (open_path_ == path_) {
    sync(path_);
    sync(path_.parent_path());
    fs::remove(open_mark(folder_));
    sync(folder_);
  } else if (writer->records() == 0) {  // there was no room for one
    fs::remove(open_path_);
  } else {
    publish(open_path_, fs::path(open_path_).replace_extension(".nc"));
  }
}

void SegmentedFile::join() const {
  for (const fs::path& part : files_in(folder_, ".part")) fs::remove(part);
  if (!has_later_segments()) return;
  std::vector<Segment> segments = closed_segments();
  std::erase_if(segments, [](const Segment& segment) { return segment.times.empty(); });
  if (segments.size() == 1 && !fs::exists(open_mark(folder_))) {
    publish(segments.front().path, path_);
    clear_folder();
  } else {
    rewrite(segments, std::numeric_limits<double>::max());
  }
}

void SegmentedFile::make_exist() const {
  if (!fs::exists(path_)) join();
  if (!fs::exists(path_)) rewrite({}, 0);
}

void SegmentedFile::remove_if_empty() const {
  if (!closed_segments_of(path_, folder_).empty() && RecordReader(path_).times().empty()) fs::remove(path_);
}

/// The file takes the wider type if its segments differ.
void SegmentedFile::rewrite(const std::vector<Segment>& segments, double last_day) const {
  const std::map<double, Place> places = distinct_records(segments, last_day);
  FileLayout layout = *layout_;
  if (!places.empty()) layout.type = ValueType::f32;
  for (const auto& [begin, place] : places) {
    if (segments[place.segment].type == ValueType::f64) layout.type = ValueType::f64;
  }
  make_folder(folder_);
  const fs::path part = folder_ / "joined.part";
  try {
    NetcdfWriter writer(part, layout);
    writer.check_room(places.size());
    std::optional<RecordReader> reader;
    std::size_t open_segment = segments.size();
    const auto record_values = static_cast<Index>(layout.record_bytes() / size_of(layout.type));
    for (const Batch& batch : in_batches(segments, places, record_values)) {
      const std::size_t segment = batch.first.segment;
      if (std::exchange(open_segment, segment) != segment) reader.emplace(segments[segment].path);
      with_real(layout.type, [&]<class Real>(Real) { copy_batch<Real>(*reader, batch, layout, writer); });
    }
    writer.close();
  } catch (const RunError& error) {
    fs::remove(part);
    throw RunError(fmt::format("{}\n  No record is lost: those that {} lacks are in {}, and --resume joins them.",
                               error.what(), path_.string(), folder_.string()));
  }
  publish(part, path_);
  clear_folder();
}

void SegmentedFile::clear_folder() const {
  if (!fs::exists(folder_)) return;
  fs::remove(open_mark(folder_));
  for (const char* extension : {".part", ".nc"}) {
    for (const fs::path& file : files_in(folder_, extension)) fs::remove(file);
  }
  sync(folder_);
}

}  // namespace ferrel::detail
