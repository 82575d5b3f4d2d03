// `ferrel data`. See docs/installing.md.

#include <fmt/core.h>

#include <cstdio>

#include "experiments/commands.hpp"
#include "experiments/data/copies.hpp"
#include "experiments/how.hpp"
#include "framework/error.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;
using Entries = std::vector<CatalogueEntry>;

/// What is wrong with the data folder's copy, if anything.
std::optional<std::string> fault_of(const CatalogueEntry& entry) {
  try {
    read_copy(entry, fs::absolute(data_folder() / entry.name()));
    return std::nullopt;
  } catch (const RunError& error) {
    return error.what();
  }
}

void print_row(const CatalogueEntry& entry, const std::string& state) {
  fmt::print("  {:28} {:9} {:5.1f} MB  {}\n", entry.name(), entry.group, static_cast<double>(entry.bytes) / 1e6, state);
  std::fflush(stdout);
}

/// Returns how many are missing or damaged.
int show(const Entries& entries) {
  fmt::print("{}\n", data_folder().string());
  int faults = 0;
  for (const CatalogueEntry& entry : entries) {
    const std::optional<std::string> fault = fault_of(entry);
    print_row(entry, fault.value_or("ok"));
    faults += fault ? 1 : 0;
  }
  return faults;
}

void check_source(const std::string& source) {
  std::error_code ignored;
  if (is_web_address(source) || fs::is_directory(source, ignored)) return;
  throw InputError(fmt::format("--from {}: that is neither a folder nor an http or https address.", source));
}

std::vector<std::string> places_of(const CatalogueEntry& entry, const std::vector<std::string>& sources) {
  if (sources.empty()) return {std::string(entry.address)};
  std::vector<std::string> places;
  for (const std::string& source : sources)
    places.push_back(source + (source.ends_with('/') ? "" : "/") + entry.name());
  return places;
}

/// Takes the first copy that is right. If there is none, returns a line about each.
std::string fetch_one(const CatalogueEntry& entry, const std::vector<std::string>& places) {
  std::string failures;
  for (const std::string& place : places) {
    std::string bytes;
    try {
      bytes = read_copy(entry, place);
    } catch (const RunError& error) {
      failures += fmt::format("  {}: {}\n", place, error.what());
      continue;
    }
    store_copy(data_folder() / entry.name(), bytes);
    print_row(entry, "fetched");
    return "";
  }
  return failures;
}

void fetch(const Entries& entries, const std::vector<std::string>& sources) {
  for (const std::string& source : sources) check_source(source);
  fmt::print("{}\n", data_folder().string());
  std::string failures;
  for (const CatalogueEntry& entry : entries) {
    if (fault_of(entry)) {
      failures += fetch_one(entry, places_of(entry, sources));
    } else {
      print_row(entry, "ok");
    }
  }
  if (failures.empty()) return;
  throw RunError(fmt::format("some files could not be fetched:\n{}Try again, or name {} folder or mirror with --from.",
                             failures, sources.empty() ? "a" : "another"));
}

}  // namespace

void data_command(const Arguments& arguments) {
  CommandLine line("data",
                   "Shows, verifies or fetches the files of the data folder, which FERREL_DATA moves.\n"
                   "ACTION is show (the default), verify or fetch. GROUP is radiation or earth; the default is both.");
  line.positional("ACTION", false).positional("GROUP", false);
  line.repeatable("from", "PLACE", "fetch from this folder or mirror, and not the originals; may be repeated");
  if (!line.parse(arguments)) return;
  require_one_rank("data");

  const std::string action = line.text("ACTION").value_or("show");
  if (action != "show" && action != "verify" && action != "fetch")
    throw InputError(fmt::format("data has no action '{}'. Give show, verify or fetch.", action));
  const Entries entries = catalogue(line.text("GROUP").value_or(""));
  if (action == "fetch") return fetch(entries, line.all("from"));
  if (line.has("from")) throw InputError("--from belongs to `ferrel data fetch`.");

  const int faults = show(entries);
  if (faults == 0) return;
  const std::string advice =
      fmt::format("{} of {} files are missing or damaged. Run `ferrel data fetch`.", faults, entries.size());
  if (action == "verify") throw RunError(advice);
  fmt::print("{}\n", advice);
}

}  // namespace ferrel::detail
