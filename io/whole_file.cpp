#include "io/whole_file.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "io/checkpoint/disk.hpp"

namespace ferrel::detail {

namespace fs = std::filesystem;

void write_whole_file(const fs::path& file, std::string_view bytes, const std::string& ending) {
  const fs::path draft = file.string() + ending;
  try {
    std::ofstream stream(draft, std::ios::binary);
    stream << bytes;
    stream.close();
    if (!stream) throw std::system_error(errno, std::generic_category());
    sync(draft);
    fs::rename(draft, file);
  } catch (const std::system_error&) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

}  // namespace ferrel::detail
