"""Fluxes through clouds, with and without aerosols, against those that RTE-RRTMGP published for its all-sky example."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import xarray

from common import TEST_DATA, Check, Session

SOURCE = "rrtmgp-data v1.9"
TOLERANCES = {"f64": {"lw": 1e-5, "sw": 1e-5}, "f32": {"lw": 0.005, "sw": 0.1}}  # W m-2
FLUXES = {  # ours, and theirs
    "lw": {"rlu": "lw_flux_up", "rld": "lw_flux_dn"},
    "sw": {"rsu": "sw_flux_up", "rsd": "sw_flux_dn", "rsddir": "sw_flux_dir"},
}
SKIES = {"clouds": "-no-aerosols", "clouds and aerosols": ""}
OMITTED = ("co2=348ppm", "ch4=1650ppb", "n2o=306ppb", "cos_zenith=0.86", "surface_temperature=300",
           "surface_emissivity=0.98", "surface_albedo=0.06")  # the example's inputs that its files lack


def largest_error(session: Session, reference: Path, precision: str, fluxes: dict[str, str]) -> float:
    path = session.folder / f"all-sky-{reference.stem}-{precision}.nc"
    settings = [word for setting in OMITTED for word in ("--set", setting)]
    session.ferrel("radiate", reference, path, "--precision", precision, *settings)
    ours, theirs = xarray.load_dataset(path), xarray.load_dataset(reference)
    return float(np.max([np.abs(ours[own].values - theirs[other].values) for own, other in fluxes.items()]))


def validate(session: Session) -> Iterator[Check]:
    data = TEST_DATA / "all-sky"
    if not (data / "lw.nc").is_file():
        raise SystemExit(f"{data} has no lw.nc. Set FERREL_TEST_DATA; docs/validation.md names the files.")
    session.folder.mkdir(parents=True, exist_ok=True)

    for precision, tolerances in TOLERANCES.items():
        for sky, suffix in SKIES.items():
            for light, tolerance in tolerances.items():
                error = largest_error(session, data / f"{light}{suffix}.nc", precision, FLUXES[light])
                yield Check(f"All-sky {precision}, {sky}: largest {light} error", error, "W m-2", high=tolerance,
                            source=SOURCE)
