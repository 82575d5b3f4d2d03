#pragma once

// For a plugin that adds ordinary components, and so must be built as the program was; see docs/plugins.md.
//
//   FERREL_CPP_PLUGIN(registry) { registry.add<Drag>("drag", "Slows the wind"); }

#include "framework/component/registry.hpp"

namespace ferrel::detail {

/// What a program and its C++ plugins must agree on. Each has its own copy.
[[maybe_unused]] static const char* cpp_build() {
  return "Ferrel " FERREL_VERSION ", -march=" FERREL_CPU
#if FERREL_HAS_CUDA
         ", CUDA"
#endif
#ifdef FERREL_REPRODUCIBLE
         ", reproducible"
#endif
#if defined(_LIBCPP_VERSION)
         ", libc++"
#elif !_GLIBCXX_USE_CXX11_ABI
         ", _GLIBCXX_USE_CXX11_ABI=0"
#endif
#ifdef _GLIBCXX_DEBUG
         ", _GLIBCXX_DEBUG"
#endif
      ;
}

}  // namespace ferrel::detail

#define FERREL_CPP_PLUGIN(registry)                                                 \
  extern "C" [[gnu::visibility("default")]] const char* ferrel_cpp_plugin_build() { \
    return ::ferrel::detail::cpp_build();                                           \
  }                                                                                 \
  extern "C" [[gnu::visibility("default")]] void ferrel_cpp_plugin_register(::ferrel::Registry& registry)
