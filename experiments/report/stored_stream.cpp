#include "experiments/report/stored_stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "framework/error.hpp"
#include "io/netcdf_reader.hpp"
#include "io/output/closed_files.hpp"
#include "io/output/segmented_file.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr std::string_view days_since = "days since ";

Axis axis_of(const DataFile& file, const std::string& name) {
  Axis axis{name, file.attribute(name, "units"), file.attribute(name, "long_name"), file.numbers(name)};
  axis.weights = file.has(name + "_weight") ? file.numbers(name + "_weight") : std::vector(axis.values.size(), 1.0);
  return axis;
}

StoredGrid grid_of(const DataFile& file, const Names& dimensions) {
  using enum StoredGrid::Kind;
  if (dimensions.empty()) return {};
  if (dimensions.front() == "cell") {
    if (file.shape("cell_area").front() == 1) return {};
    return {scattered, {axis_of(file, "lat"), axis_of(file, "lon")}, file.numbers("cell_area")};
  }
  StoredGrid grid{dimensions.front() == "lat" ? regular : dimensions.front() == "wavenumber" ? spectrum : box};
  for (const std::string& name : dimensions) grid.axes.push_back(axis_of(file, name));
  if (grid.kind == regular) {
    grid.areas = file.numbers("cell_area");
    return grid;
  }
  for (const Axis& axis : grid.axes) {
    std::vector<double> products;
    for (const double area : grid.areas) {
      for (const double weight : axis.weights) products.push_back(area * weight);
    }
    grid.areas = std::move(products);
  }
  return grid;
}

}  // namespace

StoredStream::StoredStream(const fs::path& run_folder, std::string name) : name_(std::move(name)) {
  for (const fs::path& path : closed_files_of(run_folder, name_)) {
    try {
      add_file(path);
    } catch (const InputError&) {
      notes_.push_back(fmt::format("{} is left out: it is damaged, or was not written by this stream as it is now.",
                                   path.lexically_relative(run_folder).string()));
    }
  }
  // A join that was cut short leaves some records in two files.
  std::ranges::stable_sort(records_, {}, &Record::begin);
  records_.erase(std::ranges::unique(records_, {}, &Record::begin).begin(), records_.end());
  if (fs::exists(segments_folder(run_folder, name_))) {
    notes_.emplace_back("The stream is unfinished, so only its records up to the last checkpoint are read.");
  }
  if (!records_.empty()) return;
  fields_.clear();
  notes_.emplace_back("There is no record to show.");
}

void StoredStream::add_file(const fs::path& path) {
  const RecordReader reader(path);
  const std::string signature = reader.attribute(signature_attribute);
  if (signature.empty() || (!files_.empty() && signature != signature_)) throw InputError("another stream's file");
  const std::vector<RecordTime> times = reader.times();
  if (files_.empty()) describe(path);
  signature_ = signature;

  const double ticks_in_unit = calendar_ ? 86400e6 : 1e6;
  const auto elapsed = [&](double time) { return Duration(std::llround(time * ticks_in_unit)); };
  for (std::size_t index = 0; index < times.size(); ++index) {
    records_.push_back({elapsed(times[index].begin), elapsed(times[index].end), files_.size(), index});
  }
  files_.push_back(path);
}

void StoredStream::describe(const fs::path& path) {
  const auto file = NetcdfSlabs::open(path);
  if (const std::string unit = file->attribute("time", "units"); unit.starts_with(days_since)) {
    calendar_ = Calendar::named(file->attribute("time", "calendar"));
    start_ = calendar_->parse(unit.substr(days_since.size()));
  }
  fields_.clear();
  std::map<Names, std::shared_ptr<const StoredGrid>> grids;
  for (const std::string& name : file->names()) {
    Names dimensions = file->dimensions(name);
    if (dimensions.empty() || dimensions.front() != "time" || name == "time" || name == "time_bnds") continue;
    dimensions.erase(dimensions.begin());
    StoredField field{name, file->attribute(name, "long_name"), file->attribute(name, "units"),
                      file->attribute(name, "cell_methods")};
    if (!dimensions.empty() && file->has(dimensions.front()) && file->attribute(dimensions.front(), "axis") == "Z") {
      field.levels = axis_of(*file, dimensions.front());
      dimensions.erase(dimensions.begin());
    }
    if (dimensions.size() > 2) {
      notes_.push_back(fmt::format("{} has more axes than can be drawn.", name));
      continue;
    }
    std::shared_ptr<const StoredGrid>& grid = grids[dimensions];
    if (!grid) grid = std::make_shared<const StoredGrid>(grid_of(*file, dimensions));
    field.grid = grid;
    fields_.push_back(std::move(field));
  }
}

std::string StoredStream::time_text(Duration begin, Duration end) const {
  const auto text = [&](Duration time) {
    return calendar_ ? to_string(calendar_->add(start_, time)) : fmt::format("{}", seconds(time));
  };
  std::string first = text(begin), last = text(end);
  if (constexpr std::string_view midnight = " 00:00"; first.ends_with(midnight) && last.ends_with(midnight)) {
    for (std::string* date : {&first, &last}) date->resize(date->size() - midnight.size());
  }
  return (calendar_ ? "" : "t = ") + (begin == end ? first : first + " to " + last);
}

void StoredStream::read(const StoredField& field,
                        const std::function<void(std::size_t, std::span<const double>)>& take) const {
  const std::size_t size = field.level_count() * field.grid->areas.size();
  // Small records are read many at a time, which is far faster. HDF5 takes memory for each one of a call.
  const std::size_t most_records = std::clamp<std::size_t>((std::size_t{1} << 20) / size, 1, 256);
  std::unique_ptr<NetcdfSlabs> file;
  for (std::size_t first = 0, count = 0; first < records_.size(); first += count) {
    const Record& record = records_[first];
    if (first == 0 || record.file != records_[first - 1].file) file = NetcdfSlabs::open(files_[record.file]);
    const auto follows = [&](const Record& next) {
      return next.file == record.file && next.index == record.index + count;
    };
    count = 1;
    while (count < most_records && first + count < records_.size() && follows(records_[first + count])) ++count;

    std::vector<std::size_t> extent = file->shape(field.name), start(extent.size());
    extent.at(0) = count;
    start.at(0) = record.index;
    const std::vector<double> values = file->slab(field.name, start, extent);
    if (values.size() != count * size) {
      throw InputError(fmt::format("'{}' has another shape in {} than in the stream's first file. Move one away.",
                                   field.name, file->path()));
    }
    for (std::size_t i = 0; i < count; ++i) take(first + i, std::span(values).subspan(i * size, size));
  }
}

}  // namespace ferrel::detail
