#pragma once

#include <functional>

#include "couplers/model.hpp"

namespace ferrel::testing {

inline void run_to_end(Model& model) {
  while (!model.finished()) model.step();
  model.finish();
}

inline Model finished(Model model, const std::shared_ptr<Device>& device) {
  model.start(device);
  run_to_end(model);
  return model;
}

inline std::vector<double> values(const Model& model, const std::string& name) {
  return to_host_as_double(model.field(name));
}

/// Sets every level of a field to `value(longitude, latitude)`, and returns what it set.
inline std::vector<double> set_by_place(const Model& model, const std::string& name,
                                        const std::function<double(double, double)>& value) {
  const Grid& grid = model.grid();
  std::vector<double> all(model.field(name).shape().size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = value(grid.longitude[i % grid.columns()], grid.latitude[i % grid.columns()]);
  }
  upload(model.field(name), all);
  return all;
}

}  // namespace ferrel::testing
