#include "experiments/graph.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "couplers/member.hpp"

namespace ferrel::detail {
namespace {

using Lines = std::vector<std::string>;

/// Graphviz reads escapes after a backslash, and HTML's entities after an ampersand.
std::string quoted(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) {
    if (&line != &lines.front()) text += "\\n";
    for (const char letter : line) {
      if (letter == '"' || letter == '\\') text += '\\';
      text += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
      if (letter == '&') text += "amp;";
    }
  }
  return '"' + text + '"';
}

/// The text of a line that tells how the component is coupled, or none.
std::string fact(const ComponentReport& component, const char* verb) {
  const auto found = std::ranges::find(component.fields, verb, &FieldReport::verb);
  return found == component.fields.end() ? "" : found->name;
}

std::string node(const ComponentReport& component, std::size_t place) {
  const bool is_stream = component.type == "output";
  Lines label{fmt::format("{}. {}", place + 1, component.name)};
  if (component.type != component.name) label.push_back(component.type);
  if (!is_stream) label.push_back("every " + to_string(component.period));
  for (const char* verb : {"lag", "grid"}) {
    if (const std::string text = fact(component, verb); !text.empty())
      label.push_back(fmt::format("{}: {}", verb, text));
  }
  return fmt::format("c{} [label={}{}];\n", place, quoted(label), is_stream ? ", shape=note" : "");
}

std::string nodes(const WiringReport& wiring) {
  std::string of_model, clusters;
  const auto cluster = [](const std::string& name, const std::string& label, const std::string& body) {
    return fmt::format("  subgraph cluster_{} {{\n    label={};\n{}  }}\n", name, quoted({label}), body);
  };
  for (std::size_t place = 0; place < wiring.components.size(); ++place) {
    const ComponentReport& component = wiring.components[place];
    const std::string ranks = fact(component, "ranks");
    const std::string line = "    " + node(component, place);
    if (ranks.empty()) of_model += line;
    if (!ranks.empty()) clusters += cluster(std::to_string(place), "ranks: " + ranks, line);
  }
  return clusters.empty() ? of_model : cluster("model", "the model's ranks", of_model) + clusters;
}

bool supplies(const FieldReport& field) { return field.verb == "owns" || field.verb == "adds to"; }
bool changes(const FieldReport& field) { return field.verb == "updates" || field.verb == "tendency of"; }

}  // namespace

Edges edges_of(const WiringReport& wiring) {
  Edges edges;
  const auto add = [&](std::size_t from, std::size_t to, bool is_change, const std::string& name) {
    Lines& names = edges[{from, to, is_change}];
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  };
  const std::vector<ComponentReport>& all = wiring.components;
  for (std::size_t source = 0; source < all.size(); ++source) {
    for (const FieldReport& given : all[source].fields) {
      if (!supplies(given) && !changes(given)) continue;
      const std::string rate = tendency_name(all[source].name, given.name);
      for (std::size_t user = 0; user < all.size(); ++user) {
        for (const FieldReport& used : all[user].fields) {
          const bool is_same = supplies(given) && used.name == given.name;
          if (used.verb == "imports" && (is_same || used.name == rate)) add(source, user, false, used.name);
          if (is_same && changes(used)) add(user, source, true, used.name);
        }
      }
    }
  }
  return edges;
}

std::string wiring_graph(const std::string& name, const WiringReport& wiring) {
  std::string text = fmt::format("digraph wiring {{\n  label={};\n  node [shape=box];\n  edge [fontsize=9];\n{}",
                                 quoted({name}), nodes(wiring));
  for (auto [edge, label] : edges_of(wiring)) {
    const auto [from, to, is_change] = edge;
    const std::string lag = fact(wiring.components[from], "lag");
    const bool is_early = !is_change && from > to;
    if (!lag.empty()) label.push_back(fmt::format("({} late)", lag));
    if (is_early) label.emplace_back("(of the step before)");
    text += fmt::format("  c{} -> c{} [label={}{}{}];\n", from, to, quoted(label),
                        is_early || !lag.empty() ? ", style=dashed" : "", is_change ? ", color=red" : "");
  }
  return text + "}\n";
}

}  // namespace ferrel::detail
