"""Reading a checkpoint's pickle without running anything that it names.

Each allowed name maps to a stand-in of ours that builds plain data: dicts, lists and arrays.
"""

import io
import pickle
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from aeneas_model.errors import ModelError


class _Built:
    """An object that a pickle makes empty and then gives a state."""

    value: Any = None

    def __init__(self, *_: object) -> None:
        pass


class _Dtype(_Built):
    def __init__(self, name: Any, *_: object) -> None:
        self.value = np.dtype(name)
        if self.value.hasobject:
            raise ModelError("the checkpoint holds an array of Python objects, which is refused")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        if self.value.kind in "US":
            self.value = np.dtype(f"{self.value.kind}{state[5] // state[6]}")
        self.value = self.value.newbyteorder(state[1])


class _Array(_Built):
    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, fortran_order, data = state
        self.value = _from_buffer(data, dtype, shape, "F" if fortran_order else "C")


class _ConfigDict(_Built):
    def __setstate__(self, state: dict[str, Any]) -> None:
        self.value = state["_fields"]


class _FrozenConfigDict(_Built):
    def __setstate__(self, state: dict[str, Any]) -> None:
        self.value = state["_configdict"]


class _FieldReference(_Built):
    def __setstate__(self, state: dict[str, Any]) -> None:
        self.value = state["_value"]


class _Discarded(_Built):
    def __setstate__(self, state: object) -> None:
        pass


def _from_buffer(data: bytes, dtype: _Dtype, shape: Any, order: Any) -> NDArray[Any]:
    return np.frombuffer(data, dtype.value).reshape(shape, order=order)


def _scalar(dtype: _Dtype, data: bytes) -> Any:
    return np.frombuffer(data, dtype.value).item()


def _jax_array(_function: object, _arguments: object, state: Any, _aval: object) -> _Array:
    array = _Array()
    array.__setstate__(state)
    return array


def _unwrapped(content: Any) -> Any:
    return content


_NUMPY: dict[str, Callable[..., Any]] = {
    "multiarray._reconstruct": _Array,
    "multiarray.scalar": _scalar,
    "numeric._frombuffer": _from_buffer,
}
_ML_COLLECTIONS = "ml_collections.config_dict.config_dict"
_STAND_INS: dict[str, Callable[..., Any]] = {
    **{f"numpy.{core}.{name}": made for core in ("core", "_core") for name, made in _NUMPY.items()},
    "numpy.dtype": _Dtype,
    "numpy.ndarray": _Discarded,
    "ml_dtypes.bfloat16": ml_dtypes.bfloat16,
    "jax._src.array._reconstruct_array": _jax_array,
    "flax.core.frozen_dict.FrozenDict": _unwrapped,
    "flax.linen.partitioning.AxisMetadata": _Discarded,
    f"{_ML_COLLECTIONS}.ConfigDict": _ConfigDict,
    f"{_ML_COLLECTIONS}.FrozenConfigDict": _FrozenConfigDict,
    f"{_ML_COLLECTIONS}.FieldReference": _FieldReference,
    "collections.OrderedDict": OrderedDict,
    "_codecs.encode": lambda text, _encoding: text.encode("latin-1"),  # bytes, before protocol 3
    # A FieldReference records its type, but never calls it.
    **{f"builtins.{name}": _Discarded for name in ("bool", "float", "int", "object", "str")},
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        qualified = f"{module}.{name}"
        if qualified not in _STAND_INS:
            raise ModelError(f"the checkpoint names {qualified!r}, which is not allowed in one")
        return _STAND_INS[qualified]


def unpickle(content: bytes) -> Any:
    try:
        return _plain(_Unpickler(io.BytesIO(content)).load())
    except ModelError:
        raise
    except Exception as error:  # a damaged pickle can raise anything
        raise ModelError(f"not a model file, or a damaged one ({error})") from error


def _plain(value: Any) -> Any:
    if isinstance(value, _Built):
        return _plain(value.value)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value
