"""A model's fields as xarray datasets."""

import cftime
import numpy as np
import pytest
import xarray

import ferrel
from support import column, planet


def test_datasets_agree_with_the_output_streams():
    names = ["ta", "ps", "phalf", "ua", "va"]
    streams = [{"name": name, "fields": names, "every": "3 h", "statistic": "instant", "grid": grid}
               for name, grid in [("native", "native"), ("regular", "15 deg")]]
    experiment = planet(output=streams, calendar="360_day", start="1990-02-30 22:00", initial="baroclinic_wave")
    with ferrel.Model(experiment, output="out") as model:
        model.step(3)
    for name, grid in [("native", None), ("regular", 15)]:
        ours = model.to_xarray(*names, grid=grid)
        theirs = xarray.load_dataset(f"out/{name}.nc").isel(time=0)
        assert ours.time.item() == cftime.Datetime360Day(1990, 3, 1, 1) == theirs.time.item()
        for key in set(ours.variables) - {"time"}:
            assert ours[key].dims == theirs[key].dims and ours[key].units == theirs[key].units
            np.testing.assert_allclose(ours[key], theirs[key], rtol=2e-6, atol=1e-9)
    model.to_xarray().to_netcdf("all.nc")
    with pytest.raises(ferrel.RunError, match="closed"):
        model.step()
    with pytest.raises(ferrel.InputError, match="out is not empty"):
        ferrel.Model(experiment, output="out")
    with pytest.raises(ferrel.InputError, match="divide 180"):
        model.to_xarray(grid=7)


def test_a_box_has_its_own_axes():
    with ferrel.Model("rayleigh-benard", set={"flow.x_modes": 16, "flow.z_modes": 12}, output="out") as model:
        model.step("1 s")
    ours, theirs = model.to_xarray(), xarray.load_dataset("out/fields.nc").isel(time=0)
    xarray.testing.assert_allclose(ours.temperature, theirs.temperature)
    assert ours.nusselt_number.dims == ()


@pytest.mark.parametrize("pressure", [80000, "800 hPa", "0.8bar"])
def test_levels_are_shares_of_the_surface_pressure_in_any_unit(pressure):
    levels = {"a": ["8 hPa", "200 hPa", 0], "b": [0, 0.25, 1]}
    model = ferrel.Model(column(levels=levels, planet={"surface_pressure": pressure}))
    model.experiment.clear()
    np.testing.assert_allclose(model.to_xarray("ta").lev, [(0.01 + 0.5) / 2, (0.5 + 1) / 2], rtol=1e-14)


@pytest.mark.parametrize("start", ["2000/02/28 23:30", "2000-2-28 23:30 UTC", "2000-02-28T23:30:00Z"])
def test_the_date_is_right_however_the_start_is_written(start):
    model = ferrel.Model(column(start=start, calendar="365_day"))
    model.step("1 h")
    assert model.to_xarray("ta").time.item() == cftime.DatetimeNoLeap(2000, 3, 1, 0, 30)
