// Runs an experiment's file, and prints the extremes of one field at its end.

#include <algorithm>
#include <iostream>

#include "couplers/model.hpp"
#include "experiments/builtin.hpp"
#include "framework/field/field.hpp"
#include "io/experiment_file.hpp"

int main(int count, char** words) try {
  using namespace ferrel;
  if (count != 3) throw std::invalid_argument("usage: extremes EXPERIMENT.yaml FIELD");

  Model model(read_experiment_file(words[1]), builtin_registry(), Precision::f64, builtin_services());
  model.start(Device::open("auto"));
  while (!model.finished()) model.step();
  model.finish();

  const auto [least, most] = std::ranges::minmax(to_host_as_double(model.field(words[2])));
  std::cout << least << ' ' << most << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
