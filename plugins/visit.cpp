// The table of functions that a plugin calls. No exception leaves them.

#include "plugins/visit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "components/common/roles.hpp"
#include "framework/component/framework_keys.hpp"
#include "framework/parallel/ending.hpp"
#include "framework/parallel/launch.hpp"
#include "plugins/lent_fields.hpp"

namespace ferrel::detail {
namespace {

constexpr std::array verbs{Verb::imports,     Verb::owns,  Verb::updates, Verb::adds_to,
                           Verb::tendency_of, Verb::state, Verb::scratch};
constexpr std::array budgets{Budget::dry_mass, Budget::water, Budget::energy};
constexpr std::size_t first_type_size = offsetof(FerrelType, destroy) + sizeof(FerrelType::destroy);

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

/// The C interface counts such lists from 1.
template <class T, std::size_t N>
T pick(const std::array<T, N>& list, std::int32_t number, const char* what) {
  if (number < 1 || number > std::ssize(list)) throw InputError(fmt::format("there is no {} {}.", what, number));
  return list[number - 1];
}

void guarded(const FerrelCall* call, const char* function, const std::function<void(Visit&)>& work) noexcept {
  Visit& visit = *static_cast<Visit*>(call->internal);
  try {
    work(visit);
  } catch (const std::exception& error) {
    visit.fail(fmt::format("{}(): {}", function, error.what()));
  }
}

void declaring(const FerrelCall* call, const char* function,
               const std::function<void(Declarations&, Visit&)>& work) noexcept {
  guarded(call, function, [&](Visit& visit) {
    if (visit.declarations == nullptr) throw InputError("it may be called only in declare.");
    work(*visit.declarations, visit);
  });
}

int fail(const FerrelCall* call, const char* message) {
  guarded(call, "fail", [&](Visit& visit) { visit.fail(text_of(message)); });
  return 1;
}

void log(const FerrelCall* call, const char* line) {
  guarded(call, "log", [&](Visit& visit) {
    if (visit.log == nullptr) throw InputError("there is no log while plugins register.");
    visit.log->say(fmt::format("{}: {}", visit.name, text_of(line)));
  });
}

void wait(const FerrelCall* call) {
  guarded(call, "wait", [](Visit& visit) {
    if (visit.device == nullptr) throw InputError("it may be called only where there is a step.");
    if (visit.device->kind() == DeviceKind::cuda) visit.device->synchronize();
  });
}

Role role_named(const std::string& name) {
  for (const Role& role : {Role{}, roles::radiation(), roles::surface()}) {
    if (role.name == name) return role;
  }
  throw InputError(fmt::format("the role '{}' is neither radiation nor surface. Other roles need C++.", name));
}

void add_type(const FerrelCall* call, const FerrelType* type) {
  guarded(call, "add_type", [&](Visit& visit) {
    if (visit.types == nullptr) throw InputError("it may be called only in ferrel_plugin_register.");
    if (type == nullptr || type->size < first_type_size || type->size > sizeof(FerrelType))
      throw InputError("set the type's size to sizeof(FerrelType).");
    FerrelType given{};
    std::memcpy(&given, type, type->size);
    const std::string name = text_of(given.type);
    if (given.declare == nullptr || given.run == nullptr)
      throw InputError(fmt::format("'{}' needs a declare and a run.", name));
    if (given.memory < FERREL_HOST_MEMORY || given.memory > (FERREL_HOST_MEMORY | FERREL_CUDA_MEMORY))
      throw InputError(fmt::format("set the memory of '{}' to FERREL_HOST_MEMORY, FERREL_CUDA_MEMORY or both.", name));
    if (given.precision < FERREL_REAL || given.precision > FERREL_F64)
      throw InputError(fmt::format("set the precision of '{}' to FERREL_REAL, FERREL_F32 or FERREL_F64.", name));
    visit.types->push_back({name, text_of(given.help), role_named(text_of(given.role)), given});
  });
}

template <class T>
Option<T> bounded(Option<T> option, double lowest, double highest) {
  if (!(lowest <= highest)) throw InputError(fmt::format("nothing lies from {} to {}.", lowest, highest));
  if (lowest == FERREL_POSITIVE) option.positive();
  return option.within(lowest == FERREL_POSITIVE     ? 0
                       : lowest <= -FERREL_UNBOUNDED ? -HUGE_VAL
                                                     : lowest,
                       highest >= FERREL_UNBOUNDED ? HUGE_VAL : highest);
}

/// The default is read by the rules that the user's value is.
template <class T>
T read_option(Declarations& d, const char* key, const char* help, const char* fallback,
              const std::function<Option<T>(Options&)>& start) {
  if (!is_made_of(text_of(key), "_-") || is_framework_key(text_of(key))) {
    throw InputError(fmt::format(
        "'{}' cannot name an option: it is the framework's, or not of letters, digits, '_' and '-'.", text_of(key)));
  }
  if (fallback == nullptr) return start(d).help(text_of(help)).required();
  Faults faults;
  Options defaults("the default", Setting::map({{key, Setting::scalar(fallback)}}), faults);
  const T value = start(defaults).required();
  faults.throw_if_any();
  return start(d).help(text_of(help)).or_default(value);
}

double number(const FerrelCall* call, const char* key, const char* help, const char* fallback, const char* unit,
              double lowest, double highest) {
  double value = 1;
  declaring(call, "number", [&](Declarations& d, Visit&) {
    value = read_option<double>(d, key, help, fallback, [&](Options& options) {
      return bounded(options.option(key, unit != nullptr ? unit : "1"), lowest, highest);
    });
  });
  return value;
}

std::int64_t integer(const FerrelCall* call, const char* key, const char* help, const char* fallback, double lowest,
                     double highest) {
  std::int64_t value = 1;
  declaring(call, "integer", [&](Declarations& d, Visit&) {
    value = read_option<std::int64_t>(d, key, help, fallback,
                                      [&](Options& options) { return bounded(options.integer(key), lowest, highest); });
  });
  return value;
}

int flag(const FerrelCall* call, const char* key, const char* help, const char* fallback) {
  bool value = false;
  declaring(call, "flag", [&](Declarations& d, Visit&) {
    value = read_option<bool>(d, key, help, fallback, [&](Options& options) { return options.flag(key); });
  });
  return value ? 1 : 0;
}

const char* text(const FerrelCall* call, const char* key, const char* help, const char* fallback, const char* choices) {
  const char* value = "";
  declaring(call, "text", [&](Declarations& d, Visit& visit) {
    std::vector<std::string> words(1);
    for (const char letter : text_of(choices)) letter == ',' ? words.push_back("") : words.back().push_back(letter);
    visit.texts->push_back(read_option<std::string>(d, key, help, fallback, [&](Options& options) {
      return choices == nullptr ? options.text(key) : options.choice(key, words);
    }));
    value = visit.texts->back().c_str();
  });
  return value;
}

void refuse(const FerrelCall* call, const char* key, const char* message) {
  declaring(call, "refuse", [&](Declarations& d, Visit&) { d.fault(text_of(key), text_of(message)); });
}

const FerrelField* field(const FerrelCall* call, std::int32_t verb, const char* name, const char* unit,
                         std::int64_t rows, std::int32_t type) {
  static constexpr FerrelField empty{.size = sizeof(FerrelField), .column_stride = 1, .type = FERREL_F64};
  const FerrelField* declared = &empty;
  declaring(call, "field", [&](Declarations& d, Visit& visit) {
    if (!is_made_of(text_of(name), "_-."))
      throw InputError(fmt::format("'{}' cannot name a field. Use letters, digits, '_', '-' and '.'.", text_of(name)));
    declared = visit.fields->declare(d, pick(verbs, verb, "verb"), name, text_of(unit), rows, type);
  });
  return declared;
}

void within(const FerrelCall* call, const FerrelField* described, double lowest, double highest) {
  declaring(call, "within", [&](Declarations&, Visit& visit) {
    const LentField& field = visit.fields->find(described);
    if (field.verb != Verb::imports && field.verb != Verb::owns && field.verb != Verb::updates)
      throw InputError(fmt::format("{} has no range, since it is not imported, owned or updated.", field.name));
    if (!(lowest <= highest)) throw InputError(fmt::format("nothing lies from {} to {}.", lowest, highest));
    // A range is checked in the writer's precision, and as a float FERREL_POSITIVE would be zero.
    const double least = lowest == FERREL_POSITIVE ? double{FLT_MIN} : std::max(lowest, -FERREL_UNBOUNDED);
    field.qualify({.range = {{least, std::min(highest, FERREL_UNBOUNDED)}}});
  });
}

void qualify_import(const FerrelCall* call, const char* function, const FerrelField* described, Qualifiers given) {
  declaring(call, function, [&](Declarations&, Visit& visit) {
    const LentField& field = visit.fields->find(described);
    if (field.verb != Verb::imports) throw InputError(fmt::format("{} is not an import.", field.name));
    field.qualify(given);
  });
}

void time_mean(const FerrelCall* call, const FerrelField* field) {
  qualify_import(call, "time_mean", field, {.time_mean = true});
}

void or_default(const FerrelCall* call, const FerrelField* field, double value) {
  qualify_import(call, "or_default", field, {.fallback = value});
}

const AnyField& budget_term(const Visit& visit, const FerrelField* described) {
  const LentField& field = visit.fields->find(described);
  if (field.verb == Verb::scratch || field.kept.shape().rows != 1 || !is_real(field.kept.type()))
    throw InputError(fmt::format("{} must be one row of reals, and not scratch.", field.name));
  return field.kept;
}

void budget_flux(const FerrelCall* call, std::int32_t budget, const char* label, const FerrelField* flux,
                 double factor) {
  declaring(call, "budget_flux", [&](Declarations& d, Visit& visit) {
    d.budget_flux(pick(budgets, budget, "budget"), text_of(label), budget_term(visit, flux), factor);
  });
}

void budget_store(const FerrelCall* call, std::int32_t budget, const FerrelField* amount, double factor) {
  declaring(call, "budget_store", [&](Declarations& d, Visit& visit) {
    d.budget_store(pick(budgets, budget, "budget"), budget_term(visit, amount), factor);
  });
}

double length_of_time(double seconds) {
  if (seconds >= 1e-6 && seconds <= most_years * 365 * 86400.0) return seconds;
  throw InputError(fmt::format("{} s is not from a microsecond to {} years.", seconds, most_years));
}

void longest_step(const FerrelCall* call, double seconds) {
  declaring(call, "longest_step", [&](Declarations& d, Visit&) { d.longest_step(length_of_time(seconds)); });
}

void default_period(const FerrelCall* call, double seconds) {
  declaring(call, "default_period",
            [&](Declarations& d, Visit&) { d.default_period(Duration(std::llround(length_of_time(seconds) * 1e6))); });
}

void runs_at_end_of_period(const FerrelCall* call) {
  declaring(call, "runs_at_end_of_period", [](Declarations& d, Visit&) { d.runs_at_end_of_period(); });
}

constexpr FerrelFunctions functions{.size = sizeof(FerrelFunctions),
                                    .fail = fail,
                                    .log = log,
                                    .wait = wait,
                                    .add_type = add_type,
                                    .number = number,
                                    .integer = integer,
                                    .flag = flag,
                                    .text = text,
                                    .refuse = refuse,
                                    .field = field,
                                    .within = within,
                                    .time_mean = time_mean,
                                    .or_default = or_default,
                                    .budget_flux = budget_flux,
                                    .budget_store = budget_store,
                                    .longest_step = longest_step,
                                    .default_period = default_period,
                                    .runs_at_end_of_period = runs_at_end_of_period};

std::atomic<const Visit*> present_visit = nullptr;

/// Fortran's `stop` would end a run with status 0, or wait in MPI_Finalize for ranks that wait for this one.
void fail_if_plugin_exits() {
  const Visit* visit = present_visit.exchange(nullptr);
  if (visit == nullptr) return;
  fmt::print(stderr, "error: {} ended the program, by exit or stop. It should call fail, and return.\n",
             *visit->name == '\0' ? "a plugin" : fmt::format("the plugin of {}", visit->name));
  if (find_launcher(std::getenv)) end_job(1);
  std::exit(1);  // glibc goes on with the other handlers, so Fortran's output is still flushed
}

}  // namespace

void Visit::make(FerrelMethod method, FerrelCall call) noexcept {
  // After MPI's own handler, so that it runs before that.
  [[maybe_unused]] static const int registered = std::atexit(fail_if_plugin_exits);
  call.size = sizeof(FerrelCall);
  call.ferrel = &functions;
  call.internal = this;
  // A kernel flushes denormals, but the threads that a plugin starts would not, and its results would depend on them.
  const KeptFloatMode kept;
  std::fesetenv(FE_DFL_ENV);
  present_visit = this;
  try {
    if (const int status = method(&call); status != 0) fail(fmt::format("it returned {}, with no message.", status));
  } catch (const std::exception& thrown) {
    fail(fmt::format("it threw an exception: {}", thrown.what()));
  } catch (...) {
    fail("it threw an exception.");
  }
  present_visit = nullptr;
}

bool is_made_of(const std::string& name, std::string_view others) {
  return !name.empty() && std::ranges::all_of(name, [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || others.find(letter) != std::string_view::npos;
  });
}

}  // namespace ferrel::detail
