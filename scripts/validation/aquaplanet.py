"""A year of the aquaplanet in single precision with each radiation, and its budgets in double precision."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy
from common import DAY, ELEMENT_CORE, Check, Core, Run, Session
from xarray import DataArray, Dataset

SCHEMES: dict[str, dict[str, str]] = {"rrtmgp": {}, "gray": {"radiation.type": "gray"}}


def climate(run: Run) -> Dataset:
    """Zonal means of the months after a spin-up of two."""
    months = run.stream("monthly").isel(time=slice(2, None))
    zonal = months.drop_vars("time_bnds").mean("lon")
    zonal["eddy_heat_flux"] = zonal.va_ta - zonal.va * zonal.ta
    zonal["pr"] *= DAY
    zonal["evspsbl"] *= DAY
    return zonal


def climate_checks(scheme: str, monthly: Dataset) -> Iterator[Check]:
    mean = monthly.mean("time")
    area = monthly.cell_area

    def global_mean(field: DataArray) -> float:
        return float((field * area).sum() / area.sum())

    yield Check(f"{scheme}: rain", global_mean(mean.pr), "mm day-1", 2.5, 5, "Earth-like")
    yield Check(f"{scheme}: surface temperature", global_mean(mean.ts), "K", 283, 293, "Earth-like")
    yield Check(f"{scheme}: imbalance at the top", global_mean(mean.rsdt - mean.rsut - mean.rlut), "W m-2")

    tropics = mean.pr.where(abs(mean.lat) < 20)
    subtropics = mean.pr.where((abs(mean.lat) > 15) & (abs(mean.lat) < 35))
    yield Check(f"{scheme}: latitude of most rain", abs(float(mean.pr.idxmax("lat"))), "deg", 0, 15, "ITCZ")
    yield Check(f"{scheme}: ITCZ over subtropical rain", float(tropics.max() / subtropics.min()), low=2, source="ITCZ")
    for name, sign in (("north", 1), ("south", -1)):
        poleward = (sign * mean.eddy_heat_flux.sel(plev=85000)).where(sign * mean.lat > 0)
        transport = poleward * numpy.cos(numpy.radians(mean.lat))  # across the whole circle of latitude
        yield Check(f"{scheme}: {name}ern storm track", abs(float(transport.idxmax("lat"))), "deg", 30, 60,
                    "peak eddy heat transport, 850 hPa")
        yield Check(f"{scheme}: its heat flux", float(poleward.max()), "K m s-1", 5, 35, "Earth-like")


def budget_checks(scheme: str, budgets: Any) -> Iterator[Check]:
    dry = budgets["dry_mass"]
    yield Check(f"{scheme}: dry-mass drift in a year", abs(dry["present"] / dry["initial"] - 1), high=1e-6)
    energy = budgets["energy"]["components"]
    worst = max(abs(line["residual"]) for name, line in energy.items() if name != "dynamics")
    yield Check(f"{scheme}: worst energy residual of physics", worst, "W m-2", high=0.01)
    yield Check(f"{scheme}: energy fixer", abs(sum(energy["dynamics"]["fluxes"].values())), "W m-2", high=1)


def closure_checks(session: Session, core: Core) -> Iterator[Check]:
    summary = session.run(core.named("aquaplanet-f64"), "aquaplanet", {**SCHEMES["gray"], **core.settings},
                          precision="f64", duration="10d").summary
    step = 10 * DAY / summary["steps"]
    for name in ("dry_mass", "water"):
        budget = summary["budgets"][name]
        residual = sum(abs(line["residual"]) for line in budget["components"].values())
        yield Check(f"f64: {name.replace('_', ' ')} unaccounted for in a step", residual * step / budget["present"],
                    high=1e-12)


def draw(session: Session, core: Core, climates: dict[str, Dataset]) -> None:
    with session.figure(core.named("aquaplanet"), rows=len(climates), columns=3) as axes:
        for row, (scheme, monthly) in enumerate(climates.items()):
            rain, wind, eddies = axes[3 * row:3 * row + 3]
            mean = monthly.mean("time")
            rain.plot(mean.lat, mean.pr, label="rain")
            rain.plot(mean.lat, mean.evspsbl, label="evaporation")
            rain.set(title=f"{scheme}: water (mm day-1)", xlabel="Latitude")
            rain.legend()
            for panel, field, title in ((wind, mean.ua, "eastward wind (m s-1)"),
                                        (eddies, mean.eddy_heat_flux, "eddy heat flux (K m s-1)")):
                limit = float(abs(field).max())
                filled = panel.contourf(mean.lat, mean.plev / 100, field, 15, cmap="RdBu_r", vmin=-limit, vmax=limit)
                panel.figure.colorbar(filled)
                panel.set(title=f"{scheme}: {title}", xlabel="Latitude", ylabel="hPa", ylim=(1000, 10))


def years(session: Session, core: Core, schemes: Mapping[str, Mapping[str, str]]) -> Iterator[Check]:
    climates = {}
    for scheme, settings in schemes.items():
        run = session.run(core.named(f"aquaplanet-{scheme}"), "aquaplanet", {**settings, **core.settings},
                          duration="365d")
        climates[scheme] = climate(run)
        yield from climate_checks(scheme, climates[scheme])
        yield from budget_checks(scheme, run.summary["budgets"])
    draw(session, core, climates)
    yield from closure_checks(session, core)


def validate(session: Session) -> Iterator[Check]:
    return years(session, ELEMENT_CORE, SCHEMES)
