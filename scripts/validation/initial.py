"""Five days from the ERA5 sample over the Earth's topography, with either core."""

from collections.abc import Iterator

import numpy as np
import xarray

from common import ELEMENT_CORE, SPECTRAL_CORE, TEST_DATA, Check, Core, Run, Session

SAMPLE = TEST_DATA / "observed/era5_tl31_19590102T00.nc"
GRAVITY = 9.80665
STEPS_AN_HOUR = 2
EXPERIMENT = """
start: 1959-01-02
duration: 5 d
dt: 30 min
resolution: 400 km
levels: 32
planet: {topography: {file: etopo20.cdf, variable: ROSE}}
components:
  - type: spectral_element
  - type: held_suarez
output:
  - {name: steps, fields: [ps], every: 30 min, statistic: instant, grid: native}
"""


def run_from_sample(session: Session, core: Core, name: str, keys: str, duration: str, output: str = "") -> Run:
    text = f"{EXPERIMENT}{output}initial: {{file: '{SAMPLE.resolve()}', {keys}}}\n"
    return session.run(core.named(name), session.experiment(name, text), core.settings, duration=duration)


def pressure_tendency(run: Run) -> np.ndarray:
    """The global mean of |dps/dt| from each step to the next [hPa per 3 h]."""
    steps = run.stream("steps")
    area = steps.cell_area.values
    change = np.abs(np.diff(steps.ps.values.astype(float), axis=0))
    return np.asarray(change @ area / area.sum() * 3 * STEPS_AN_HOUR / 100)


def height_error(run: Run) -> float:
    """The RMS distance of the first step's 500 hPa height from the sample's, between 80 S and 80 N [m]."""
    sample = xarray.load_dataset(SAMPLE).geopotential.sel(level=500, latitude=slice(-80, 80)) / GRAVITY
    height = run.stream("first").zg.isel(time=0).squeeze()
    error = height.interp(lon=sample.longitude, lat=sample.latitude) - sample
    return float(np.sqrt((error ** 2).weighted(np.cos(np.radians(sample.latitude))).mean()))


def validate(session: Session) -> Iterator[Check]:
    first = "  - {name: first, fields: [zg], every: 30 min, statistic: instant, grid: 2 deg, levels: [500 hPa]}\n"
    with session.figure("initial", columns=2) as panels:
        for axes, title, core in zip(panels, ("Element core", "Spectral core"), (ELEMENT_CORE, SPECTRAL_CORE)):
            run = run_from_sample(session, core, "era5", "", "5 d", first)
            tendency = pressure_tendency(run)
            unfiltered = pressure_tendency(run_from_sample(session, core, "era5-unfiltered", "filter: 0 h", "2 d"))
            early, late = tendency[:6 * STEPS_AN_HOUR].mean(), tendency[48 * STEPS_AN_HOUR:].mean()
            unit = "hPa per 3 h"
            yield Check(f"{title}, mean pressure tendency in the first 6 h", early, unit, high=2, source="real weather")
            yield Check(f"{title}, the same in days 3 to 5", late, unit, high=2, source="real weather")
            yield Check(f"{title}, their ratio", early / late, high=1.5, source="our choice")
            yield Check(f"{title}, the first 6 h with no filter", unfiltered[:6 * STEPS_AN_HOUR].mean(), unit)
            yield Check(f"{title}, RMS of the first 500 hPa height from the sample's", height_error(run), "m",
                        high=15, source="our choice")

            for series, label in ((unfiltered, "filter: 0 h"), (tendency, "default")):
                axes.plot((np.arange(series.size) + 1.5) / (24 * STEPS_AN_HOUR), series, label=label)
            axes.set(title=title, xlabel="Day", ylabel=f"Mean |dps/dt| ({unit})", ylim=(0, 6))
            axes.legend()
