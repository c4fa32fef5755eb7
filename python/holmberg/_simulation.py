"""A system in motion."""

from __future__ import annotations

import json
import math
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _arguments as check
from . import _core
from ._arguments import Floats
from ._progress import Progress

Array = TypeVar("Array", bound=NDArray[Any])

# Python sees Ctrl-C between two slices of a run, which take about this many seconds.
SLICE = 0.1
NO_STEP_LIMIT = 2**64 - 1
ORBIT_KEYS = {
    "semi_major_axis": "length",
    "pericentre": "length",
    "eccentricity": "number",
    "inclination": "angle",
    "ascending_node": "angle",
    "argument_of_pericentre": "angle",
    "mean_anomaly": "angle",
}


@dataclass(frozen=True)
class Orbit:
    """An osculating orbit about the body whose id is `around`. Angles are in degrees.

    An open orbit has a negative axis and an infinite period.
    """

    around: int
    semi_major_axis: float
    pericentre: float
    eccentricity: float
    inclination: float
    ascending_node: float
    argument_of_pericentre: float
    mean_anomaly: float
    period: float


@dataclass(frozen=True)
class Totals:
    """The conserved quantities. `dissipated` is the energy that collisions, friction and drag have taken."""

    kinetic: float
    potential: float
    dissipated: float
    momentum: Floats


def frozen(array: Array) -> Array:
    """Writing to a copy would change nothing, so it is made an error."""
    array.flags.writeable = False
    return array


class Simulation:
    """A system in motion. It gives the same bits as the `holmberg` command.

    Arrays are read-only copies, in id order and in the simulation's `units`. Any length, mass, speed or time that it
    takes may be a number in those units, text such as "10pc", an Astropy quantity or a pynbody array.

    Args:
        input: A built-in scene's name, or the path of a scene, table or snapshot.
        **options: The command's flags, such as `bodies`, `seed`, `units`, `softening`, `dt`, `integrator`,
            `collisions`, `relativity`, `accuracy` and `backend`. `set` takes a dict of a scene's keys.
    """

    def __init__(self, input: str | os.PathLike[str], **options: Any) -> None:
        self._start(_core.Simulation.load(check.path("input", input), check.flags(options)), options)

    @classmethod
    def from_arrays(
        cls, mass: Any, position: Any, velocity: Any, *, radius: Any = 0, softening: Any = None, **options: Any
    ) -> Simulation:
        """Bodies with ids from 0, at time zero.

        `position` and `velocity` are of shape (N, 3). `mass`, `radius` and `softening` are one number or N.
        Without a softening, up to 20,000 masses have none, and more get lengths from their surroundings.
        """
        units = check.units_name(options)
        position = check.vectors("position", position, "length", units)
        count, lengths = len(position), None
        motion = position, check.vectors("velocity", velocity, "speed", units, count)
        mass = check.column("mass", mass, "mass", units, count)
        radius = check.column("radius", radius, "length", units, count)
        if softening is not None:
            softening = check.floats("softening", softening, "length", units)
            if softening.ndim:
                softening, lengths = None, check.column("softening", softening, "length", units, count)
        flags = check.flags(options | {"softening": softening})
        simulation = cls.__new__(cls)
        simulation._start(_core.Simulation.from_arrays(mass, motion, radius, lengths, flags), options)
        return simulation

    def _start(self, core: _core.Simulation, options: dict[str, Any], steps: int = 0) -> None:
        self._core, self._earlier_steps = core, steps
        self._hardware = {name: options.get(name) for name in ("backend", "adapter")}
        check.warn(core.take_notes(), depth=4)

    def run(self, until: Any = None, *, steps: Any = None, progress: bool | None = None) -> None:
        """Runs to the absolute time `until`, for `steps` more steps, or else to the end of the scene.

        An earlier time runs backwards. Other threads run meanwhile. Ctrl-C leaves the simulation whole, to be run on.
        Progress shows in a terminal or a notebook, unless `progress` says otherwise.

        Raises:
            Stopped: The run cannot go on, as when an adaptive one has lost 1% of its energy.
        """
        start, _, first_step = self._core.clock()
        if until is None and steps is None:
            until = self._core.about()[3]
            if until is None or until < start:
                raise ValueError("`until`: there is no duration left to run for; give `until` or `steps`")
        end = math.inf if until is None else check.number("until", until, "time", self.units)
        last_step = NO_STEP_LIMIT if steps is None else first_step + check.whole("steps", steps)
        bar = Progress(progress)
        try:
            while not self._core.advance(end, last_step, SLICE):
                time, shown, step = self._core.clock()
                by_time = (time - start) / (end - start) if end != start else 0
                share = max(by_time, (step - first_step) / max(last_step - first_step, 1))
                bar.show(share, f"t = {shown}, step {step:,}")
                check.warn(self._core.take_notes())
        except KeyboardInterrupt:
            self._core.settle()
            raise
        finally:
            bar.clear()
        check.warn(self._core.take_notes())

    @property
    def time(self) -> float:
        """The present time."""
        return self._core.clock()[0]

    @property
    def steps(self) -> int:
        """The steps taken so far. On own steps, each moment at which any body gets a force is one."""
        return self._earlier_steps + self._core.clock()[2]

    @property
    def units(self) -> str:
        """One of "nbody", "si", "solar", "galactic" and "cluster"."""
        return self._core.about()[1]

    @property
    def G(self) -> float:
        """The gravitational constant."""
        return self._core.about()[2]

    @property
    def id(self) -> NDArray[np.uint64]:
        """In rising order. A body keeps its id for life, and no id is used twice."""
        return frozen(self._core.id())

    @property
    def name(self) -> NDArray[np.str_]:
        """Empty for a body that has none."""
        slots, names = self._core.names()
        column = np.zeros(len(self), np.array(names, str).dtype)
        column[slots] = names
        return frozen(column)

    @property
    def group(self) -> NDArray[np.str_]:
        """The name of each body's population, such as "disc"."""
        names, indices = self._core.groups()
        return frozen(np.array(names, str).take(indices))

    @property
    def mass(self) -> Floats:
        """Zero for a tracer."""
        return frozen(self._core.numbers("mass"))

    @property
    def radius(self) -> Floats:
        """Zero for a point."""
        return frozen(self._core.numbers("radius"))

    @property
    def softening(self) -> Floats:
        """Each body's Plummer length."""
        return frozen(self._core.numbers("softening"))

    @property
    def position(self) -> Floats:
        """Of shape (N, 3)."""
        return frozen(self._core.vectors("position"))

    @property
    def velocity(self) -> Floats:
        """Of shape (N, 3)."""
        return frozen(self._core.vectors("velocity"))

    @property
    def totals(self) -> Totals:
        """The energies and the momentum. They cost one evaluation of the forces."""
        kinetic, potential, dissipated, momentum = self._core.totals()
        return Totals(kinetic, potential, dissipated, frozen(np.array(momentum)))

    @property
    def energy(self) -> float:
        """Kinetic and potential together."""
        totals = self.totals
        return totals.kinetic + totals.potential

    def forces(self) -> tuple[Floats, Floats]:
        """Each body's acceleration and potential, with any external potentials."""
        return self._core.field()

    def orbit(self, body: int | str, around: int | str | None = None) -> Orbit:
        """The orbit of the body with this id or name about another.

        By default that is the heavier body with the smallest Hill sphere that holds it.
        """
        names = [check.body_name("body", body)] + ([] if around is None else [check.body_name("around", around)])
        primary, elements = self._core.orbit(names)
        return Orbit(primary, **elements)

    def add(self, mass: Any = 0, position: Any = None, velocity: Any = None, *, around: Any = None, **keys: Any) -> int:
        """Adds a body, and gives its id.

        It is placed by its vectors, or by `semi_major_axis` or `pericentre` and any other elements of an `Orbit`.
        `around` is a body or several, and by default the heaviest. Other keywords are the keys of a scene's
        `[[body]]`, such as `name`, `radius`, `softening` and `colour`.
        """
        units = self.units
        body: dict[str, Any] = {"mass": check.number("mass", mass, "mass", units)}
        orbit: dict[str, Any] = {} if around is None else {"around": check.body_names("around", around)}
        for name, value, quantity in [("position", position, "length"), ("velocity", velocity, "speed")]:
            if value is not None:
                body[name] = check.vector(name, value, quantity, units)
        for name, value in keys.items():
            if name in ORBIT_KEYS:
                orbit[name] = check.number(name, value, ORBIT_KEYS[name], units)
            elif name in ("radius", "softening"):
                body[name] = check.number(name, value, "length", units)
            elif name in ("drag", "restitution"):
                body[name] = check.number(name, value)
            else:
                body[name] = check.as_written(name, value)
        return self._core.add(json.dumps(body | ({"orbit": orbit} if orbit else {})))

    def extend(
        self, mass: Any, position: Any, velocity: Any, *, radius: Any = 0, softening: Any = 0
    ) -> NDArray[np.uint64]:
        """Adds many bodies, given as to `from_arrays`, and gives their ids."""
        units = self.units
        position = check.vectors("position", position, "length", units)
        count = len(position)
        first = self._core.extend(
            check.column("mass", mass, "mass", units, count),
            (position, check.vectors("velocity", velocity, "speed", units, count)),
            check.column("radius", radius, "length", units, count),
            check.column("softening", softening, "length", units, count),
        )
        return np.arange(first, first + count, dtype=np.uint64)

    def remove(self, body: Any) -> None:
        """Removes the body with this id or name, or several. If one is unknown, none is removed."""
        self._core.remove(check.body_names("body", body))

    def shift(self, body: Any, position: Any = (0, 0, 0), velocity: Any = (0, 0, 0)) -> None:
        """Adds to the position and the velocity of a body, or of several."""
        self._core.shift(
            check.body_names("body", body),
            check.vector("position", position, "length", self.units),
            check.vector("velocity", velocity, "speed", self.units),
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a .hdf5, .csv, .tipsy or .gadget file. Only the first keeps everything, and resumes exactly."""
        self._core.save(check.path("path", path))

    def render(
        self,
        size: tuple[int, int] = (1280, 720),
        *,
        follow: int | str | None = None,
        distance: Any = None,
        azimuth: Any = None,
        elevation: Any = None,
        exposure: float = 0,
        colour: str = "group",
        dark_matter: bool = False,
        bare: bool = False,
    ) -> NDArray[np.uint8]:
        """A picture, as rows by columns by red, green and blue. It needs an adapter, and has no trails.

        `size` is the width and the height. The other arguments are the flags of `holmberg render`.
        """
        if not isinstance(size, tuple | list | np.ndarray) or len(size) != 2:
            raise ValueError(f"`size`: it must be a width and a height, not {size!r}")
        width, height = (min(check.whole("size", side), 2**31) for side in size)
        framing = {"colour": str(colour), "dark_matter": bool(dark_matter), "bare": bool(bare)}
        framing["follow"] = None if follow is None else check.body_name("follow", follow)
        numbers = [("distance", distance, "length"), ("azimuth", azimuth, "angle"), ("elevation", elevation, "angle")]
        for name, value, quantity in [*numbers, ("exposure", exposure, "number")]:
            if value is not None:
                framing[name] = check.number(name, value, quantity, self.units)
        return self._core.rgb((width, height), json.dumps(framing)).reshape(height, width, 3)

    def __len__(self) -> int:
        return self._core.count()

    def __repr__(self) -> str:
        title = self._core.about()[0]
        return f"<Simulation{f' {title!r}' if title else ''} of {len(self):,} bodies at t = {self._core.clock()[1]}>"

    def _repr_png_(self) -> bytes | None:
        try:
            return self._core.png((800, 450), "{}")
        except RuntimeError:
            # With no adapter, a notebook shows the text instead.
            return None

    def __getstate__(self) -> tuple[bytes, dict[str, Any], int]:
        with tempfile.TemporaryDirectory() as folder:
            self.save(path := Path(folder, "simulation.hdf5"))
            return path.read_bytes(), self._hardware, self.steps

    def __setstate__(self, state: tuple[bytes, dict[str, Any], int]) -> None:
        snapshot, hardware, steps = state
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "simulation.hdf5")).write_bytes(snapshot)
            self._start(_core.Simulation.load(str(path), check.flags(hardware)), hardware, steps)
