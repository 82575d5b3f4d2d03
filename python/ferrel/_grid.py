from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Grid:
    """This rank's columns, which may be none. The arrays are read-only. In a box, longitude and latitude are NaN."""

    columns: int
    global_columns: int
    levels: int
    longitude: NDArray[np.float64]
    """[rad]"""
    latitude: NDArray[np.float64]
    """[rad]"""
    area: NDArray[np.float64]
    """[m2]"""
    global_index: NDArray[np.int64]
    """From 0, and the same however the grid is split."""


def grid_of(global_columns: int, levels: int, longitude: bytes, latitude: bytes, area: bytes, index: bytes) -> Grid:
    global_index = np.frombuffer(index, np.int64)
    return Grid(len(global_index), global_columns, levels, np.frombuffer(longitude), np.frombuffer(latitude),
                np.frombuffer(area), global_index)
