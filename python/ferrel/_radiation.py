"""RRTMGP on arrays."""

import functools
import math
import os
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._calls import calling
from ._field import Field


_UNITS = {"layer_pressure": "Pa", "level_pressure": "Pa", "layer_temperature": "K", "level_temperature": "K",
          "surface_temperature": "K", "irradiance": "W m-2", "liquid_water_path": "kg m-2", "ice_water_path": "kg m-2",
          "liquid_radius": "m", "ice_diameter": "m"}


class _Plan(NamedTuple):
    """All that a solver is built for. python/radiation.cpp reads it."""

    columns: int
    layers: int
    surface_first: bool
    has_level_pressure: bool
    has_level_temperature: bool
    has_overlap_parameter: bool
    gases: tuple[str, ...]
    constant_gases: tuple[str, ...]
    aerosols: tuple[str, ...]
    clouds: bool
    clear_sky: bool
    layer_above_top: bool
    tables: str
    longwave: str
    outside_tables: str
    gravity: float
    heat_capacity: float
    device: str
    precision: str
    threads: int


@functools.lru_cache(maxsize=1)
def _solver_for(plan: _Plan) -> _core.Radiation:
    """Reading the tables takes longer than a few thousand columns do."""
    return _core.Radiation(plan)


def _as_numbers(values: ArrayLike) -> NDArray[np.float64]:
    """What is masked becomes NaN, which the solver refuses."""
    return np.asarray(np.ma.filled(values.astype(float), np.nan) if isinstance(values, np.ma.MaskedArray) else values,
                      dtype=float)


def _spread(name: str, values: ArrayLike, rows: int | None, columns: tuple[int, ...]) -> NDArray[np.float64]:
    """In the air, one dimension is a profile, so that as many layers as columns cannot be mistaken for them."""
    array = _as_numbers(values)
    given, shape = array.shape, columns if rows is None else (rows, *columns)
    if rows is not None and array.ndim == 1:
        array = array.reshape(-1, *[1] * len(columns))
    if array.ndim in (0, len(shape)) and all(size in (1, wanted) for size, wanted in zip(array.shape, shape)):
        return np.ascontiguousarray(np.broadcast_to(array, shape))
    profile = "" if rows is None else f", a profile of {rows}"
    raise _core.InputError(f"{name} has the shape {given}. Give one number{profile} or an array of {shape}.")


def _check_labels(name: str, values: object, unit: str, dimensions: tuple[object, ...]) -> None:
    """Of an xarray. A unit is not converted, since arithmetic may have outdated it."""
    label, own = getattr(values, "attrs", {}).get("units", unit), getattr(values, "dims", ())
    if _core.needs_conversion(str(label), unit):
        raise _core.InputError(f'{name} is labelled "{label}", and must be in "{unit}". Convert it and its label; '
                               "if only the label is wrong, give its `.values`.")
    if len(own) > 1 and any(one != other and one in dimensions for one, other in zip(own[::-1], dimensions[::-1])):
        raise _core.InputError(f"{name} has the dimensions {own}, but layer_temperature {dimensions}. Transpose it.")


def radiate(*, layer_pressure: ArrayLike, layer_temperature: ArrayLike, gases: Mapping[str, ArrayLike],
            surface_temperature: ArrayLike, surface_albedo: ArrayLike, cos_zenith: ArrayLike,
            level_pressure: ArrayLike | None = None, level_temperature: ArrayLike | None = None,
            surface_emissivity: ArrayLike = 1.0, irradiance: ArrayLike = 1360.858,
            liquid_water_path: ArrayLike | None = None, liquid_radius: ArrayLike | None = None,
            ice_water_path: ArrayLike | None = None, ice_diameter: ArrayLike | None = None,
            cloud_fraction: ArrayLike | None = None, overlap_parameter: ArrayLike | None = None, seed: int = 0,
            aerosols: Mapping[str, ArrayLike] | None = None, relative_humidity: ArrayLike | None = None,
            clear_sky: bool = False, layer_above_top: bool = False, tables: Literal["full", "reduced"] = "full",
            longwave: Literal["no_scattering", "two_stream"] = "no_scattering",
            outside_tables: Literal["stop", "clamp"] = "stop", gravity: float = 9.80665, heat_capacity: float = 1004.64,
            device: str | None = None, precision: Literal["f32", "f64"] = "f64", threads: int | None = None,
            ) -> dict[str, NDArray[Any]]:
    """Fluxes and heating rates of independent columns, by RRTMGP.

    `layer_temperature` is (layer, ...), with the top or the surface first, and any shape of columns. Other inputs in
    the air have that shape, or are a profile or a number; levels have one row more. Surface inputs have the columns'
    shape or are a number. Units are SI. Gases are mole fractions of dry air, and `o2` and `n2` default to Earth's.

    Returns `rlu`, `rld`, `rsu`, `rsd` and `rsddir` at the levels [W m-2] and `tntrl` and `tntrs` in the layers [K s-1];
    with `clear_sky`, also `rlucs` and so on. docs/radiation-solver.md explains each input.
    """
    for key, word, words in [("tables", tables, ("full", "reduced")), ("precision", precision, ("f32", "f64")),
                             ("longwave", longwave, ("no_scattering", "two_stream")),
                             ("outside_tables", outside_tables, ("stop", "clamp"))]:
        if word not in words:
            raise _core.InputError(f"{key} must be {' or '.join(words)}, not {word!r}.")
    if level_temperature is not None and level_pressure is None:
        raise _core.InputError("level_temperature needs level_pressure.")
    if np.ndim(layer_temperature) == 0 or np.size(layer_temperature) == 0:
        raise _core.InputError("layer_temperature must be an array of (layer, ...), and not empty.")
    layers, columns = np.shape(layer_temperature)[0], np.shape(layer_temperature)[1:]
    gases, aerosols = {"o2": 0.2095, "n2": 0.7808, **gases}, aerosols or {}
    constants = {gas: _as_numbers(amount).reshape(1) for gas, amount in gases.items() if np.ndim(amount) == 0}

    air = {"layer_pressure": layer_pressure, "layer_temperature": layer_temperature, **aerosols,
           **{gas: amount for gas, amount in gases.items() if gas not in constants}}
    has_clouds = liquid_water_path is not None or ice_water_path is not None
    for name, values, matters, default in [
            ("liquid_water_path", liquid_water_path, has_clouds, 0), ("ice_water_path", ice_water_path, has_clouds, 0),
            ("liquid_radius", liquid_radius, has_clouds, math.nan),
            ("ice_diameter", ice_diameter, has_clouds, math.nan), ("cloud_fraction", cloud_fraction, has_clouds, 1),
            ("overlap_parameter", overlap_parameter, has_clouds, None),
            ("relative_humidity", relative_humidity, bool(aerosols), math.nan)]:
        if values is not None and not matters:
            raise _core.InputError(f"{name} would have no effect without "
                                   f"{'aerosols' if name == 'relative_humidity' else 'a water path'}.")
        if matters and default is not None:
            air[name] = default if values is None else values
    others = [("level_pressure", level_pressure, layers + 1), ("level_temperature", level_temperature, layers + 1),
              ("overlap_parameter", overlap_parameter if layers > 1 else None, layers - 1),
              ("surface_temperature", surface_temperature, None), ("surface_albedo", surface_albedo, None),
              ("surface_emissivity", surface_emissivity, None), ("cos_zenith", cos_zenith, None),
              ("irradiance", irradiance, None)]
    units = _UNITS | dict.fromkeys(gases, "mol mol-1") | dict.fromkeys(aerosols, "kg m-2")
    for name, labelled in {**air, **gases, **{name: values for name, values, _ in others}}.items():
        _check_labels(name, labelled, units.get(name, "1"), getattr(layer_temperature, "dims", ()))
    inputs = {name: _spread(name, values, layers, columns) for name, values in air.items()} | constants
    inputs |= {name: _spread(name, values, rows, columns) for name, values, rows in others if values is not None}

    pressure = inputs.get("level_pressure", inputs["layer_pressure"]).reshape(-1, math.prod(columns))
    plan = _Plan(math.prod(columns), layers, bool(pressure[0, 0] > pressure[-1, 0]), level_pressure is not None,
                 level_temperature is not None, "overlap_parameter" in inputs, tuple(gases), tuple(constants),
                 tuple(aerosols), has_clouds, bool(clear_sky), bool(layer_above_top), tables, longwave, outside_tables,
                 gravity, heat_capacity, device or os.environ.get("FERREL_DEVICE") or "auto", precision, threads or 0)
    with calling():
        results = _solver_for(plan).solve({name.removesuffix("_path"): array for name, array in inputs.items()}, seed)
        return {name: Field(name, "", True, False)._attach(array).to_host().reshape(-1, *columns)
                for name, array in results.items()}
