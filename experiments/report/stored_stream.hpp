#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "framework/grid/axis.hpp"
#include "framework/time/calendar.hpp"

namespace ferrel::detail {

/// The points of one level of a stored field.
struct StoredGrid {
  enum class Kind {
    point,      ///< A column, or a box's mean. No axes.
    regular,    ///< Latitude and, unless it is zonal, longitude: equal cells over the whole planet.
    scattered,  ///< The model's own columns. The axes are each one's latitude and longitude.
    box,        ///< One axis or two, with weights.
    spectrum,   ///< The wavenumber.
  };

  Kind kind = Kind::point;
  std::vector<Axis> axes;        ///< The last varies fastest.
  std::vector<double> areas{1};  ///< Of each point, in any unit.
};

struct StoredField {
  std::string name, long_name, unit, cell_methods;
  std::optional<Axis> levels;
  std::shared_ptr<const StoredGrid> grid;

  std::size_t level_count() const { return levels ? levels->values.size() : 1; }
};

/// An output stream as it lies in a run folder: whole, split, or in the closed segments of an unfinished run.
class StoredStream {
 public:
  /// Times count from the run's start. An instant begins when it ends.
  struct Record {
    Duration begin, end;
    std::size_t file, index;
  };

  /// A file that cannot be used is left out, with a note.
  StoredStream(const std::filesystem::path& run_folder, std::string name);

  const std::string& name() const { return name_; }
  const std::vector<std::string>& notes() const { return notes_; }
  /// None if there is no record.
  const std::vector<StoredField>& fields() const { return fields_; }
  /// In order of time.
  const std::vector<Record>& records() const { return records_; }
  /// None in a box.
  const std::optional<Calendar>& calendar() const { return calendar_; }
  const Date& start() const { return start_; }

  /// "2000-03-02 06:30", "2000-03-01 to 2000-04-01" or "t = 2.5".
  std::string time_text(Duration begin, Duration end) const;

  /// Hands over each record in turn, level after level, with NaN for what is missing. Throws InputError.
  void read(const StoredField& field,
            const std::function<void(std::size_t record, std::span<const double> values)>& take) const;

 private:
  void add_file(const std::filesystem::path& path);
  void describe(const std::filesystem::path& path);

  std::string name_;
  std::string signature_;
  std::vector<std::string> notes_;
  std::vector<std::filesystem::path> files_;
  std::vector<StoredField> fields_;
  std::vector<Record> records_;
  std::optional<Calendar> calendar_;
  Date start_;
};

}  // namespace ferrel::detail
