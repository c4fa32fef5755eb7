"""Checks what callers give. Every refusal is a ValueError that names the argument."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._units import has_unit, in_si, plain

Floats = NDArray[np.float64]


def floats(name: str, value: Any, quantity: str, units: str | None) -> Floats:
    """Finite numbers, of any shape."""
    value = plain(name, value, quantity, units)
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"`{name}`: its rows are not all of one length") from None
    if array.dtype.kind == "O":
        if any(has_unit(item) for item in array.flat):
            raise ValueError(f"`{name}`: give one array with a unit, not an array of amounts")
        with suppress(TypeError, ValueError, OverflowError):
            array = array.astype(np.float64)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"`{name}`: it must hold real numbers, not {array.dtype}")
    array = array.astype(np.float64, copy=False)
    require(name, array, np.isfinite(array), "finite")
    return array


def require(name: str, array: Floats, holds: NDArray[np.bool_], wanted: str) -> None:
    if not holds.all():
        index = np.unravel_index(np.argmin(holds), holds.shape)
        place = str([int(part) for part in index]) if index else ""
        raise ValueError(f"`{name}`{place}: it must be {wanted}, not {array[index]}")


def number(name: str, value: Any, quantity: str = "number", units: str | None = None) -> float:
    array = floats(name, value, quantity, units)
    if array.ndim:
        raise ValueError(f"`{name}`: it must be one number, not an array of shape {array.shape}")
    return float(array)


def whole(name: str, value: Any) -> int:
    amount = number(name, value)
    if amount != int(amount) or not 0 <= amount < 2**63:
        raise ValueError(f"`{name}`: it must be a whole number, zero or more, not {value}")
    return int(amount)


def vector(name: str, value: Any, quantity: str, units: str | None) -> list[float]:
    array = floats(name, value, quantity, units)
    if array.shape != (3,):
        raise ValueError(f"`{name}`: it must be three numbers, not of shape {array.shape}")
    return [float(part) for part in array]


def vectors(name: str, value: Any, quantity: str, units: str | None, count: int | None = None) -> Floats:
    """A row of three for each body."""
    array = floats(name, value, quantity, units)
    array = array.reshape(0, 3) if array.shape == (0,) else array
    if array.ndim != 2 or array.shape[1] != 3 or count not in (None, len(array)):
        raise ValueError(f"`{name}`: it must be of shape ({'N' if count is None else count}, 3), not {array.shape}")
    return np.require(array, requirements=["C", "A"])


def column(name: str, value: Any, quantity: str, units: str | None, count: int) -> Floats:
    """A number, zero or more, for each body. One number serves for all."""
    array = floats(name, value, quantity, units)
    if array.shape not in ((), (count,)):
        raise ValueError(f"`{name}`: it must be one number or of shape ({count},), not {array.shape}")
    require(name, array, array >= 0, "zero or more")
    return np.require(np.broadcast_to(array, (count,)), requirements=["C", "A"])


def body_name(name: str, body: Any) -> str:
    if isinstance(body, str | int | np.integer) and not isinstance(body, bool):
        return str(body)
    raise ValueError(f"`{name}`: it must be a body's id or name, not {body!r}")


def body_names(name: str, bodies: Any) -> list[str]:
    is_many = isinstance(bodies, Iterable) and not isinstance(bodies, str)
    return [body_name(name, body) for body in (bodies if is_many else [bodies])]


def path(name: str, value: Any) -> str:
    if not isinstance(value, str | bytes | os.PathLike):
        raise ValueError(f"`{name}`: it must be a name or a path, not {type(value).__name__}")
    return os.fsdecode(value)


def as_written(name: str, value: Any) -> Any:
    """A value as a flag or a scene would have it. An amount with a unit becomes text."""
    if has_unit(value) and np.ndim(value) == 0:
        for quantity, unit in [("length", "m"), ("mass", "kg"), ("time", "s"), ("speed", "m/s"), ("angle", "")]:
            with suppress(ValueError):
                amount = float(in_si(name, value, quantity))
                return f"{amount!r} {unit}" if unit else amount
        raise ValueError(f"`{name}`: its unit is not one of length, mass, time, speed or angle")
    if isinstance(value, list | tuple) or np.ndim(value):
        return [as_written(name, item) for item in value]
    if isinstance(value, np.generic | np.ndarray):
        return value.item()
    if not isinstance(value, str | int | float):
        raise ValueError(f"`{name}`: it must be a number or text, not {type(value).__name__}")
    return value


def flags(options: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Keywords as the names and values of the command's flags."""
    pairs = []
    for name, value in options.items():
        if name == "set" and isinstance(value, Mapping):
            for key, item in value.items():
                pairs.append((name, f"{key}={json.dumps(as_written(name, item), ensure_ascii=False)}"))
        elif name == "G" and value is not None:
            pairs.append((name, repr(number(name, value, "G", options.get("units")))))
        elif value is not None:
            value = as_written(name, value)
            pairs.append((name, value if isinstance(value, str) else json.dumps(value)))
    return pairs


def units_name(options: Mapping[str, Any]) -> str | None:
    units = options.get("units")
    if not isinstance(units, str | None):
        raise ValueError(f'`units`: it must be a name such as "galactic", not {units!r}')
    return units


def warn(notes: Iterable[str], depth: int = 3) -> None:
    for note in notes:
        warnings.warn(note, RuntimeWarning, stacklevel=depth)
