"""Clear-sky fluxes for the 1,800 atmospheres of RFMIP, against those that RTE-RRTMGP published for them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import xarray

from common import TEST_DATA, Check, Session

SOURCE = "rrtmgp-data v1.9"
TOLERANCES = {  # W m-2
    "f64": {"rlu": 0.001, "rld": 0.001, "rsu": 0.001, "rsd": 0.001},
    "f32": {"rlu": 0.005, "rld": 0.005, "rsu": 0.05, "rsd": 0.05},
}
HALF_CO2, DOUBLE_CO2 = 4, 5  # experiments


def load(path: Path) -> xarray.Dataset:
    return xarray.load_dataset(path, decode_times=False)


def validate(session: Session) -> Iterator[Check]:
    data = TEST_DATA / "rfmip"
    if not (data / "input.nc").is_file():
        raise SystemExit(f"{data} has no input.nc. Set FERREL_TEST_DATA; docs/validation.md names the files.")
    session.folder.mkdir(parents=True, exist_ok=True)

    with session.figure("rfmip", 1, len(TOLERANCES)) as panels:
        for axes, (precision, tolerances) in zip(panels, TOLERANCES.items()):
            path = session.folder / f"rfmip-{precision}.nc"
            session.ferrel("radiate", data / "input.nc", path, "--precision", precision)
            ours = load(path)
            for flux, tolerance in tolerances.items():
                error = np.abs(ours[flux].values.astype(np.float64) - load(data / f"{flux}.nc")[flux].values)
                yield Check(f"RFMIP {precision}: largest {flux} error", float(error.max()), "W m-2", high=tolerance,
                            source=SOURCE)
                axes.semilogx(error.max(axis=(0, 1)), ours["plev"].values.mean(axis=0) / 100, label=flux)
            axes.set(title=f"Largest error in 1,800 columns, {precision}", xlabel="W m-2", ylabel="Mean pressure [hPa]")
            axes.invert_yaxis()
            axes.legend()

    outgoing = (ours["rlu"].isel(level=0) * ours["profile_weight"]).sum("site").values
    co2 = load(data / "input.nc")["carbon_dioxide_GM"].values
    per_doubling = (outgoing[HALF_CO2] - outgoing[DOUBLE_CO2]) / np.log2(co2[DOUBLE_CO2] / co2[HALF_CO2])
    yield Check("RFMIP: outgoing longwave lost for each doubling of CO2", float(per_doubling), "W m-2", 2.8, 2.9,
                SOURCE)
