#pragma once

// A model whose air follows formulas, so that what a stream should write is known without running it.

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "couplers/model.hpp"
#include "tests/support/data.hpp"
#include "tests/support/models.hpp"

namespace ferrel::testing {

struct Point {
  double longitude;  ///< [rad]
  double latitude;   ///< [rad]
  double pressure;   ///< [Pa]; at the surface for a field without levels
  double day;        ///< At the end of the step.
};
using Formula = std::function<double(const Point&)>;

/// A copy of a model's state in global order, which every rank holds whole. It stands in for a checkpoint.
class SavedState final : public StateSource {
 public:
  explicit SavedState(const Snapshot& snapshot);

  std::string name() const override { return "the saved state"; }
  const Moment& moment() const override { return moment_; }
  const std::vector<StoredField>& fields() const override { return fields_; }
  void read(const StateField& target) const override;

 private:
  Moment moment_;
  std::vector<StoredField> fields_;
  std::map<std::pair<StateKind, std::string>, std::vector<double>> values_;
};

/// The bits of every variable of every NetCDF file in a folder, by "file:variable". Another entry has none.
using Contents = std::map<std::string, std::vector<std::uint64_t>>;
Contents contents_of(const std::filesystem::path& folder);
/// The entries that differ, or that one of the two lacks.
std::vector<std::string> differences(const Contents& a, const Contents& b);

/// A stream of every statistic on every kind of grid, with `settings` such as "every: 1 d". Their names begin with
/// `prefix`.
std::string every_kind_of_stream(const std::string& settings, const std::string& prefix = "");

/// Runs the core `prescribed`, on a cubed sphere with cubic stencils and with columns at its poles and corners, and
/// `heater`, which warms the air by `heating_rate` and moistens it by `moistening_rate`.
class PrescribedAir {
 public:
  static constexpr double heating_rate = 2e-4;     ///< [K s-1]
  static constexpr double moistening_rate = 1e-7;  ///< [s-1]

  PrescribedAir(std::shared_ptr<Device> device, Precision chosen);

  /// By field name. Pressures and dry mass follow from `surface_air_pressure` and the levels.
  std::map<std::string, Formula> formulas;
  int cells_per_edge = 3;
  std::shared_ptr<const Grid> grid;  ///< If set, in place of the cubed sphere.
  int latitudes = 0;                 ///< If set, so is a latitude-longitude grid, which alone has cells.
  bool is_steady = false;            ///< Whether the fields are set at the start alone.
  std::string timing = "duration: 1 d\ndt: 6 h";
  std::string levels = "8";
  std::string components = "[{type: prescribed}]";
  Communicator ranks;  ///< Columns are dealt to them in a scattered order, and none to rank 0 of three or more.
  Precision precision;
  std::filesystem::path run_folder;  ///< At first a temporary one.

  Registry& registry() { return registry_; }

  /// Sets formulas that vary in place and time, and mountains that rise through 850 hPa.
  void stir();

  /// A model with these entries under `output:`, which the caller keeps and starts.
  Model build(const std::string& streams);
  /// As `start`, from a stored moment.
  Model& resume(const std::string& streams, const StateSource& source);
  /// Builds and starts a model with these entries under `output:`.
  Model& start(const std::string& streams);
  /// Runs it to its end, and closes its files.
  void run(const std::string& streams);
  void discard_model() { model_.reset(); }

  const std::filesystem::path& folder() const { return run_folder; }
  const std::string& log() const { return log_; }

  /// A whole variable of `<file>.nc`, with NaN where its _FillValue stands.
  std::vector<double> read(const std::string& variable, const std::string& file = "out") const;
  /// Empty if there is none.
  std::string attribute(const std::string& variable, const std::string& name) const;
  /// The horizontal points of out.nc, in its order.
  std::vector<Point> points() const;

 private:
  std::shared_ptr<Device> device_;
  TemporaryFolder folder_;
  std::string log_;
  Registry registry_;
  std::unique_ptr<Model> model_;
};

/// Steps a model until its clock has counted that many steps.
void step_to(Model& model, std::int64_t steps);

}  // namespace ferrel::testing
