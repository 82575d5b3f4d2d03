#include "experiments/report/wiring_json.hpp"

#include <nlohmann/json.hpp>

#include "experiments/graph.hpp"

namespace ferrel::detail {

std::string wiring_json(const WiringReport& wiring, bool is_box) {
  using Json = nlohmann::ordered_json;
  Json components = Json::array(), edges = Json::array();
  for (const ComponentReport& component : wiring.components) {
    Json fields = Json::array();
    for (const auto& [verb, name, unit, note] : component.fields)
      fields.push_back({{"verb", verb}, {"name", name}, {"unit", unit}, {"note", note}});
    components.push_back({{"name", component.name},
                          {"type", component.type},
                          {"every", to_string(component.period)},
                          {"fields", fields}});
  }
  for (const auto& [edge, fields] : edges_of(wiring)) {
    const auto [from, to, is_change] = edge;
    edges.push_back({{"from", from}, {"to", to}, {"changes", is_change}, {"fields", fields}});
  }
  const Json all{{"box", is_box}, {"components", components}, {"edges", edges}, {"lags", wiring.lags}};
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace ferrel::detail
