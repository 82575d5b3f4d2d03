"""Every kind of output stream, and radiate's files, in the programs that people read it with.

None may warn, and each must get it right.

usage: readers_test.py FERREL CF_PYTHON [CLASS]

CF_PYTHON is an interpreter that has Iris and a recent xarray; `scripts/setup --tests` makes one if there is a conda.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import xarray as xr
import yaml

import every_stream

HERE = Path(__file__).resolve().parent
FERREL, CF_PYTHON = sys.argv.pop(1), Path(sys.argv.pop(1))
AIR = ["ta", "pfull", "phalf", "hus", "ts"]
FOR_RADIATE = ["co2=400ppm", "ch4=1800ppb", "n2o=320ppb", "o3=0.1ppm", "sun=instant", "surface_albedo=0.1"]


def with_every_name():
    """All CMIP names of the manual's table, but that of aerosols, which no built-in component supplies."""
    table = (HERE.parents[1] / "docs/output.md").read_text().split("| Names | Meaning |")[1].split("\n\n")[0]
    names = [name for row in table.splitlines()[2:] for name in re.findall(r"`(\w+)`", row.split("|")[1])]
    assert len(names) > 35
    return yaml.safe_load((HERE.parents[1] / "experiments/yaml/aquaplanet-cloudy.yaml").read_text()) | {
        "resolution": "3000 km", "levels": 8, "duration": "2 h", "precision": "f64", "calendar": "proleptic_gregorian",
        "output": [{"name": "all", "fields": sorted(set(names) - {"od550aer"}), "every": "1 h", "grid": "30 deg"},
                   {"name": "columns", "fields": AIR, "every": "1 h"},
                   {"name": "cells", "fields": AIR, "every": "1 h", "grid": "30 deg"}]}


def setUpModule():
    global folder, files
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    for name, experiment in (every_stream.EXPERIMENTS | {"names": with_every_name()}).items():
        every_stream.run(FERREL, folder / name, experiment)
    for stream in ("columns", "cells"):
        subprocess.run([FERREL, "radiate", folder / f"names/{stream}.nc", folder / f"names/{stream}-fluxes.nc",
                        *(f"--set={setting}" for setting in FOR_RADIATE)], check=True, capture_output=True)
    files = sorted(folder.glob("*/*.nc"))
    assert len(files) == 20, files


def quietly(*command):
    """What a program prints, if it complains of nothing. CDO's library does so on the standard output."""
    result = subprocess.run(command, capture_output=True, text=True)
    complaints = re.findall(r"^.*(?:warning|unsupported|error).*$", result.stdout, re.IGNORECASE | re.MULTILINE)
    assert (result.returncode, result.stderr, complaints) == (0, "", []), (command, result.stderr, complaints)
    return result.stdout


def load(file):
    return xr.load_dataset(folder / file, decode_times=False)


class Readers(unittest.TestCase):
    def test_xarray(self):
        quietly(sys.executable, HERE / "read_strictly.py", "xarray", *files)

    def test_cdo(self):
        for file in files:
            quietly("cdo", "-s", "sinfon", file)
            quietly("cdo", "-s", "infon", file)
        for file, name in [("planet/means.nc", "ts"), ("planet/native.nc", "ps"), ("planet/zonal.nc", "ts")]:
            data = load(file)
            means = quietly("cdo", "-s", "outputf,%.9g", "-fldmean", f"-selname,{name}", folder / file).split()
            np.testing.assert_allclose(np.array(means, float),
                                       data[name].weighted(data.cell_area).mean(data.cell_area.dims), rtol=1e-6)
        for file in ("names/columns-fluxes.nc", "names/cells-fluxes.nc"):
            self.assertEqual(quietly("cdo", "-s", "nlevel", "-selname,rlu,tntrl", folder / file).split(), ["9", "8"])
            self.assertEqual(load(file).ilev.positive, "down")
        stamps = quietly("cdo", "-s", "showtimestamp", folder / "planet/layers.nc").split()
        self.assertEqual(stamps, ["2000-01-31T23:00:00", "2000-02-01T04:00:00"])
        self.assertEqual(quietly("cdo", "-s", "showtime", folder / "ridge/fields.nc").split(), ["00:00:20", "00:00:40"])
        quietly("cdo", "-s", "ml2pl,50000", "-selname,ta", folder / "planet/layers.nc", folder / "on_pressures.nc")

    def test_nco(self):
        for file in files:
            quietly("ncks", "-m", "-M", file)
        for file in (file for file in files if not file.stem.endswith("fluxes")):  # which have no record dimension
            quietly("ncra", "-O", file, folder / "mean.nc")
            data, mean = load(file), load("mean.nc")
            for name in [name for name, variable in data.items() if "cell_methods" in variable.attrs]:
                scale = float(abs(data[name]).max())
                np.testing.assert_allclose(mean[name][0], data[name].mean("time"), rtol=0, atol=1e-6 * scale)


class CfReader(unittest.TestCase):
    def setUp(self):
        if not CF_PYTHON.exists():
            problem = f"there is no {CF_PYTHON}. Install micromamba, and run scripts/setup --tests."
            self.fail(problem) if os.environ.get("CI") == "true" else self.skipTest(problem)

    def test_recent_xarray(self):
        quietly(CF_PYTHON, HERE / "read_strictly.py", "xarray", *files)

    def test_iris(self):
        found = json.loads(quietly(CF_PYTHON, HERE / "read_strictly.py", "iris", *files))
        for file in files:
            names = {name for name, variable in load(file).items() if "cell_methods" in variable.attrs}
            self.assertLessEqual(names, set(found[str(file)]))
        cube, data = found[str(folder / "planet/layers.nc")]["ta"], load("planet/layers.nc")
        self.assertEqual(cube["methods"], ["area: mean", "time: point"])
        self.assertEqual(cube["measures"], ["cell_area"])
        self.assertAlmostEqual(cube["mean pressure"], float((data.ap + data.b * data.ps_dry).mean()), places=2)


if __name__ == "__main__":
    unittest.main()
