"""Reads files whole, and fails on any warning. With Iris it prints, as JSON, what that has understood.

usage: read_strictly.py xarray|iris FILE...
"""

import json
import sys
import warnings

import netCDF4  # noqa: F401 (what its import warns of is none of the files' business)


def read_with_xarray(files):
    import xarray
    warnings.simplefilter("error")
    for file in files:
        for coordinates in (True, "all"):
            data = xarray.load_dataset(file, engine="netcdf4", decode_coords=coordinates)
            assert (data.time.dtype == float) == ("x" in data or "nusselt_number" in data), "only planets have dates"


def read_with_iris(files):
    import iris
    import iris.loading
    found = {}
    with warnings.catch_warnings(record=True) as caught:  # Iris would swallow an error
        warnings.simplefilter("always")
        for file in files:
            for cube in iris.load(file):
                assert cube.data.size > 0 and not cube.units.is_unknown(), (file, cube)
                assert not any(key.startswith("invalid") for key in cube.attributes), (file, cube)
                found.setdefault(file, {})[cube.var_name] = {
                    "methods": list(map(str, cube.cell_methods)),
                    "measures": [measure.name() for measure in cube.cell_measures()],
                    "mean pressure": cube.aux_factories and float(cube.coord("air_pressure").points.mean())}
    problems = [warning.message for warning in caught] + iris.loading.LOAD_PROBLEMS.problems
    assert not problems, "\n".join(map(str, problems))
    print(json.dumps(found))


{"xarray": read_with_xarray, "iris": read_with_iris}[sys.argv[1]](sys.argv[2:])
