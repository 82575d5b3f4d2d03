"""Views of Ferrel's memory, for NumPy and through DLPack."""

import copy as copying
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._calls import LOCK

_ON_CPU = (1, 0)  # as DLPack names it


class Field(NDArrayOperatorsMixin):  # type: ignore[misc]
    """A field's values on this rank, as (level, column) with the top first, or as (column,).

    It is a view, and shows each step's values without a copy. Index it and compute with it as with a NumPy array, or
    give it to any `from_dlpack`. Each view keeps the memory alive.
    """

    name: str
    unit: str

    def __init__(self, name: str, unit: str, has_rows: bool, is_writable: bool) -> None:
        """Only Ferrel makes fields."""
        self.name, self.unit = name, unit
        self._has_rows, self._is_writable = has_rows, is_writable
        self._array: _core.Array | None = None
        self._values: NDArray[Any] | None = None
        self._padded: Field | None = None

    def _attach(self, array: _core.Array, is_padded: bool = False) -> "Field":
        layout = self._layout = array.layout()
        self._array, self._values, self._padded = array, None, None
        width = layout["stride" if is_padded else "columns"]
        self._shape = (layout["rows"], width) if self._has_rows else (width,)
        if layout["place"] == _ON_CPU:
            size = np.dtype(layout["type"]).itemsize
            interface = {"version": 3, "shape": self._shape, "typestr": layout["type"],
                         "data": (layout["address"], not self._is_writable),
                         "strides": (layout["stride"] * size, size)[-len(self._shape):]}
            self._values = np.asarray(SimpleNamespace(__array_interface__=interface, owner=array))
        return self

    def _memory(self) -> _core.Array:
        if self._array is None:
            raise _core.InputError(f"{self.name} has no memory in `declare`. Set first values in `cold_start`.")
        return self._array

    @property
    def shape(self) -> tuple[int, ...]:
        self._memory()
        return self._shape

    @property
    def dtype(self) -> "np.dtype[Any]":
        self._memory()
        return np.dtype(self._layout["type"])

    @property
    def values(self) -> NDArray[Any]:
        """The NumPy view. A GPU's memory has none."""
        if self._values is None:
            self._memory()
            raise BufferError(f"{self.name} is on {self._layout['device']}, which NumPy cannot read. Copy it with "
                              ".to_host(), or give a GPU's field to from_dlpack of PyTorch, JAX or CuPy.")
        return self._values

    @property
    def padded(self) -> "Field":
        """With each row's padding, to a multiple of 16 columns. That makes it contiguous, as JAX needs."""
        if self._padded is None:
            self._padded = copying.copy(self)._attach(self._memory(), is_padded=True)
        return self._padded

    def to_host(self) -> NDArray[Any]:
        """A contiguous, writable copy, from any device."""
        if self._values is not None:
            return self._values.copy()
        with LOCK:
            rows = np.frombuffer(self._memory().download(), self.dtype)
        return rows.reshape(*self._shape[:-1], self._layout["stride"])[..., :self._shape[-1]].copy()

    def min(self, axis: int | None = None, **options: Any) -> Any:
        return self.values.min(axis, **options)

    def max(self, axis: int | None = None, **options: Any) -> Any:
        return self.values.max(axis, **options)

    def sum(self, axis: int | None = None, **options: Any) -> Any:
        return self.values.sum(axis, **options)

    def mean(self, axis: int | None = None, **options: Any) -> Any:
        """As NumPy's: of this rank's columns, and not weighted by their areas."""
        return self.values.mean(axis, **options)

    def _to_write(self) -> NDArray[Any]:
        if not self._is_writable:
            raise ValueError(f"{self.name} is read-only. Only a component that declares a field with `updates` or "
                             "`tendency_of` can change it; .to_host() gives a copy.")
        return self.values

    def __repr__(self) -> str:
        memory = "" if self._array is None else f": {self.dtype} {self.shape} on {self._layout['device']}"
        return f"<ferrel.Field {self.name} [{self.unit}]{memory}>"

    def __len__(self) -> int:
        return self.shape[0]

    def __bool__(self) -> bool:
        return bool(self.values)

    def __float__(self) -> float:
        return float(self.values.item())

    def __getitem__(self, key: Any) -> Any:
        return self.values[key]

    def __setitem__(self, key: Any, values: Any) -> None:
        self._to_write()[key] = values

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        converted: NDArray[Any] = self.values.astype(self.dtype if dtype is None else dtype, copy=bool(copy))
        if copy is False and converted is not self.values:
            raise ValueError(f"{self.name} is {self.dtype}, and only a copy can have another type.")
        return converted

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        targets = options.get("out", ())
        if targets:
            options["out"] = tuple([one._to_write() if isinstance(one, Field) else one for one in targets])
        result = getattr(ufunc, method)(*[one.values if isinstance(one, Field) else one for one in inputs], **options)
        return targets[0] if len(targets) == 1 else result  # so that `field += x` leaves a field

    def __dlpack_device__(self) -> tuple[int, int]:
        self._memory()
        place: tuple[int, int] = self._layout["place"]
        return place

    def __dlpack__(self, *, stream: int | None = None, max_version: tuple[int, int] | None = None,
                   dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> Any:
        """Safe on any `stream`: Ferrel's is idle whenever Python runs, and waits for all others before it goes on."""
        own = self.__dlpack_device__()
        wanted = own if dl_device is None else tuple(dl_device)
        if stream == 0 or (wanted == _ON_CPU and stream not in (None, -1)):
            raise ValueError(f"DLPack allows no stream {stream} for {self.name} on {self._layout['device']}.")
        if wanted == _ON_CPU and (copy or (copy is None and own != _ON_CPU)):
            return self.to_host().__dlpack__()
        if wanted != own or copy or self._layout["device"] == "checked":
            raise BufferError(f"{self.name} is on {self._layout['device']}, and can be shared only on cpu or cuda, and "
                              "copied only to the host.")
        is_versioned = max_version is not None and max_version[0] >= 1
        export = self._memory().versioned_capsule if is_versioned else self._memory().capsule
        return export(self._shape, not self._is_writable)
