#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "experiments/radiate_air.hpp"
#include "framework/field/field.hpp"
#include "io/netcdf_draft.hpp"

namespace ferrel::detail::radiate {

/// A field of the solver, and what the output calls it.
struct Result {
  std::string name, standard_name, long_name, unit;
  Vertical vertical;
  AnyField field;
  std::string band = {};  ///< the dimension of its bands, if it has any
};

/// The CF file of the results, on the input's grid and in its order. It has its name only after `finish`.
class Output {
 public:
  Output(const std::filesystem::path& path, const NetcdfArrays::Attributes& attributes, const NetcdfSlabs& input,
         const Sources& sources, bool single_precision);

  /// `wavenumbers` are `[band][least, greatest]` [cm-1].
  void add_bands(const std::string& dimension, const std::vector<double>& wavenumbers);
  void add(Result result);
  /// Writes the results' first `chunk.columns` columns, and the chunk's coordinates.
  void write(const Chunk& chunk, const Air& air);
  void finish() { draft_.finish(); }

  std::vector<std::string> names() const;

 private:
  void copy(const std::string& variable, const std::string& name, NetcdfArrays::Attributes attributes = {});
  void copy_coordinates();
  /// Those that say how the variable was understood, which a flag may have changed.
  NetcdfArrays::Attributes attributes_as_read(const std::string& name) const;
  void add_constant_coordinates();
  void add_index(const Dimension& vertical);
  void copy_layer_pressure();
  /// Row `r` of column `c` is `values[r * stride + c]`. A `band` below zero is none.
  void put(const std::string& name, Vertical vertical, const Chunk& chunk, const double* values, Index stride,
           Index band = -1);

  NetcdfDraft draft_;
  const NetcdfSlabs& input_;
  const Sources& sources_;
  bool single_precision_, is_rfmip_;
  std::string level_pressure_;
  std::vector<std::string> coordinates_;                     // those that are not named as a dimension
  std::vector<std::pair<std::string, std::string>> copies_;  // the names in the input and in the output
  std::vector<Result> results_;
};

}  // namespace ferrel::detail::radiate
