#include "plugins/python.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

namespace ferrel::detail {
namespace {

PythonLoader python_loader = nullptr;

/// python/host.cpp does the work. Extension modules expect the interpreter's symbols to be global.
void start_python() {
  Dl_info own{};
  dladdr(&python_loader, &own);
  const std::filesystem::path folder = std::filesystem::canonical(own.dli_fname).parent_path();
  void* host = dlopen((folder / "libferrel_python.so").c_str(), RTLD_NOW | RTLD_GLOBAL);
  const char* error =
      host == nullptr
          ? dlerror()
          : reinterpret_cast<const char* (*)(const char*)>(dlsym(host, "ferrel_start_python"))(folder.c_str());
  if (python_loader != nullptr) return;
  throw InputError(
      fmt::format("needs Python, which this program cannot start: {}. Use `python3 -m ferrel` in place of `ferrel`, "
                  "with a Python that has Ferrel's package; see docs/python.md.",
                  error != nullptr ? error : "it imported another Ferrel's package"));
}

}  // namespace

void set_python_loader(PythonLoader loader) { python_loader = loader; }

std::vector<ComponentType> python_types(const std::filesystem::path& file) {
  if (python_loader == nullptr) start_python();
  return python_loader(file);
}

std::vector<ComponentType>& script_types() {
  thread_local std::vector<ComponentType> types;
  return types;
}

}  // namespace ferrel::detail
