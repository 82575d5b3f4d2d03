"""Forcing and feedback, from a straight line through the months."""

import numpy as np
import xarray

control, doubled = (xarray.load_dataset(f"runs/co2/gases.co2={co2}/monthly.nc") for co2 in ("400ppm", "800ppm"))
means = (doubled - control)[["ts", "rsdt", "rsut", "rlut"]].weighted(control.cell_area).mean(("lat", "lon"))
assert means.sizes["time"] == 12
imbalance = means.rsdt - means.rsut - means.rlut
slope = np.polyfit(means.ts, imbalance, 1)[0]
forcing = float(imbalance[0] - slope * means.ts[0])  # in the first month the two runs still share their weather

# 5.35 ln 2 is the usual forcing under clouds, which hide up to a quarter of a clear sky's.
assert 5.35 * np.log(2) < forcing < 5.35 * np.log(2) / 0.75, forcing
# At constant relative humidity, vapour takes between 40% and 75% of a black body's response 4 sigma T^3 at 255 K.
assert 0.25 < -slope / (4 * 5.670374e-8 * 255**3) < 0.6, slope
