"""The planet's radius, gravity and day reach the dynamics and the sun."""

import json
from pathlib import Path

import numpy as np
import xarray

RADIUS, GRAVITY, YEAR = 3390e3, 3.71, 687 * 24
jets = []
for hours in (24.62, 96):
    folder = Path(f"runs/small/planet.rotation_period={hours}h")
    mass = json.loads((folder / "summary.json").read_text())["budgets"]["dry_mass"]["present"]
    np.testing.assert_allclose(mass, (1000e2 - 2e2) / GRAVITY, rtol=1e-5)  # the top is at 2 hPa

    # The sun goes west once in each solar day, which differs from the sidereal one by 0.15% and 0.6%.
    sun = xarray.load_dataset(folder / "sun.nc").rsdt.mean("lat")
    phase = np.unwrap(np.angle((sun * np.exp(-1j * np.radians(sun.lon))).sum("lon")))
    solar_day = 2 * np.pi / np.polyfit(2 * np.arange(phase.size), phase, 1)[0]
    np.testing.assert_allclose(solar_day, 1 / (1 / hours - 1 / YEAR), rtol=1e-4)

    # Gradient wind: (f + u tan(latitude) / a) u = -g dz/dy
    zonal = xarray.load_dataset(folder / "zonal.nc").isel(time=-1).sel(plev=300e2)
    latitude = np.radians(zonal.lat)
    turning = (4 * np.pi / (hours * 3600) * np.sin(latitude) + zonal.ua * np.tan(latitude) / RADIUS) * zonal.ua
    push = -GRAVITY * zonal.zg.differentiate("lat") / np.radians(RADIUS)
    middle = (abs(zonal.lat) > 20) & (abs(zonal.lat) < 70)
    assert abs(turning - push)[middle].sum() < 0.1 * abs(push)[middle].sum()
    jets.append(zonal.ua.sel(lat=slice(0, 90)).idxmax())

assert jets[1] > jets[0]  # slower rotation widens the Hadley cell
