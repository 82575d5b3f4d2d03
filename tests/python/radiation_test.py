"""Radiation on arrays, against the fluxes of the Fortran RTE-RRTMGP."""

import os
from pathlib import Path

import numpy as np
import pytest
import xarray

import ferrel
from support import ROOT

RFMIP_GASES = {"co2": "carbon_dioxide", "ch4": "methane", "n2o": "nitrous_oxide", "co": "carbon_monoxide",
               "o2": "oxygen", "n2": "nitrogen", "ccl4": "carbon_tetrachloride", "cfc22": "hcfc22"} | {
    gas: gas for gas in ("cf4", "cfc11", "cfc12", "hfc23", "hfc32", "hfc125", "hfc134a", "hfc143a")}
PROFILE = {"layer_pressure": [2e4, 5e4, 8e4], "layer_temperature": [220, 260, 285], "surface_temperature": 290,
           "gases": {"h2o": [1e-5, 1e-3, 1e-2], "co2": 4e-4}, "surface_albedo": 0.1, "cos_zenith": 0.5}


def reference(name):
    file = Path(os.environ.get("FERREL_TEST_DATA", ROOT.parent / "shared/data"), name)
    if not file.exists():
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"there is no {file}; see docs/validation.md#test-data")
    return xarray.load_dataset(file, decode_times=False)


@pytest.mark.parametrize("precision, longwave, shortwave", [("f64", 0.001, 0.001), ("f32", 0.005, 0.05)])
def test_clear_skies_match_rfmip(precision, longwave, shortwave):
    air = reference("rfmip/input.nc").isel(expt=0).transpose(..., "site")
    gases = {gas: air[f"{name}_GM"].item() * float(air[f"{name}_GM"].units) for gas, name in RFMIP_GASES.items()}
    fluxes = ferrel.radiate(
        layer_pressure=air.pres_layer, level_pressure=np.maximum(air.pres_level.astype(float), 1.005183574463),
        layer_temperature=air.temp_layer, level_temperature=air.temp_level,
        gases={"h2o": air.water_vapor, "o3": air.ozone, **gases}, surface_temperature=air.surface_temperature,
        surface_emissivity=air.surface_emissivity, surface_albedo=air.surface_albedo,
        cos_zenith=np.cos(np.radians(air.solar_zenith_angle.astype(float))), irradiance=air.total_solar_irradiance,
        precision=precision)
    for name, tolerance in [("rlu", longwave), ("rld", longwave), ("rsu", shortwave), ("rsd", shortwave)]:
        np.testing.assert_allclose(fluxes[name], reference(f"rfmip/{name}.nc")[name][0].T, rtol=0, atol=tolerance)


def test_clouds_match_the_all_sky_example_which_has_the_surface_first():
    air, sun = reference("all-sky/lw-no-aerosols.nc"), reference("all-sky/sw-no-aerosols.nc")
    fluxes = ferrel.radiate(
        layer_pressure=air.p_lay, level_pressure=air.p_lev, layer_temperature=air.t_lay, level_temperature=air.t_lev,
        gases={"h2o": air.h2o, "o3": air.o3, "co2": 348e-6, "ch4": 1650e-9, "n2o": 306e-9}, surface_temperature=300,
        surface_emissivity=0.98, surface_albedo=0.06, cos_zenith=0.86, liquid_water_path=air.lwp / 1000,
        ice_water_path=air.iwp / 1000, liquid_radius=air.rel / 1e6, ice_diameter=air.rei / 1e6, clear_sky=True)
    for name, expected in [("rlu", air.lw_flux_up), ("rld", air.lw_flux_dn), ("rsu", sun.sw_flux_up),
                           ("rsd", sun.sw_flux_dn), ("rsddir", sun.sw_flux_dir)]:
        np.testing.assert_allclose(fluxes[name], expected, rtol=0, atol=0.001)
    is_clear = (air.lwp + air.iwp).sum("lay").values == 0
    np.testing.assert_allclose(fluxes["rlucs"][-1], air.lw_flux_up.values[-1, is_clear][0], rtol=0, atol=0.001)
    net = (air.lw_flux_dn - air.lw_flux_up).values
    np.testing.assert_allclose(fluxes["tntrl"], -9.80665 / 1004.64 * np.diff(net, axis=0) / np.diff(air.p_lev, axis=0),
                               rtol=1e-4, atol=1e-10)


def test_columns_may_have_any_shape_and_one_dimension_is_a_profile():
    alone = ferrel.radiate(**PROFILE)
    temperature = np.broadcast_to(np.reshape(PROFILE["layer_temperature"], (3, 1, 1)), (3, 2, 3))
    many = ferrel.radiate(**PROFILE | {"layer_temperature": temperature, "cos_zenith": [[0.5], [-1]]})
    assert alone["rlu"].shape == (4,) and many["rlu"].shape == (4, 2, 3) and many["tntrs"].shape == (3, 2, 3)
    np.testing.assert_array_equal(many["rlu"][:, 1, 2], alone["rlu"])
    np.testing.assert_allclose(many["rsd"][0], [[1360.858 / 2] * 3, [0] * 3], rtol=1e-6)


def test_aerosols_dim_the_beam_and_a_later_call_changes_no_earlier_result():
    thin, thick = (ferrel.radiate(**PROFILE, aerosols={"sulfate": mass}, relative_humidity=0.5)
                   for mass in (1e-6, 2e-6))
    clean = ferrel.radiate(**PROFILE)["rsddir"][-1]
    assert np.log(thick["rsddir"][-1] / clean) == pytest.approx(2 * np.log(thin["rsddir"][-1] / clean), rel=0.02)
    assert thin["rsddir"][-1] < 0.999 * clean


@pytest.mark.parametrize("change, message", [
    ({"layer_temperature": [220, 150, 285]}, "layer_temperature is 150 K in column 0, layer 1"),
    ({"layer_temperature": np.ma.masked_equal([220, 260, 285], 260)}, "layer_temperature is (NaN|nan)"),
    ({"level_pressure": [1e4, 4e4, 7e4]}, r"level_pressure has the shape \(3,\).*\(4,\)"),
    ({"gases": {"c02": 4e-4}}, "c02"),
    ({"liquid_radius": 1e-5}, "no effect without a water path"),
    ({"liquid_water_path": 0.1}, "liquid_radius"),
    ({"level_pressure": xarray.DataArray([100, 400, 700, 1000], attrs={"units": "hPa"})}, 'labelled "hPa".*"Pa"'),
    ({"gases": {"co2": xarray.DataArray(6e-4, attrs={"units": "kg/kg"})}}, 'co2 is labelled "kg/kg"'),
    ({"tables": "small"}, "full or reduced"),
])
def test_bad_input_is_named(change, message):
    with pytest.raises(ferrel.InputError, match=message):
        ferrel.radiate(**PROFILE | change)


def test_labelled_arrays_must_agree_in_their_dimensions():
    air = xarray.DataArray(np.tile(np.reshape(PROFILE["layer_temperature"], (3, 1, 1)), (2, 2)),
                           dims=("lev", "lat", "lon"), attrs={"units": "kelvin"})
    ground = xarray.DataArray([[280, 290], [300, 310]], dims=("lat", "lon"), attrs={"units": "K"})

    def upward(air, ground):
        return ferrel.radiate(**PROFILE | {"layer_temperature": air, "surface_temperature": ground})["rlu"]

    np.testing.assert_array_equal(upward(air, ground), upward(air.values, ground.values))
    with pytest.raises(ferrel.InputError, match="surface_temperature has the dimensions .*Transpose"):
        upward(air, ground.T)


def test_the_environment_names_the_device_unless_the_call_does(monkeypatch):
    monkeypatch.setenv("FERREL_DEVICE", "abacus")
    with pytest.raises(ferrel.InputError, match="abacus"):
        ferrel.radiate(**PROFILE)
    assert ferrel.radiate(**PROFILE, device="cpu")["rlu"][0] > 0
