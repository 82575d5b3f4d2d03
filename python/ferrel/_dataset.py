"""A model's present fields as an xarray dataset, with the coordinates' names that output streams use."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray
from numpy.typing import NDArray

from . import _core
from ._catalogue import SHORT_NAMES, Catalogue

FINEST_GRID = 0.1  # [deg]
LATITUDE = {"standard_name": "latitude", "units": "degrees_north"}
LONGITUDE = {"standard_name": "longitude", "units": "degrees_east"}


class Columns:
    """The model's own, of all ranks and in global order."""

    def __init__(self, model: Catalogue) -> None:
        self._model = model
        self._indices = [np.frombuffer(part, np.int64)
                         for part in model.core.all_gather(model.grid.global_index.tobytes())]
        self.dimensions: tuple[str, ...] = ("cell",)
        self.coordinates: dict[str, Any] = {}

    @property
    def ranks(self) -> int:
        return len(self._indices)

    def gathered(self, values: NDArray[Any]) -> NDArray[Any]:
        rows = values.shape[:-1]
        whole = np.empty((*rows, self._model.grid.global_columns), values.dtype)
        for index, part in zip(self._indices, self._model.core.all_gather(values.tobytes())):
            whole[..., index] = np.frombuffer(part, values.dtype).reshape(*rows, len(index))
        return whole

    def arranged(self, name: str, values: NDArray[Any]) -> NDArray[Any]:
        return self.gathered(values)


class Cells(Columns):
    def __init__(self, model: Catalogue) -> None:
        super().__init__(model)
        self.coordinates = {
            "lon": ("cell", np.degrees(self.gathered(model.grid.longitude)), LONGITUDE),
            "lat": ("cell", np.degrees(self.gathered(model.grid.latitude)), LATITUDE),
            "cell_area": ("cell", self.gathered(model.grid.area), {"standard_name": "cell_area", "units": "m2"})}


class Box(Columns):
    def __init__(self, model: Catalogue) -> None:
        super().__init__(model)
        self.coordinates = {name: (name, values.copy(), {"units": unit}) for name, unit, values in model.box[:0:-1]}
        self.dimensions = tuple(self.coordinates)
        self._shape = [len(values) for _, values, _ in self.coordinates.values()]

    def arranged(self, name: str, values: NDArray[Any]) -> NDArray[Any]:
        return self.gathered(values).reshape(*values.shape[:-1], *self._shape)


class Regular(Columns):
    def __init__(self, model: Catalogue, spacing: float) -> None:
        if model.box:
            raise _core.InputError("A box has no latitudes and longitudes. Leave `grid` out.")
        if not FINEST_GRID <= spacing <= 180 or abs(180 / spacing - round(180 / spacing)) > 1e-9:
            raise _core.InputError(f"`grid` must divide 180 degrees and be at least {FINEST_GRID}, and is {spacing}.")
        super().__init__(model)
        count = round(180 / spacing)
        longitudes = (np.arange(2 * count) + 0.5) * 180 / count
        latitudes = longitudes[:count] - 90
        self.dimensions = ("lat", "lon")
        self.coordinates = {"lat": ("lat", latitudes, LATITUDE), "lon": ("lon", longitudes, LONGITUDE)}
        firsts, columns, weights = model.core.stencils(np.radians(longitudes).tolist(), np.radians(latitudes).tolist())
        self._firsts, self._columns = np.frombuffer(firsts, np.int64), np.frombuffer(columns, np.int64)
        self._weights, self._shape = np.frombuffer(weights), (count, 2 * count)

    def arranged(self, name: str, values: NDArray[Any]) -> NDArray[Any]:
        """As in an output stream, two fields whose names differ in "eastward" and "northward" are a vector."""
        pair = name.replace("northward", "eastward"), name.replace("eastward", "northward")
        if pair[0] != pair[1] and all(part in self._model.units for part in pair):
            places = np.meshgrid(*(np.radians(self.coordinates[axis][1]) for axis in ("lon", "lat")))
            both = np.frombuffer(self._model.core.vector_at(*pair, *(angles.ravel().tolist() for angles in places)))
            rows = both.reshape(2, -1)[int(name == pair[1])]
        else:
            rows = np.array([np.add.reduceat(row[self._columns] * self._weights, self._firsts)
                             for row in np.atleast_2d(self.gathered(values))])
        return rows.astype(np.result_type(values, np.float32)).reshape(*values.shape[:-1], *self._shape)


def vertical_coordinates(model: Catalogue) -> dict[str, Any]:
    if model.box:
        name, unit, values = model.box[0]
        return {name: (name, values.copy(), {"units": unit})}
    faces = model.faces.copy()
    return {name: (name, values, {"long_name": f"hybrid level at layer {where}", "units": "1", "positive": "down"})
            for name, values, where in [("lev", (faces[:-1] + faces[1:]) / 2, "centres"), ("ilev", faces, "faces")]}


def time_coordinate(model: Catalogue) -> Any:
    microseconds = model.core.steps() * model.microseconds_a_step
    if model.box:
        return (), microseconds / 1e6, {"long_name": "time", "units": "s"}
    import cftime
    date = cftime.num2date(microseconds, f"microseconds since {model.start}", model.calendar,
                           only_use_cftime_datetimes=True)
    return (), np.array(date, object), {"standard_name": "time"}


def attributes_of(name: str, unit: str) -> dict[str, str]:
    known = [{"standard_name": short.standard_name, "long_name": short.long_name}
             for short in SHORT_NAMES if short.field == name]
    return {key: text for key, text in {**(known[0] if known else {}), "units": unit}.items() if text}


def dataset_of(model: Catalogue, names: Sequence[str], spacing: float | None) -> xarray.Dataset:
    entries = {name: model.entry(name) for name in names or model.exchanged}
    columns = Regular(model, spacing) if spacing is not None else Box(model) if model.box else Cells(model)
    vertical = vertical_coordinates(model)
    vertical_by_length = {len(values): name for name, values, _ in vertical.values()}
    coordinates = {"time": time_coordinate(model), **columns.coordinates}
    variables = {}
    for name, (field, points) in entries.items():
        values = field.to_host()
        rows = [f"{name}_row"] * (values.ndim - 1)
        if points == "columns":
            if rows and len(values) in vertical_by_length:
                rows = [vertical_by_length[len(values)]]
                coordinates[rows[0]] = vertical[rows[0]]
            dimensions, values = [*rows, *columns.dimensions], columns.arranged(field.name, values)
        elif points == "own" and columns.ranks > 1:
            raise _core.InputError(f"{name} is not on the model's columns. Read each rank's part as model['{name}'].")
        else:
            dimensions, values = ([], values[0]) if values.shape == (1,) else ([*rows, f"{name}_point"], values)
        variables[name] = dimensions, values, attributes_of(field.name, field.unit)
    return xarray.Dataset(variables, coordinates, {"source": f"Ferrel {_core.version}"})
