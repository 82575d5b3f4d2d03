"""The heating arrives in full, and the flow answers as tropical theory says."""

import json
from pathlib import Path

import numpy as np
import xarray

width, length = np.radians([15, 30])
share_of_globe = width * length * np.exp(-width**2 / 4) / 4
power = 1004.64 * 3 / 86400 * (2 / np.pi * 800e2 / 9.80665) * share_of_globe
budget = json.loads(Path("runs/heated/summary.json").read_text())["budgets"]["energy"]["components"]["heating"]
np.testing.assert_allclose(budget["fluxes"]["prescribed"], power, rtol=0.02)  # 16 levels sample the sine

heated, unheated = (xarray.load_dataset(f"runs/{name}/maps.nc").isel(time=-1).sel(lat=slice(-6, 6)).mean("lat")
                    for name in ("heated", "unheated"))
inflow, aloft = ((heated.ua - unheated.ua).sel(plev=level, lon=[150, 230]).values for level in (850e2, 250e2))
assert inflow[0] > max(inflow[1], 0), inflow  # Gill's westerlies, which converge on the patch
assert aloft.mean() > 0, aloft  # the waves that leave the equator bring it westerly momentum

# In the tropics ascent balances heating, but for what the relaxation takes: omega = -Q / S.
column = heated.ta.sel(lon=178)
theta = column * (1e5 / column.plev) ** (2 / 7)
stability = -column.sel(plev=500e2) * np.log(theta.sel(plev=850e2) / theta.sel(plev=250e2)) / 600e2
rate = 3 / 86400 * np.sin(np.pi * 300 / 800) * np.exp(-(np.array([0, 4, 4]) / 15) ** 2).mean()
share = float((heated.wap - unheated.wap).sel(plev=500e2, lon=178) / (-rate / stability))
assert 0.5 < share < 1, share
