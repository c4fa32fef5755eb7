"""Takes the units off Astropy quantities and pynbody arrays, by converting them."""

from typing import Any

import numpy as np

from . import _core

# Powers of length, mass and time, and the SI unit as Astropy and pynbody both read it.
DIMENSIONS = {
    "length": ((1, 0, 0), "m"),
    "mass": ((0, 1, 0), "kg"),
    "time": ((0, 0, 1), "s"),
    "speed": ((1, 0, -1), "m s**-1"),
    "G": ((3, -1, -2), "m**3 kg**-1 s**-2"),
    "angle": (None, "deg"),
    "number": (None, ""),
}


def has_unit(value: Any) -> bool:
    unit = getattr(value, "unit", None)
    unit = getattr(value, "units", None) if unit is None else unit
    return unit is not None and type(unit).__name__ != "NoUnit"


def in_si(name: str, value: Any, quantity: str) -> Any:
    """Angles come in degrees."""
    unit = DIMENSIONS[quantity][1]
    is_pynbody = hasattr(value, "conversion_context")
    if not is_pynbody and not hasattr(getattr(value, "unit", None), "physical_type"):
        raise ValueError(f"`{name}`: only the units of Astropy and pynbody are known; give plain numbers")
    try:
        # A galaxy's kilograms overflow f32.
        numbers = np.asarray(value).astype(np.float64, casting="same_kind")
        if is_pynbody:
            return numbers * float(value.units.ratio(unit or "1", **value.conversion_context()))
        # A logarithmic unit, such as dex(solMass), is no factor.
        return np.asarray(value.unit.to(unit, numbers))
    except Exception as error:
        raise ValueError(f"`{name}`: its unit is not one of {quantity}") from error


def plain(name: str, value: Any, quantity: str, units: str | None) -> Any:
    """The same numbers in `units`, with none attached. Text such as "10pc" is read too."""
    if np.ma.is_masked(value) or np.any(getattr(value, "mask", False) if has_unit(value) else False):
        raise ValueError(f"`{name}`: it has masked values")
    if isinstance(value, str) and quantity in ("length", "mass", "time", "speed"):
        try:
            return _core.amount(value, quantity, units)
        except ValueError as error:
            raise ValueError(f"`{name}`: {error}") from None
    if isinstance(value, list | tuple):
        return [item if type(item) in (float, int) else plain(name, item, quantity, units) for item in value]
    if not has_unit(value):
        return value
    powers, converted = DIMENSIONS[quantity][0], in_si(name, value, quantity)
    if powers is None:
        return converted
    scale = _core.scale(units)
    if scale is None:
        raise ValueError(f'`{name}`: it has a unit, and N-body units have none; name some, as in units="galactic"')
    return converted / np.prod(np.power(scale, powers))
