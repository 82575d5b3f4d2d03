#pragma once

// How components that are written in Python reach a registry. libferrel itself links no Python.

#include <filesystem>
#include <vector>

#include "framework/component/registry.hpp"

namespace ferrel::detail {

using PythonLoader = std::vector<ComponentType> (*)(const std::filesystem::path& file);

/// The package calls it as it is imported.
void set_python_loader(PythonLoader loader);

/// The types of a plugin that is a Python file. In a program that has no interpreter it starts one. Throws InputError.
std::vector<ComponentType> python_types(const std::filesystem::path& file);

/// The classes that a script has passed to the call which this thread is in.
std::vector<ComponentType>& script_types();

}  // namespace ferrel::detail
