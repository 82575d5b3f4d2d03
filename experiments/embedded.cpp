#include "experiments/embedded.hpp"

namespace ferrel::detail {
namespace {

struct File {
  std::string_view folder, name, text;
};

constexpr File files[]{
#include <embedded_files.inc>  // written by CMakeLists.txt
};

}  // namespace

std::map<std::string, std::string_view> embedded_files(std::string_view folder) {
  std::map<std::string, std::string_view> texts;
  for (const File& file : files) {
    if (file.folder == folder) texts.emplace(file.name, file.text);
  }
  return texts;
}

}  // namespace ferrel::detail
