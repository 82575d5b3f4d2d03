#include "experiments/builtin.hpp"

#include "components/physics/register.hpp"
#include "components/radiation/register.hpp"
#include "components/single_column/register.hpp"
#include "components/spectral/register.hpp"
#include "components/spectral_element/register.hpp"
#include "components/surface/register.hpp"
#include "experiments/how.hpp"
#include "io/data/register.hpp"
#include "io/initial/readers.hpp"
#include "io/netcdf_reader.hpp"
#include "io/output/register.hpp"

namespace ferrel {

Registry builtin_registry() {
  Registry registry;
  detail::register_data(registry);
  detail::register_output(registry);
  detail::register_physics(registry);
  detail::register_radiation(registry);
  detail::register_single_column(registry);
  detail::register_spectral(registry);
  detail::register_spectral_element(registry);
  detail::register_surface(registry);
  return registry;
}

Services builtin_services() {
  Services services;
  services.provide(DataFolder{detail::data_folder()});
  services.provide<std::shared_ptr<const DataReader>>(std::make_shared<NetcdfReader>());
  services.provide(detail::initial_file_readers());
  return services;
}

}  // namespace ferrel
