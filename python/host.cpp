// libferrel_python.so, which starts the build's interpreter inside the `ferrel` program. It is never shut down.

#include <Python.h>

#include <filesystem>

namespace {

namespace fs = std::filesystem;

PyStatus initialize() {
  PyConfig config;
  PyConfig_InitPythonConfig(&config);
  config.install_signal_handlers = 0;
  config.configure_c_stdio = 0;
  config.buffered_stdio = 0;  // nothing would flush it at the end
  PyStatus status = PyConfig_SetBytesString(&config, &config.executable, FERREL_PYTHON_PROGRAM);
  if (PyStatus_Exception(status) == 0) status = Py_InitializeFromConfig(&config);
  PyConfig_Clear(&config);
  return status;
}

/// Its folder leads the path only for the import: under /usr it holds all of the system's packages, which would hide
/// the user's own.
bool import_own_package(const fs::path& libraries) {
  const fs::path installed = libraries / "python3/dist-packages", built = libraries.parent_path() / "python";
  PyObject* entry = PyUnicode_DecodeFSDefault((fs::exists(installed / "ferrel") ? installed : built).c_str());
  PyList_Insert(PySys_GetObject("path"), 0, entry);
  Py_DECREF(entry);
  return PyRun_SimpleString("import ferrel, sys; del sys.path[0]; import ferrel._driver") == 0;
}

}  // namespace

/// Imports the package, given the folder of libferrel.so. Returns null, or what went wrong.
extern "C" const char* ferrel_start_python(const char* libraries) {
  if (Py_IsInitialized() != 0) return "it failed before";
  if (const PyStatus status = initialize(); PyStatus_Exception(status) != 0) return status.err_msg;
  const bool is_imported = import_own_package(libraries);
  PyEval_SaveThread();
  return is_imported ? nullptr : "`import ferrel` failed, as shown above";
}
