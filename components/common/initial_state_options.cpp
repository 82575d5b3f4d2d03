#include <algorithm>
#include <cctype>
#include <cmath>

#include "components/common/initial_files.hpp"
#include "framework/settings/options.hpp"

namespace ferrel::detail {
namespace {

constexpr std::size_t most_tracers = 1000;

/// Lets a single word stand for the map `{key: word}`.
Setting as_map(const Setting& given, const char* key) {
  return given.is_map() ? given : Setting::map({{key, given}}, given.where);
}

/// `names` are in the order of the enumeration, and the first is the default.
template <class Enumeration>
Enumeration choose(Options& options, const char* key, const char* help, const std::vector<std::string>& names) {
  const std::string name = options.choice(key, names).help(help).or_default(names.front());
  return static_cast<Enumeration>(std::ranges::find(names, name) - names.begin());
}

double read_perturbation(Options& options, double usual) {
  return options.option("perturbation", "K")
      .difference()
      .help("Random changes of temperature, from the seed; by default only for rest")
      .within(0, 10)
      .or_default(usual);
}

InitialState read_air(Options& options) {
  using enum InitialState::Type;
  InitialState state;
  state.type = choose<InitialState::Type>(options, "type", "An analytic state, in place of a file",
                                          {"rest", "baroclinic_wave", "mountain"});
  state.temperature = options.option("temperature", "K")
                          .help("Of an analytic state at height 0; 300 K for mountain")
                          .within(30, 1400)
                          .or_default(state.type == mountain ? 300 : state.temperature);
  if (state.type == baroclinic_wave) {
    state.perturbation = options.option("perturbation", "m s-1")
                             .help("Of baroclinic_wave: the bump in its jet")
                             .within(-100, 100)
                             .or_default(1);
    state.noise = options.option("noise", "K")
                      .difference()
                      .help("Of baroclinic_wave: random changes of temperature")
                      .within(0, 10)
                      .optional()
                      .value_or(0);
  } else {
    state.perturbation = read_perturbation(options, state.type == rest ? state.perturbation : 0);
  }
  state.relative_humidity =
      options.option("relative_humidity").help("Of an analytic state").within(0, 1).or_default(state.relative_humidity);
  return state;
}

bool is_word(const std::string& name) {
  return !name.empty() && std::isalpha(static_cast<unsigned char>(name.front())) != 0 &&
         std::ranges::all_of(name, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
}

std::vector<Tracer> read_tracers(Options& experiment) {
  const Setting* given = experiment.setting("tracers").help("Names, or {name: ..., initial: ...}").optional();
  if (given == nullptr) return {};
  if (!given->is_list() || given->items.size() > most_tracers) {
    experiment.fault("tracers", "give a list of at most " + std::to_string(most_tracers) +
                                    ", such as [dust, {name: smoke, initial: cosine_bells}].");
    return {};
  }
  std::vector<Tracer> tracers;
  Setting pinned = Setting::list();
  for (const Setting& item : given->items) {
    Options options("tracers", as_map(item, "name"), experiment.faults());
    const Tracer tracer{options.text("name").help("Of the tracer").required(),
                        choose<Tracer::Shape>(options, "initial", "Its first values",
                                              {"zero", "uniform", "gaussian_hills", "cosine_bells"})};
    if (!is_word(tracer.name)) {
      if (options.has("name")) options.fault("name", "use a letter, then letters, digits and underscores.");
    } else if (std::ranges::find(tracers, tracer.name, &Tracer::name) != tracers.end()) {
      options.fault("name", "'" + tracer.name + "' is listed twice; rename one.");
    } else {
      tracers.push_back(tracer);
    }
    options.finish();
    pinned.items.push_back(options.resolved());
  }
  experiment.pin("tracers", pinned);
  return tracers;
}

/// Null, with a fault, in a program that has none.
const InitialFileReaders* readers_for(Options& options, const char* key, const Services& services) {
  const auto* readers = services.find<InitialFileReaders>();
  if (readers == nullptr) options.fault(key, "this program reads no files; give the Model builtin_services().");
  return readers;
}

InitialState read_file(Options& options, const Services& services, InitialFiles& files) {
  InitialState state;
  state.type = InitialState::Type::file;
  if (options.has("type")) {
    options.pin("type", Setting::scalar("file"));
    options.fault("type", "goes with no 'file'. Remove one of the two; --set initial=FILE replaces the whole map.");
  }
  files.has_vapor = options.flag("moist").help("Whether to read the vapour of a file").or_default(true);
  state.perturbation = read_perturbation(options, 0);
  // The slowest gravity waves go round the planet, so their periods scale with it.
  const double size = std::min(services.get<Planet>().radius / Planet{}.radius, 30.0);
  const std::chrono::seconds usual(std::llround(8 * 3600 * size));
  files.filter = seconds(options.duration("filter")
                             .help("Faster waves are filtered out of a file's state; 0 s for none")
                             .within(0, 30 * 86400)
                             .or_default(usual));
  if (const InitialFileReaders* readers = readers_for(options, "file", services)) {
    files.air = readers->air(options, files.has_vapor, services);
  }
  return state;
}

InitialFiles::Ground read_ground(Options& planet, const Services& services) {
  const Setting* given = planet.setting("topography").help("{file: ..., variable: ...}; flat by default").optional();
  const InitialFileReaders* readers = given != nullptr ? readers_for(planet, "topography", services) : nullptr;
  if (readers == nullptr) return {};
  Options options("planet.topography", as_map(*given, "file"), planet.faults());
  InitialFiles::Ground ground = readers->ground(options, services);
  options.finish();
  planet.pin("topography", options.resolved());
  return ground;
}

}  // namespace

InitialState read_initial_state(Options& experiment, Options& planet, const Services& services) {
  InitialFiles files{read_ground(planet, services), {}};
  const Setting* given = experiment.setting("initial")
                             .help("rest, baroclinic_wave, mountain, a file, or a map with type or file")
                             .optional();
  const bool is_path = given != nullptr && given->text.find_first_of("./") != std::string::npos;
  Options options("initial", given != nullptr ? as_map(*given, is_path ? "file" : "type") : Setting::map(),
                  experiment.faults());
  InitialState state = options.has("file") ? read_file(options, services, files) : read_air(options);
  if (files.ground && !options.has("file") && state.type != InitialState::Type::rest) {
    options.fault("type", "this state brings its own ground. Use rest or a file, or remove planet.topography.");
  }
  if (files.ground || files.air) state.files = std::make_shared<InitialFiles>(std::move(files));
  options.finish();
  experiment.pin("initial", options.resolved());
  state.tracers = read_tracers(experiment);
  return state;
}

}  // namespace ferrel::detail
