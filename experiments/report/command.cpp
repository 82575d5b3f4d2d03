// `ferrel report`: from run folders to a page.

#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "couplers/branch.hpp"
#include "experiments/commands.hpp"
#include "experiments/how.hpp"
#include "experiments/output_path.hpp"
#include "experiments/report/files.hpp"
#include "experiments/report/page.hpp"
#include "experiments/report/streams_json.hpp"
#include "io/experiment_file.hpp"
#include "io/whole_file.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

/// Up to so many of its last bytes; nothing if there is no such file.
std::string text_of(const fs::path& path, std::streamoff most_bytes = 1 << 24) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  std::string text;
  if (file.tellg() > most_bytes) {
    std::getline(file.seekg(-most_bytes, std::ios::end), text);  // a part of a line
  } else {
    file.seekg(0);
  }
  text.clear();
  std::getline(file, text, '\0');
  return text;
}

/// Null if there is no such file.
Json json_of(const fs::path& path, const char* key) {
  if (!fs::exists(path)) return nullptr;
  Json json = Json::parse(text_of(path), nullptr, /*allow_exceptions=*/false);
  if (json.contains(key)) return json;
  throw InputError(fmt::format("{} is damaged. Move it away to make the report without it.", path.string()));
}

void require_run(const fs::path& folder) {
  std::error_code absent;
  if (fs::exists(folder / "experiment.yaml", absent)) return;
  if (!fs::is_directory(folder, absent)) {
    throw InputError(
        fmt::format("there is no folder {}. Name a run's folder, such as runs/aquaplanet.", folder.string()));
  }
  std::string advice = "Name a folder that `ferrel run` has written.";
  for (const fs::path& inner : fs::directory_iterator(folder, absent)) {
    if (fs::exists(inner / "experiment.yaml", absent))
      advice = fmt::format("Name one inside it, such as {}.", inner.string());
  }
  throw InputError(fmt::format("{} is not a run: it has no experiment.yaml. {}", folder.string(), advice));
}

/// What a run folder holds beside its output.
struct RunFacts {
  explicit RunFacts(const fs::path& path) : folder(path) {
    require_run(folder);
    const std::string yaml = text_of(folder / "experiment.yaml");
    experiment = parse_yaml(yaml, (folder / "experiment.yaml").string());
    json = {{"folder", fs::canonical(folder).filename().string()},
            {"name", text_at(experiment, {"name"})},
            {"experiment", yaml},
            {"origin", text_of(folder / "origin.txt")},
            {"log", text_of(folder / "ferrel.log", 1 << 16)},
            {"summary", json_of(folder / "summary.json", "budgets")},
            {"wiring", json_of(folder / wiring_file, "edges")}};
  }

  std::vector<StoredStream> streams() const {
    std::vector<StoredStream> found;
    if (const Setting* output = experiment.find("output")) {
      for (const Setting& stream : output->items) {
        // No run has such a stream, and its files would lie outside the folder.
        if (const std::string name = text_at(stream, {"name"}); name.find('/') == std::string::npos && name != "..")
          found.emplace_back(folder, name);
      }
    }
    return found;
  }

  /// The file leaves out the components' default names, by which two experiments' entries are matched.
  Setting with_names() const {
    Setting named = experiment;
    Setting* components = named.find("components");
    for (std::size_t i = 0; components != nullptr && i < components->items.size(); ++i) {
      Setting& entry = components->items[i];
      const Json::json_pointer name(fmt::format("/wiring/components/{}/name", i));
      if (entry.find("name") == nullptr) entry.set("name", Setting::scalar(json.value(name, text_at(entry, {"type"}))));
    }
    return named;
  }

  fs::path folder;
  Setting experiment;
  Json json;
};

std::string page_of(const std::vector<RunFacts>& runs) {
  Json page{{"runs", Json::array()}};
  std::vector<std::vector<StoredStream>> streams;
  for (const RunFacts& run : runs) {
    page["runs"].push_back(run.json);
    streams.push_back(run.streams());
  }
  if (runs.size() == 2) {
    page["changes"] = differences(runs[0].with_names(), runs[1].with_names());
    // Members of two sweeps may have folders of one name.
    for (std::size_t run = 0; run < 2 && runs[0].json["folder"] == runs[1].json["folder"]; ++run)
      page["runs"][run]["folder"] = runs[run].folder.string();
  }
  page["streams"] = streams_json(streams);
  return page_around(page.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void write_page(const fs::path& path, const std::string& html) {
  try {
    write_whole_file(path, html);
  } catch (const std::system_error& error) {
    throw RunError(
        fmt::format("cannot write {}: {}. Name another file with --output.", path.string(), error.code().message()));
  }
}

void report(const CommandLine& line) {
  std::vector<RunFacts> runs;
  for (const char* operand : {"RUN", "OTHER"}) {
    if (const auto folder = line.text(operand)) runs.emplace_back(*folder);
  }
  const fs::path usual = runs[0].folder / (runs.size() == 1 ? report_file : comparison_file);
  const fs::path path = line.text("output").value_or(usual.string());
  if (path.extension() != ".html")
    throw InputError(fmt::format("--output {}: name a file that ends in .html.", path.string()));
  check_output_path(runs[0].folder, path);
  write_page(path, page_of(runs));
  fmt::print("{}\n", fs::weakly_canonical(fs::absolute(path)).string());
}

}  // namespace

void report_command(const Arguments& arguments) {
  CommandLine line("report",
                   "Writes one HTML page with a run's maps, zonal means, time series, budgets, timers and wiring, and "
                   "prints its path. With a second run it shows both, and OTHER less RUN.");
  line.positional("RUN")
      .positional("OTHER", /*required=*/false)
      .option("output", "FILE", "where to write (default: RUN/report.html, or for two runs RUN/comparison.html)");
  if (!line.parse(arguments)) return;
  program_ranks().on_first([&] { report(line); });
}

}  // namespace ferrel::detail
