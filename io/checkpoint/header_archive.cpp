#include "io/checkpoint/header_archive.hpp"

#include <fmt/core.h>

#include "io/checkpoint/checksum.hpp"
#include "io/experiment_file.hpp"

namespace ferrel::detail {
namespace {

std::uint64_t checksum_of(const std::string& text) {
  return checksum(reinterpret_cast<const std::byte*>(text.data()), 0, std::ssize(text) / 4);
}

}  // namespace

void HeaderWriter::save(const char* name, Precision precision) const {
  save(name, std::string(precision == Precision::f32 ? "f32" : "f64"));
}

void HeaderReader::load(const char* name, Precision& precision) const {
  std::string text;
  load(name, text);
  if (text != "f32" && text != "f64") throw hdf5::Error(fmt::format("its {} is '{}'", name, text));
  precision = text == "f32" ? Precision::f32 : Precision::f64;
}

void HeaderWriter::save(const char* name, const Setting& setting) const {
  std::string text = to_yaml(setting);
  parse_yaml(text, name);                        // what is past the reader's limits must fail now
  text.resize((text.size() + 3) / 4 * 4, '\n');  // to whole words, for the checksum
  const hdf5::Handle type = hdf5::text_type(text.size());
  hdf5::Handle dataset = hdf5::create_dataset(object_, name, type, hdf5::Handle(H5Screate(H5S_SCALAR)));
  hdf5::checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data()));
  hdf5::write_attribute(dataset, "checksum", checksum_of(text));
  dataset.close();
}

void HeaderReader::load(const char* name, Setting& setting) const {
  const hdf5::Handle dataset = hdf5::open_dataset(object_, name);
  const hdf5::Handle type(H5Dget_type(dataset));
  if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0 || H5Tget_size(type) % 4 != 0)
    throw hdf5::Error(fmt::format("its {} is not text of whole words", name));
  const hdf5::Handle one(H5Screate(H5S_SCALAR));
  std::string text(H5Tget_size(type), '\0');
  hdf5::checked(H5Dread(dataset, type, one, H5S_ALL, H5P_DEFAULT, text.data()));
  std::uint64_t expected = 0;
  hdf5::read_attribute(dataset, "checksum", expected);
  if (checksum_of(text) != expected) throw hdf5::Error(fmt::format("its {} does not match its checksum", name));
  setting = parse_yaml(text, source_);
}

}  // namespace ferrel::detail
