"""The coordinates of a model's datasets."""

import cftime
import numpy as np
import pytest

import ferrel
from support import column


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
