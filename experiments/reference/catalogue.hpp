#pragma once

#include <string>
#include <vector>

#include "couplers/reports.hpp"
#include "experiments/command_line.hpp"
#include "framework/component/registry.hpp"

namespace ferrel::detail {

/// A key of an experiment. A list of keys has it more than once if its meaning depends on the keys beside it.
struct Key : OptionRules {
  /// What a key of the type "setting" holds. `words` is one, or a list.
  enum class Form { any, map, list, words };

  Form form = Form::any;
  std::vector<Key> inside = {};            ///< Of the map, or of each map in the list, that it may hold.
  std::vector<std::string> examples = {};  ///< Of its value, or of its words.
};

struct TypeDescription {
  const ComponentType* type = nullptr;
  Duration period{0};  ///< Zero for every step.
  std::vector<Key> options;
  /// A field that is there only with another value of a flag or a choice has that in its note: "q_flux: true".
  std::vector<FieldReport> fields;
};

/// All that an experiment may say, learnt by letting each part declare itself.
struct Catalogue {
  std::vector<Key> top;  ///< The keys inside `components` are those that every type has.
  std::vector<TypeDescription> types;
};

/// The built-in types, and those of the plugins that a command's --set and FERREL_PLUGIN_PATH name.
Registry registry_of(const CommandLine& line);

/// It points into the registry.
Catalogue catalogue_of(const Registry& registry);

}  // namespace ferrel::detail
