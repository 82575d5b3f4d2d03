#pragma once

// The little of HDF5 that checkpoints use, with failures as exceptions.

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <utility>

#include "io/checkpoint/box.hpp"

namespace ferrel::detail::hdf5 {

/// It holds the deepest cause that HDF5 gives.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void throw_last_error();

template <class Status>
Status checked(Status status) {
  if (status < 0) throw_last_error();
  return status;
}

/// Owns a file, group, dataset, attribute, type, space or property list.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  /// Unlike the destructor, it reports a failure.
  void close() { checked(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }
  /// Leaves it open for good.
  void abandon() { id_ = H5I_INVALID_HID; }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Through MPI-IO if there are several ranks, which then all open and close the file.
Handle open_file(const std::filesystem::path& path, unsigned flags, const Communicator& ranks = {});

/// Tells the system that a file of one rank will be read mostly in order.
void read_far_ahead(hid_t file);

// These keep no times, and keep their attributes and links in their own headers, which HDF5 checksums.
Handle create_file(const std::filesystem::path& path);
Handle create_group(hid_t parent, const char* name);
/// Its room in the file is fixed at once, in one stretch, and not filled.
Handle create_dataset(hid_t parent, const char* name, hid_t type, hid_t space);

// These refuse what is not in the file itself, and a dataset that is too large to be.
Handle open_group(hid_t parent, const std::string& name);
Handle open_dataset(hid_t parent, const std::string& name);

hid_t type_of(ValueType type);
/// Of fixed length, because HDF5 keeps strings of variable length where no checksum covers them.
Handle text_type(std::size_t bytes);

/// Creates the attribute, or replaces its value with one of the same size.
void write_attribute(hid_t object, const char* name, std::int64_t value);
void write_attribute(hid_t object, const char* name, std::uint64_t value);
void write_attribute(hid_t object, const char* name, const std::string& value);
void read_attribute(hid_t object, const char* name, std::int64_t& value);
void read_attribute(hid_t object, const char* name, std::uint64_t& value);
void read_attribute(hid_t object, const char* name, std::string& value);

/// Each rank moves its own box. In a collective transfer of HDF5 1.10 on Open MPI 4, a rank whose write fails leaves
/// the others waiting for ever.
void write_box(hid_t dataset, ValueType type, const Box& box, const std::byte* values);
void read_box(hid_t dataset, ValueType type, const Box& box, std::byte* values);

}  // namespace ferrel::detail::hdf5
