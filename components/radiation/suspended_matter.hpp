#pragma once

#include "components/radiation/rrtmgp_solver.hpp"
#include "framework/component/component.hpp"

namespace ferrel::detail::rrtmgp {

/// Whether any component owns cloud liquid or ice.
bool supplies_clouds(const Declarations& d);
/// Whether any component owns a field `aerosol_<species>`.
bool supplies_aerosols(const Declarations& d);

/// The clouds that other components supply, as the solver takes them. The layer above the model's top is clear.
template <class Real>
class SuppliedClouds {
 public:
  /// Declares the options, and the fields if clouds are on; `method` says which. With `must_fit`, a size outside the
  /// tables stops the run.
  void declare(Declarations& d, Method& method, bool must_fit);
  void initialize(const Step& step);
  /// Adds the sizes outside the tables to `values_outside`.
  Clouds<Real> gather(const Step& step, const Solver<Real>& solver, View<Real> values_outside) const;

 private:
  double decorrelation_length_ = 0;  ///< [m]
  Field<const Real> fraction_, liquid_, ice_, liquid_radius_, ice_radius_, face_pressure_, height_;
  Field<Real> liquid_path_, ice_path_, ice_diameter_, overlap_parameter_;
  Field<Index> global_column_;
};

/// The same for aerosols: each field `aerosol_<species>` that some component owns.
template <class Real>
class SuppliedAerosols {
 public:
  void declare(Declarations& d, Method& method);
  /// Also sets the aerosols' optical depth.
  Aerosols<Real> gather(const Step& step, const Solver<Real>& solver) const;

 private:
  struct Species {
    int index;
    Field<const Real> mixing_ratio;
    Field<Real> mass;
  };

  std::vector<Species> species_;
  Field<const Real> temperature_, pressure_, vapor_, dry_mass_;
  Field<Real> relative_humidity_, optical_depth_, scattering_depth_;
};

}  // namespace ferrel::detail::rrtmgp
