# Run by `cmake --install`, with `source_folder` set: installs the headers that docs/interface.md lists, and those that
# they include.

set(headers
  adapters/adapt.hpp
  components/common/fields.hpp
  components/common/hybrid_levels.hpp
  components/common/initial_state.hpp
  components/common/planet.hpp
  components/common/roles.hpp
  components/common/surface_fields.hpp
  components/common/thermodynamics.hpp
  components/radiation/radiation_solver.hpp
  components/spectral/box/box_transform.hpp
  components/spectral/solvers/boundary_value.hpp
  components/spectral/solvers/eigenvalue.hpp
  components/spectral/solvers/initial_value.hpp
  components/spectral/sphere/spherical_transform.hpp
  components/spectral_element/toolkit/column_operators.hpp
  components/spectral_element/toolkit/column_space.hpp
  components/spectral_element/toolkit/element_space.hpp
  components/spectral_element/toolkit/extruded_element.hpp
  components/spectral_element/toolkit/extruded_space.hpp
  components/spectral_element/toolkit/on_element.hpp
  components/spectral_element/toolkit/sphere_core.hpp
  components/spectral_element/toolkit/tridiagonal.hpp
  couplers/adapt_model.hpp
  couplers/lone_component.hpp
  couplers/model.hpp
  experiments/builtin.hpp
  experiments/verify.hpp
  framework/component/box_core.hpp
  framework/component/data_reader.hpp
  framework/device/kernel.hpp
  framework/error.hpp
  framework/field/expression.hpp
  framework/field/reduction.hpp
  framework/grid/point_interpolation.hpp
  framework/parallel/transposable_field.hpp
  framework/settings/units.hpp
  io/checkpoint/checkpoint.hpp
  io/experiment_file.hpp
  io/netcdf_reader.hpp
  plugins/cpp_plugin.hpp
  plugins/cuda_twin.hpp)

set(waiting ${headers})
while(waiting)
  list(POP_FRONT waiting header)
  cmake_path(GET header PARENT_PATH folder)
  file(INSTALL "${source_folder}/${header}" DESTINATION "${CMAKE_INSTALL_PREFIX}/include/ferrel/${folder}" MESSAGE_NEVER)

  file(STRINGS "${source_folder}/${header}" included REGEX "^#include \"")
  list(TRANSFORM included REPLACE "^#include \"([^\"]+)\".*" "\\1")
  list(REMOVE_ITEM included ${headers})
  list(APPEND headers ${included})
  list(APPEND waiting ${included})
endwhile()
