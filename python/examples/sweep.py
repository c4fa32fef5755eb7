"""How eccentric a Kozai cycle makes a planet, for each starting tilt, on all cores: python sweep.py"""

import multiprocessing

import numpy as np

import holmberg

TILTS = [45, 55, 65, 75]


def greatest_eccentricity(tilt: float) -> float:
    simulation = holmberg.Simulation("kozai", set={"body.Planet.orbit.inclination": tilt})
    found = []
    for year in range(0, 700, 2):
        simulation.run(until=f"{year}yr")
        found.append(simulation.orbit("Planet", around="Star").eccentricity)
    return max(found)


if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool() as pool:
        for tilt, found in zip(TILTS, pool.map(greatest_eccentricity, TILTS), strict=True):
            print(
                f"{tilt} degrees: {found:.3f}, and in theory {np.sqrt(1 - 5 / 3 * np.cos(np.radians(tilt)) ** 2):.3f}"
            )
