#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <map>
#include <nlohmann/json.hpp>

#include "experiments/bench.hpp"
#include "experiments/best_time.hpp"
#include "experiments/commands.hpp"
#include "experiments/shipped.hpp"
#include "experiments/simulation.hpp"
#include "framework/parallel/transposition.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "io/checkpoint/disk.hpp"

namespace ferrel::detail {
namespace {

namespace fs = std::filesystem;

/// A folder that lasts as long as the benchmark.
class Scratch {
 public:
  Scratch(const fs::path& parent, const Communicator& ranks) : is_owner_(ranks.rank() == 0) {
    std::string name = parent / "ferrel-bench-XXXXXX";
    ranks.on_first([&] {
      if (mkdtemp(name.data()) != nullptr) return;
      throw InputError(fmt::format("cannot write in {}: {}. Name another with --folder.", parent.string(),
                                   std::generic_category().message(errno)));
    });
    path_ = ranks.broadcast(name);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    if (is_owner_) fs::remove_all(path_, ignored);
  }

  fs::path operator/(const char* name) const { return path_ / name; }

 private:
  bool is_owner_;
  fs::path path_;
};

/// The yardstick: each rank moves one stretch of a file's bytes with `pread` or `pwrite`.
class PlainBytes {
 public:
  explicit PlainBytes(const AxisPart& stretch) : offset_(stretch.first), bytes_(stretch.count) {}

  void read(const fs::path& file) { move(Descriptor(file, O_RDONLY), pread); }

  void write_synced(const fs::path& file) {
    const Descriptor descriptor(file, O_WRONLY | O_CREAT);
    move(descriptor, pwrite);
    descriptor.sync();
  }

 private:
  template <class Call>
  void move(const Descriptor& file, Call call) {
    for (std::size_t done = 0; done < bytes_.size();) {
      const ssize_t moved =
          call(file.number(), &bytes_[done], bytes_.size() - done, offset_ + static_cast<Index>(done));
      if (moved <= 0) throw std::system_error(errno, std::generic_category(), "the plain file failed");
      done += moved;
    }
  }

  Index offset_;
  std::vector<std::byte> bytes_;
};

/// The least time of each kind of work, taken in turns so that all meet the same disk.
std::map<std::string, BestTime> measure(const How& how, const Snapshot& snapshot, const fs::path& parent, Index repeats,
                                        Index& bytes) {
  const Communicator& ranks = snapshot.ranks;
  const Scratch folder(parent, ranks);
  const fs::path file = folder / "checkpoint.h5";
  const fs::path plain_file = folder / "plain";

  std::map<std::string, BestTime> best;
  const auto read = [&] {
    const Checkpoint checkpoint(file, ranks);
    for (const StateField& field : snapshot.fields) checkpoint.read(field);
  };
  const auto forget = [&](const fs::path& cached) {
    ranks.together([&] { posix_fadvise(Descriptor(cached, O_RDONLY).number(), 0, 0, POSIX_FADV_DONTNEED); });
  };

  write_checkpoint(file, snapshot, {});
  bytes = static_cast<Index>(fs::file_size(file));
  PlainBytes plain(even_part(bytes, ranks.size(), ranks.rank()));
  ranks.together([&] { plain.read(file); });
  const auto read_plain = [&] { ranks.together([&] { plain.read(plain_file); }); };

  for (Index repeat = 0; repeat < repeats; ++repeat) {
    ranks.on_first([&] {
      fs::remove(file);
      fs::remove(plain_file);
      sync(file.parent_path());
    });
    best["write"].take(how, [&] { write_checkpoint(file, snapshot, {}); });
    best["plain_write"].take(how, [&] { ranks.together([&] { plain.write_synced(plain_file); }); });
    forget(file);
    best["read"].take(how, read);
    best["warm_read"].take(how, read);
    forget(plain_file);
    best["plain_read"].take(how, read_plain);
    best["plain_warm_read"].take(how, read_plain);
  }
  return best;
}

/// The aquaplanet, with the radiation that needs no tables.
Setting benchmark_experiment() {
  Setting experiment = shipped_experiment("aquaplanet");
  experiment.set("resolution", Setting::scalar("100 km"));
  experiment.set("levels", Setting::scalar("64"));
  for (Setting& component : experiment.find("components")->items) {
    if (component.find("type")->text == "rrtmgp") component.set("type", Setting::scalar("gray"));
    component.erase("co2");  // which gray air would not read
  }
  return experiment;
}

}  // namespace

void bench_checkpoint_command(const Arguments& arguments) {
  CommandLine line("bench checkpoint",
                   "Times a checkpoint of the aquaplanet, at 100 km and 64 levels, against a plain file of its bytes.");
  line.option("folder", "DIR", "where to write for a while (default: the current folder)")
      .option("repeats", "N", "take the best of so many (default: 5)")
      .flag("json", "print JSON")
      .how();
  if (!line.parse(arguments)) return;
  const Index repeats = line.count("repeats", 5, 1000);

  Simulation simulation = prepare_benchmark(benchmark_experiment(), line);
  const How& how = simulation.how;
  Model& model = simulation.model;
  model.start(how.device);
  model.step();  // so that no field is all zeros, which a disk may store faster

  const Snapshot snapshot = model.snapshot();
  Index bytes = 0;
  const auto best = measure(how, snapshot, line.text("folder").value_or("."), repeats, bytes);

  nlohmann::ordered_json report = report_head("checkpoint", how);
  report.update({{"fields", snapshot.fields.size()}, {"bytes", bytes}, {"repeats", repeats}});
  std::string text = fmt::format("checkpoint of {} fields, {}, on {} (best of {})\n", snapshot.fields.size(),
                                 in_bytes(bytes), how.device->description(), repeats);
  for (const std::string name : {"write", "read", "warm_read"}) {
    const double ours = best.at(name).seconds;
    const double plain = best.at("plain_" + name).seconds;
    report[name + "_seconds"] = ours;
    report["plain_" + name + "_seconds"] = plain;
    report[name + "_ratio"] = ours / plain;
    text += fmt::format("  {:10}{:8.3f} s, plain {:.3f} s: {:.2f} times\n", name, ours, plain, ours / plain);
  }
  if (how.ranks.rank() == 0) fmt::print("{}", line.has("json") ? report.dump(2) + "\n" : text);
}

}  // namespace ferrel::detail
