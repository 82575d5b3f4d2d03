#include "io/netcdf_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <functional>
#include <limits>
#include <netcdf>
#include <numeric>
#include <string_view>
#include <tuple>

#include "framework/error.hpp"
#include "io/netcdf_library.hpp"

namespace ferrel {
namespace {

/// Fixed-width text ends at a null, or in blanks.
std::string trimmed(std::string_view text) {
  text = text.substr(0, text.find('\0'));
  return std::string(text.substr(0, text.find_last_not_of(' ') + 1));
}

/// Copies and frees strings that NetCDF allocated.
std::vector<std::string> take_strings(std::vector<char*>& pointers) {
  std::vector<std::string> strings;
  strings.reserve(pointers.size());
  for (const char* pointer : pointers) strings.emplace_back(pointer == nullptr ? "" : pointer);
  nc_free_string(pointers.size(), pointers.data());
  return strings;
}

bool is_text(const netCDF::NcType& type) { return type.getId() == NC_CHAR || type.getId() == NC_STRING; }

std::vector<double> numeric_attribute(const netCDF::NcVar& variable, const std::string& name) {
  const auto attributes = variable.getAtts();
  const auto found = attributes.find(name);
  if (found == attributes.end() || is_text(found->second.getType())) return {};
  std::vector<double> values(found->second.getAttLength());
  if (!values.empty()) found->second.getValues(values.data());
  return values;
}

/// A classic file has only signed integers, and marks those that are meant otherwise with `_Unsigned = "true"`.
void undo_signs(const netCDF::NcVar& variable, std::vector<double>& values) {
  const nc_type type = variable.getType().getId();
  const auto attributes = variable.getAtts();
  const auto mark = attributes.find("_Unsigned");
  if (mark == attributes.end() || mark->second.getType().getId() != NC_CHAR) return;
  std::string text;
  mark->second.getValues(text);
  if (!boost::iequals(trimmed(text), "true") || (type != NC_BYTE && type != NC_SHORT && type != NC_INT)) return;
  const double span = std::ldexp(1.0, 8 * static_cast<int>(variable.getType().getSize()));
  for (double& value : values) value += value < 0 ? span : 0;
}

void rescale(const netCDF::NcVar& variable, std::vector<double>& values) {
  if (const auto scale = numeric_attribute(variable, "scale_factor"); !scale.empty()) {
    for (double& value : values) value *= scale[0];
  }
  if (const auto offset = numeric_attribute(variable, "add_offset"); !offset.empty()) {
    for (double& value : values) value += offset[0];
  }
}

/// CF conventions, sections 2.5.1 and 8.1: missing values are found before unpacking.
void unpack(const netCDF::NcVar& variable, std::vector<double>& values) {
  std::vector<double> marks = numeric_attribute(variable, "_FillValue");
  for (const double mark : numeric_attribute(variable, "missing_value")) {
    marks.push_back(variable.getType().getId() == NC_FLOAT ? static_cast<double>(static_cast<float>(mark)) : mark);
  }
  undo_signs(variable, marks);
  undo_signs(variable, values);
  for (const double mark : marks) std::ranges::replace(values, mark, std::numeric_limits<double>::quiet_NaN());
  rescale(variable, values);
}

class NetcdfFile final : public detail::NetcdfSlabs {
 public:
  // An absolute path, since NetCDF takes some relative ones for URLs.
  explicit NetcdfFile(const std::filesystem::path& path)
      : path_(path.string()), file_(std::filesystem::canonical(path).string(), netCDF::NcFile::read) {
    require_whole();
  }

  std::string path() const override { return path_; }
  bool has(const std::string& name) const override { return !file_.getVar(name).isNull(); }

  std::vector<std::size_t> shape(const std::string& name) const override {
    std::vector<std::size_t> sizes;
    with(name, [&](const netCDF::NcVar& variable) {
      for (const auto& dimension : variable.getDims()) sizes.push_back(dimension.getSize());
    });
    return sizes;
  }

  std::vector<std::string> dimensions(const std::string& name) const override {
    std::vector<std::string> names;
    with(name, [&](const netCDF::NcVar& variable) {
      for (const auto& dimension : variable.getDims()) names.push_back(dimension.getName());
    });
    return names;
  }

  std::vector<double> numbers(const std::string& name) const override {
    std::vector<double> values(size(name));
    with(name, [&](const netCDF::NcVar& variable) {
      if (!values.empty()) variable.getVar(values.data());
      unpack(variable, values);
    });
    return values;
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> found;
    for (const auto& [name, variable] : file_.getVars()) {
      if (variable.getType().getId() < NC_STRING && !is_text(variable.getType())) found.push_back(name);
    }
    return found;
  }

  std::pair<double, double> valid_range(const std::string& name) const override {
    constexpr double unlimited = std::numeric_limits<double>::infinity();
    std::vector<double> limits{-unlimited, unlimited};
    with(name, [&](const netCDF::NcVar& variable) {
      bool is_packed = true;  // as CF has it; many files give limits of the unpacked type instead
      for (const auto& [key, first, count] :
           {std::tuple("valid_range", 0, 2), {"valid_min", 0, 1}, {"valid_max", 1, 1}}) {
        const std::vector<double> given = numeric_attribute(variable, key);
        if (std::ssize(given) != count) continue;
        std::ranges::copy(given, limits.begin() + first);
        is_packed = variable.getAtt(key).getType() == variable.getType();
      }
      if (variable.getType().getId() == NC_FLOAT) {  // so that a value at its limit is within it
        for (double& limit : limits) limit = static_cast<double>(static_cast<float>(limit));
      }
      if (!is_packed) return;
      undo_signs(variable, limits);
      rescale(variable, limits);
    });
    return std::minmax(limits[0], limits[1]);
  }

  std::vector<double> slab(const std::string& name, const std::vector<std::size_t>& start,
                           const std::vector<std::size_t>& count) const override {
    if (count.empty()) return numbers(name);
    std::vector<double> values(std::accumulate(count.begin(), count.end(), std::size_t{1}, std::multiplies()));
    with(name, [&](const netCDF::NcVar& variable) {
      variable.getVar(start, count, values.data());
      unpack(variable, values);
    });
    return values;
  }

  std::vector<std::string> strings(const std::string& name) const override {
    const std::size_t count = size(name);
    std::vector<std::string> texts;
    if (count == 0) return texts;
    with(name, [&](const netCDF::NcVar& variable) {
      if (variable.getType().getId() == NC_STRING) {
        std::vector<char*> pointers(count);
        variable.getVar(pointers.data());
        texts = take_strings(pointers);
        return;
      }
      std::string characters(count, '\0');
      variable.getVar(characters.data());
      const std::size_t width = variable.getDimCount() == 0 ? 1 : variable.getDims().back().getSize();
      for (std::size_t i = 0; i < count; i += width) texts.push_back(trimmed(characters.substr(i, width)));
    });
    return texts;
  }

  std::string attribute(const std::string& name, const std::string& key) const override {
    std::string text;
    with(name, [&](const netCDF::NcVar& variable) {
      const auto attributes = variable.getAtts();
      const auto found = attributes.find(key);
      if (found == attributes.end() || found->second.getAttLength() == 0) return;
      const netCDF::NcVarAtt& value = found->second;
      if (value.getType().getId() == NC_STRING) {
        std::vector<char*> pointers(value.getAttLength());
        value.getValues(pointers.data());
        text = take_strings(pointers).front();
      } else if (value.getType().getId() == NC_CHAR) {
        value.getValues(text);
      } else {
        text = fmt::format("{}", numeric_attribute(variable, key).front());
      }
    });
    return trimmed(text);
  }

 private:
  /// Past the end of a classic file NetCDF gives stale values or zeros, and no error. It does not tell the header's
  /// size, so a loss of less than that passes.
  void require_whole() const {
    int format = 0;
    nc_inq_format_extended(file_.getId(), &format, nullptr);
    if (format != NC_FORMATX_NC3) return;
    double needed = 0;
    for (const auto& [name, variable] : file_.getVars()) {
      auto size = static_cast<double>(variable.getType().getSize());
      for (const auto& dimension : variable.getDims()) size *= static_cast<double>(dimension.getSize());
      needed += size;
    }
    if (const auto bytes = static_cast<double>(std::filesystem::file_size(path_)); bytes < needed) {
      throw InputError(
          fmt::format("{} is cut short: it has {:.0f} bytes, and its variables need {:.0f}. Copy or download it again.",
                      path_, bytes, needed));
    }
  }

  template <class Function>
  void with(const std::string& name, Function function) const {
    if (!has(name)) throw InputError(fmt::format("{} has no variable '{}'.", path_, name));
    try {
      function(file_.getVar(name));
    } catch (const netCDF::exceptions::NcException& error) {
      throw InputError(fmt::format("Cannot read '{}' in {}: {}", name, path_, detail::reason_of(error)));
    }
  }

  std::size_t size(const std::string& name) const {
    constexpr std::size_t most_values = std::size_t{1} << 31;
    std::size_t count = 1;
    for (const std::size_t extent : shape(name)) {
      if (extent != 0 && count > most_values / extent) {
        throw InputError(fmt::format("'{}' in {} has over 2^31 values, too many to read at once.", name, path_));
      }
      count *= extent;
    }
    return count;
  }

  std::string path_;
  netCDF::NcFile file_;
};

}  // namespace

std::unique_ptr<DataFile> NetcdfReader::open(const std::filesystem::path& path) const {
  return detail::NetcdfSlabs::open(path);
}

std::unique_ptr<detail::NetcdfSlabs> detail::NetcdfSlabs::open(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored))
    throw InputError(fmt::format("There is no file '{}'.", path.string()));
  try {
    return std::make_unique<NetcdfFile>(path);
  } catch (const netCDF::exceptions::NcException& error) {
    throw InputError(fmt::format("Cannot open {}: {}", path.string(), detail::reason_of(error)));
  }
}

}  // namespace ferrel
