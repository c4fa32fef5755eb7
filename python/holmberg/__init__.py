"""A gravitational N-body simulator for any GPU.

>>> simulation = Simulation("solar-system")
>>> simulation.run(until="1yr")
>>> round(simulation.orbit("Mars").eccentricity, 2)
0.09
"""

from ._core import VERSION, Stopped
from ._forces import forces
from ._simulation import Orbit, Simulation, Totals

__all__ = ["Orbit", "Simulation", "Stopped", "Totals", "forces"]
__version__ = VERSION
