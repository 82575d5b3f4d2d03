"""Two years of `earth` with each core, and with radiation at half resolution, against the observed January.

Run as a program, it assesses finished runs: earth.py FOLDER...
"""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy
import xarray
from common import DAY, ROOT, SPECTRAL_CORE, TEST_DATA, Check, Run, Session
from xarray import DataArray, Dataset

OBSERVED = TEST_DATA / "observed/mxclim.nc"
RUNS: dict[str, Mapping[str, object]] = {
    "earth": {},
    "spectral-earth": SPECTRAL_CORE.settings,
    "spectral-earth-coarse-radiation": {**SPECTRAL_CORE.settings, "radiation.resolution": "800km"},
}
COARSE = "-coarse-radiation"
LEVELS = [1000, 850, 700, 500, 400, 300, 250, 200, 150, 100, 70, 50, 30, 10]  # hPa
FIELDS = {"ua": ("eastward wind", "m s-1", numpy.arange(-30, 55, 5)),
          "ta": ("temperature", "K", numpy.arange(180, 315, 10))}


def observed_january() -> Dataset:
    january = xarray.load_dataset(OBSERVED, decode_times=False).sel(time=1, drop=True)
    return january[["U", "T"]].rename(U="ua", T="ta").sel(lev=LEVELS)


def simulated_january(monthly: Dataset, observed: Dataset) -> Dataset:
    """The zonal mean of all Januaries, on the observed latitudes and levels."""
    januaries = monthly[list(FIELDS)].isel(time=xarray.decode_cf(monthly).time.dt.month.values == 1)
    zonal = januaries.mean(["time", "lon"]).assign_coords(plev=monthly.plev / 100).rename(plev="lev")
    return zonal.sel(lev=LEVELS).interp(lat=observed.lat)


def last_year(monthly: Dataset) -> Dataset:
    """Global means over the last twelve months."""
    year = monthly.isel(time=slice(-12, None))
    days = year.time_bnds.isel(bnds=1) - year.time_bnds.isel(bnds=0)
    fields = year[["pr", "rsdt", "rsut", "rlut", "ts", "prw", "clt", "hus"]]
    return fields.weighted(days * year.cell_area).mean(["time", "lat", "lon"])


def rms(error: DataArray) -> float:
    """Weighted by the mass of air, from 1000 to 10 hPa."""
    edges = numpy.array([LEVELS[0], *numpy.convolve(LEVELS, [0.5, 0.5], "valid"), LEVELS[-1]])
    mass = DataArray(-numpy.diff(edges), coords={"lev": LEVELS}) * numpy.cos(numpy.radians(error.lat))
    return float(numpy.sqrt((error**2).weighted(mass).mean()))


def jet(wind: DataArray, sign: int) -> tuple[float, float]:
    """The speed and latitude of a hemisphere's strongest westerly at or below 100 hPa."""
    strongest = wind.where((wind.lev >= 100) & (sign * wind.lat > 0)).max("lev")
    return float(strongest.max()), abs(float(strongest.idxmax("lat")))


def checks_of(name: str, run: Run, january: Dataset, observed: Dataset) -> Iterator[Check]:
    monthly = run.stream("monthly")
    yield Check(f"{name}: length", float(monthly.time_bnds.max()), "d", low=730)
    speed, latitude = jet(observed.ua, 1)
    found = jet(january.ua, 1)
    yield Check(f"{name}: northern jet", found[0], "m s-1", 0.85 * speed, 1.15 * speed, "observed, within 15%")
    yield Check(f"{name}: its latitude", found[1], "deg", latitude - 5, latitude + 5, "observed, within 5 deg")
    speed, latitude = jet(observed.ua, -1)
    found = jet(january.ua, -1)
    yield Check(f"{name}: southern jet", found[0], "m s-1", source=f"observed: {speed:.1f}")
    yield Check(f"{name}: its latitude", found[1], "deg", source=f"observed: {latitude:.1f}")
    yield Check(f"{name}: polar-night jet at 10 hPa", float(january.ua.sel(lev=10).max()), "m s-1",
                source=f"observed: {float(observed.ua.sel(lev=10).max()):.1f}")
    for field, (title, unit, _) in FIELDS.items():
        yield Check(f"{name}: RMS error of {title}", rms(january[field] - observed[field]), unit)

    mean = last_year(monthly)
    yield Check(f"{name}: rain", float(mean.pr) * DAY, "mm day-1", 2.5, 3.5, "Earth-like")
    yield Check(f"{name}: outgoing longwave", float(mean.rlut), "W m-2", 225, 255, "Earth-like")
    yield Check(f"{name}: imbalance at the top", float(mean.rsdt - mean.rsut - mean.rlut), "W m-2", -5, 5)
    yield Check(f"{name}: reflected sunlight", float(mean.rsut), "W m-2")
    yield Check(f"{name}: surface temperature", float(mean.ts), "K")
    yield Check(f"{name}: water vapour at 50 hPa", float(mean.hus.sel(plev=5000)) / 0.622e-6, "ppm")

    energy = run.summary["budgets"]["energy"]["components"]
    worst = max(abs(line["residual"]) for component, line in energy.items() if component != "dynamics")
    yield Check(f"{name}: worst energy residual of physics", worst, "W m-2", high=0.01)


def effects_of_coarse_radiation(runs: Mapping[str, Run], januaries: Mapping[str, Dataset]) -> Iterator[Check]:
    for name in runs:
        if name + COARSE not in runs:
            continue
        change = last_year(runs[name + COARSE].stream("monthly")) - last_year(runs[name].stream("monthly"))
        change["pr"] *= DAY
        for field, unit in (("rsut", "W m-2"), ("rlut", "W m-2"), ("pr", "mm day-1"), ("ts", "K")):
            yield Check(f"{name}: coarse radiation changes {field} by", float(change[field]), unit)
        for field, (title, unit, _) in FIELDS.items():
            difference = januaries[name + COARSE][field] - januaries[name][field]
            yield Check(f"{name}: and January's {title}, RMS, by", rms(difference), unit)


def draw(session: Session, januaries: Mapping[str, Dataset]) -> None:
    with session.figure("earth", rows=len(januaries), columns=len(FIELDS)) as axes:
        panels = iter(axes)
        for name, january in januaries.items():
            for field, (title, unit, levels) in FIELDS.items():
                panel = next(panels)
                colors = {"cmap": "RdBu_r", "vmin": -50, "vmax": 50} if field == "ua" else {"cmap": "viridis"}
                filled = panel.contourf(january.lat, january.lev, january[field], levels, extend="both", **colors)
                panel.figure.colorbar(filled)
                panel.set(title=f"{name}\n{title} ({unit})", xlabel="Latitude", ylabel="hPa", ylim=(1000, 10))


def assess(session: Session, runs: Mapping[str, Run]) -> Iterator[Check]:
    observed = observed_january()
    januaries = {name: simulated_january(run.stream("monthly"), observed) for name, run in runs.items()}
    for name, run in runs.items():
        yield from checks_of(name, run, januaries[name], observed)
    yield from effects_of_coarse_radiation(runs, januaries)
    draw(session, {"observed, January 1987-89": observed, **januaries})


def validate(session: Session) -> Iterator[Check]:
    observed_january()  # fails before the runs if the file is absent
    runs = {name: session.run(name, "earth", settings, duration="730d") for name, settings in RUNS.items()}
    return assess(session, runs)


def main(folders: list[Path]) -> int:
    if not folders:
        sys.exit(__doc__)
    session = Session(Path("ferrel"), ROOT / "build/validation", ROOT / "docs/figures")
    checks = list(assess(session, {folder.resolve().name: Run(folder) for folder in folders}))
    for check in checks:
        print(f"{check.name}: {check.measured:.4g} {check.unit}", check.expected, check.source,
              "" if check.passed else "MISS", sep=" | ")
    return 0 if all(check.passed for check in checks) else 1


if __name__ == "__main__":
    sys.exit(main([Path(argument) for argument in sys.argv[1:]]))
