#include "io/output/stream_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <random>

#include "io/file_stamp.hpp"
#include "io/output/closed_files.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;

/// `folder` is named if the error knows no file.
template <class Action>
void naming_file(const fs::path& folder, const Action& action) {
  try {
    action();
  } catch (const std::system_error& error) {
    const auto* with_path = dynamic_cast<const fs::filesystem_error*>(&error);
    throw RunError(fmt::format("Cannot write {}: {}. Check that the folder exists, is writable and has room.",
                               (with_path != nullptr ? with_path->path1() : folder).string(), error.code().message()));
  }
}

const std::string& text_of(const Attributes& attributes, std::string_view name) {
  return std::ranges::find(attributes, name, &Attributes::value_type::first)->second;
}

/// All that must agree for records to share a file. Precision need not.
std::string signature_of(const Request& request, const FileLayout& layout) {
  std::vector<std::string> variables;
  for (const FileLayout::Recorded& variable : layout.recorded) {
    const Shape shape = layout.shape_of(variable);
    variables.push_back(fmt::format("{} [{}] {} x {}", variable.name, text_of(variable.attributes, "units"), shape.rows,
                                    shape.columns));
  }
  const std::string& calendar = text_of(layout.time_attributes, "calendar");
  return fmt::format("{}; {} every {}{}{}{}; {}, {}", fmt::join(variables, ", "),
                     text_of(layout.recorded.front().attributes, "cell_methods"), to_string(request.every),
                     request.split ? "; split " + to_string(*request.split) : "",
                     request.conserves ? "; conservative" : "",
                     request.pressures.empty() ? "" : fmt::format("; at {} Pa", fmt::join(request.pressures, ", ")),
                     calendar.empty() ? "1" : text_of(layout.time_attributes, "units"), calendar);
}

}  // namespace

StreamFiles::StreamFiles(const fs::path& folder, const Request& request, const Clock& clock, FileLayout layout)
    : folder_(folder.empty() ? fs::current_path() : fs::absolute(folder)),
      segments_(segments_folder(folder_, request.name)),
      name_(request.name),
      token_(fmt::format("{:08x}{:08x}", std::random_device{}(), std::random_device{}())),
      clock_(clock),
      records_(clock, request.every),
      layout_(std::move(layout)) {
  if (request.split) splits_.emplace(clock, *request.split);
  layout_.attributes.emplace_back(signature_attribute, signature_of(request, layout_));
}

StreamFiles::~StreamFiles() {
  try {
    if (is_owner()) join_all();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the segments stay, for a resumed run to join
  }
}

std::string StreamFiles::stamp_of(Duration time) const { return file_stamp(to_string(clock_.date_at(time))); }

Interval StreamFiles::span_of(Duration begin) const {
  return splits_ ? splits_->around(begin) : Interval{.end = Duration::max()};
}

SegmentedFile StreamFiles::file(const std::string& stamp) const {
  return {stream_file(folder_, name_, stamp), stamp.empty() ? segments_ : segments_ / stamp, layout_};
}

/// Segments count even if they were written with another `split`, so that they are refused and not lost.
std::set<std::string> StreamFiles::existing_files() const {
  std::set<std::string> stamps = unjoined_stamps(segments_);
  if (!splits_ || file("").has_later_segments()) stamps.insert("");
  if (splits_) stamps.merge(split_stamps(folder_, name_));
  return stamps;
}

double StreamFiles::last_day(Duration now) const {
  return layout_.on_time_axis(layout_.has_time_bounds ? records_.around(now).begin : now);
}

bool StreamFiles::is_owner() const {
  std::string token;
  std::ifstream(segments_ / "owner") >> token;
  return token == token_;
}

void StreamFiles::start(Duration now, const Log& log) {
  if (now == Duration{0}) return claim(now);
  std::int64_t absent = records_.count(now);
  naming_file(folder_, [&] {
    for (const std::string& stamp : existing_files()) absent -= static_cast<Index>(file(stamp).count(last_day(now)));
  });
  if (absent <= 0) return;
  log.say(fmt::format("{}: this folder lacks {} of the {} records due by {}; the stream goes on without them.", name_,
                      absent, records_.count(now), to_string(clock_.date_at(now))));
}

void StreamFiles::require_no_records() const {
  for (const std::string& stamp : existing_files()) {
    if (file(stamp).count(layout_.on_time_axis(Duration::max())) == 0) continue;
    throw InputError(
        fmt::format("The stream {} is not as the checkpoint has it, so {} cannot be continued. Write its entry "
                    "as before, give it another name, or move the file away.",
                    name_, file(stamp).path().string()));
  }
}

void StreamFiles::claim(Duration now) {
  if (is_owner()) return;
  if (file_ && file_->writer() != nullptr && file_->writer()->records() > 0) {
    throw RunError(fmt::format("{} was removed, or taken over by another model, while {} was being written.",
                               segments_.string(), file_->path().string()));
  }
  file_.reset();
  naming_file(folder_, [&] {
    const Duration begin = records_.around(now).begin;
    const std::string current = file_for(begin);
    const fs::path owner = segments_ / "owner";
    fs::remove(owner);
    if (now == Duration{0}) {
      if (fs::is_regular_file(file(current).path())) fs::remove(file(current).path());
      fs::remove_all(segments_);
    } else {
      for (const std::string& stamp : existing_files()) {
        file(stamp).rewind(last_day(now));
        if (stamp != current) file(stamp).join();
      }
    }
    make_folder(segments_);
    if (!(std::ofstream(owner) << token_ << std::endl)) {  // NOLINT(performance-avoid-endl): it must flush
      throw fs::filesystem_error("write", owner, {errno, std::generic_category()});
    }
    // The file is made before any record falls due, so that a bad folder shows at once.
    if (begin == Duration{0}) {
      open(begin);
    } else if (!splits_) {
      file(current).make_exist();
    }
  });
}

void StreamFiles::open(Duration begin) {
  file_.emplace(file(file_for(begin)));
  const bool is_first = begin == Duration{0} || records_.around(begin - Duration{1}).begin < span_of(begin).begin;
  if (is_first) {
    file_->open_first();
  } else {
    file_->open_later(stamp_of(begin));
  }
}

void StreamFiles::begin_record(Duration now, Interval covered) {
  claim(now);
  if (!file_ || file_->writer() == nullptr) naming_file(folder_, [&] { open(records_.around(covered.begin).begin); });
  file_.value().writer()->check_room();
}

void StreamFiles::end_record(Interval covered) {
  SegmentedFile& file = file_.value();
  const double begin = layout_.on_time_axis(layout_.has_time_bounds ? covered.begin : covered.end);
  const double end = layout_.on_time_axis(covered.end);
  file.writer()->end_records({{(begin + end) / 2, begin, end}});
  file.writer()->flush();
  const Interval whole = records_.around(covered.begin);
  if (whole.end < span_of(whole.begin).end) return;
  naming_file(folder_, [&] {
    file.close();
    file.join();
  });
}

void StreamFiles::settle() {
  if (!file_ || file_->writer() == nullptr) return;
  if (file_->writer()->is_ruined()) {
    throw RunError(fmt::format("{} lacks records, because a write failed.", file_->path().string()));
  }
  if (file_->writer()->records() > 0 || is_owner()) naming_file(folder_, [&] { file_->close(); });
  file_.reset();
}

void StreamFiles::finish(Duration now) {
  claim(now);
  settle();
  naming_file(folder_, [&] { join_all(); });
}

void StreamFiles::join_all() {
  if (file_) file_->close();
  file_.reset();
  std::vector<fs::path> folders;
  for (const fs::path& entry : fs::directory_iterator(segments_)) {
    if (fs::is_directory(entry)) folders.push_back(entry);
  }
  for (const fs::path& folder : folders) file(folder.filename().string()).join();
  file("").join();
  file(file_for(Duration{0})).remove_if_empty();
  fs::remove(segments_ / "owner");
  folders.insert(folders.end(), {segments_, segments_.parent_path()});
  std::error_code in_use;  // by another stream, or by the mark of a ruined file
  for (const fs::path& folder : folders) fs::remove(folder, in_use);
}

}  // namespace ferrel::detail
