#include "experiments/data/copies.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "framework/error.hpp"
#include "io/download.hpp"
#include "io/whole_file.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string read_file(const fs::path& file, std::size_t size) {
  std::error_code error;
  const std::uintmax_t found = fs::file_size(file, error);
  if (error) throw RunError(error == std::errc::no_such_file_or_directory ? "it is missing" : error.message());
  if (found != size) throw RunError(fmt::format("it has {} bytes, and should have {}", found, size));
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
    throw RunError(std::strerror(errno));
  return bytes;
}

}  // namespace

bool is_web_address(std::string_view place) { return place.starts_with("http://") || place.starts_with("https://"); }

std::string read_copy(const CatalogueEntry& entry, const std::string& place) {
  std::string bytes = is_web_address(place) ? read_url(place, entry.bytes) : read_file(place, entry.bytes);
  if (sha256(bytes) != entry.sha256) throw RunError("its SHA-256 is wrong");
  return bytes;
}

void store_copy(const fs::path& file, std::string_view bytes) {
  try {
    fs::create_directories(file.parent_path());
    write_whole_file(file, bytes, fmt::format(".{}.part", getpid()));  // two jobs may fetch at once
  } catch (const std::system_error& error) {
    throw RunError(fmt::format("cannot write {}: {}. Set FERREL_DATA to a folder that you can write to.", file.string(),
                               error.code().message()));
  }
}

}  // namespace ferrel::detail
