"""The members begin as ERA5's weather, and part at the rate of small errors in the atmosphere."""

import numpy as np
import xarray

height = xarray.concat([xarray.load_dataset(f"runs/forecast/seed={seed}/daily.nc").zg.squeeze("plev")
                        for seed in range(1, 6)], "member")
weights = np.cos(np.radians(height.lat))
analysis = xarray.load_dataset("era5.nc").geopotential.sel(level=500).squeeze() / 9.80665
analysis = analysis.interp(longitude=height.lon, latitude=height.lat)

# A day's weather changes the eddies, but leaves most of their pattern.
eddies = [field - field.mean("lon") for field in (analysis, height.isel(time=0).mean("member"))]
correlation = float(xarray.corr(*(field * weights**0.5 for field in eddies)))
assert correlation > 0.6, correlation

# Small errors are commonly said to double in about two days; coarse models are slower.
spread = height.var("member", ddof=1).weighted(weights).mean(("lat", "lon")) ** 0.5
doubling = 1 / np.polyfit(np.arange(3, 10), np.log2(spread[3:]), 1)[0]
assert 1.5 < doubling < 5, doubling
assert len({member.tobytes() for member in height.values}) == 5
