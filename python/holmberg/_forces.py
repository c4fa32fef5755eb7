"""Gravity on arrays, with no simulation."""

from typing import Any

from . import _arguments as check
from . import _core
from ._arguments import Floats


def forces(
    position: Any,
    mass: Any,
    softening: Any = 0,
    accuracy: float = 1e-3,
    G: Any = None,
    targets: Any = None,
    *,
    units: str | None = None,
    gravity: str = "auto",
    backend: str = "auto",
    adapter: str | None = None,
) -> tuple[Floats, Floats]:
    """The acceleration and the potential that each body gets from the others.

    Args:
        position: Of shape (N, 3), in any dtype, order or stride.
        mass: One number, or N of them.
        softening: One Plummer length, or N. A pair uses the root mean square of its two.
        accuracy: The bound on the tree's median relative error, from 1e-5 to 1e-2.
        G: By default that of `units`, or 1.
        targets: Points of shape (M, 3) at which to evaluate instead. Beside N softening lengths, theirs is zero.
        units: "si", "solar", "galactic" or "cluster". Arguments that carry a unit are converted to these.
        gravity: "direct" or "tree"; by default whichever is faster.
        backend: "cpu" or "gpu"; by default small jobs take the CPU, in f64.
        adapter: Part of the name of the GPU to use.

    Returns:
        Accelerations of shape (N, 3) and potentials per unit mass of shape (N,), or M of each for `targets`.
    """
    options = dict(accuracy=accuracy, G=G, units=units, gravity=gravity, backend=backend, adapter=adapter)
    units = check.units_name(options)
    position = check.vectors("position", position, "length", units)
    mass = check.column("mass", mass, "mass", units, len(position))
    softening = check.floats("softening", softening, "length", units)
    lengths = check.column("softening", softening, "length", units, len(position)) if softening.ndim else None
    points = None if targets is None else check.vectors("targets", targets, "length", units)
    flags = check.flags(options | {"softening": None if softening.ndim else softening})
    field, notes = _core.forces(mass, position, lengths, points, flags)
    check.warn(notes)
    return field
