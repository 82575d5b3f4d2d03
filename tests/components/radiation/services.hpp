#pragma once

#include "framework/component/services.hpp"
#include "tests/support/data.hpp"
#include "tests/support/remembering_reader.hpp"

namespace ferrel::testing {

/// What a model with RRTMGP needs.
inline Services radiation_services(const Log& log = {}) {
  Services services;
  services.provide(log);
  services.provide(DataFolder{table_folder()});
  services.provide<std::shared_ptr<const DataReader>>(std::make_shared<RememberingReader>());
  return services;
}

}  // namespace ferrel::testing
