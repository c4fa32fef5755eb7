"""Draws the plots of docs/validation.md, and prints their figures: python tools/validation.py NAME..."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import rebound
from matplotlib.axes import Axes

import holmberg

KILOMETRES = 1.495978707e8
OBLIQUITY = np.radians(84381.448 / 3600)
# JPL's DE440 at JD 2469807.5: barycentric, in the ICRF, in au.
DE440_IN_2050 = {
    "Sun": [0.0008009809302, -0.0030938599998, -0.0013260185565],
    "Mercury": [-0.1787130615543, 0.2273645556880, 0.1403872658452],
    "Venus": [0.1425832044853, -0.6504408824473, -0.3016321897907],
    "Earth": [-0.1708111871652, 0.8853099808450, 0.3837243281336],
    "Mars": [-1.5424307068492, -0.4759485192443, -0.1766851401403],
    "Jupiter": [-2.3902453640018, 4.2625996615124, 1.8850989600199],
    "Saturn": [4.7670264024015, -8.0377580039142, -3.5260626332094],
}


def jpl(axes: Axes) -> None:
    cos, sin = np.cos(OBLIQUITY), np.sin(OBLIQUITY)
    theirs = np.array(list(DE440_IN_2050.values())) @ np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]])
    for relativity, label in [(False, "Newton"), (True, "With relativity")]:
        simulation = holmberg.Simulation("solar-system", relativity=relativity)
        simulation.run(until="50yr")
        ours = simulation.position[np.isin(simulation.name, list(DE440_IN_2050))]
        miss = KILOMETRES * np.linalg.norm((ours - ours[0]) - (theirs - theirs[0]), axis=1)[1:]
        print(label, miss.round(1))
        axes.semilogy(list(DE440_IN_2050)[1:], miss, "o", label=label)
    axes.set(ylabel="km from DE440")


def mercury(axes: Axes) -> None:
    simulation = holmberg.Simulation.from_arrays(1, [[0, 0, 0]], [[0, 0, 0]], units="solar", relativity=True)
    planet = simulation.add(1.66e-7, semi_major_axis=0.387098, eccentricity=0.20563, argument_of_pericentre=90)
    years, turned = np.arange(0, 101, 5), []
    for year in years:
        simulation.run(until=f"{year}yr")
        turned.append(3600 * (simulation.orbit(planet).argument_of_pericentre - 90))
    print("seconds of arc in a century:", 100 * np.polyfit(years, turned, 1)[0])
    axes.plot(years, 0.4298 * years, label="Einstein")
    axes.plot(years, turned, "o", label="Holmberg")
    axes.set(xlabel="years", ylabel="seconds of arc")


def kozai(axes: Axes) -> None:
    tilts, found = np.arange(42, 83, 8), []
    for tilt in tilts:
        simulation = holmberg.Simulation.from_arrays(1, [[0, 0, 0]], [[0, 0, 0]])
        planet = simulation.add(semi_major_axis=1, eccentricity=0.01, inclination=tilt, argument_of_pericentre=90)
        simulation.add(1, semi_major_axis=30)
        shapes = []
        for time in range(0, 500_000, 250):
            simulation.run(until=time)
            shapes.append(simulation.orbit(planet, around=0).eccentricity)
        found.append(max(shapes))
    fine = np.linspace(39.24, 90)
    theory = np.sqrt(1 - 5 / 3 * np.cos(np.radians(fine)) ** 2)
    print("beyond theory:", (found - np.interp(tilts, fine, theory)).round(3))
    axes.plot(fine, theory, label="Kozai (1962)")
    axes.plot(tilts, found, "o", label="Holmberg")
    axes.set(xlabel="starting tilt, degrees", ylabel="greatest eccentricity")


def giants(axes: Axes) -> None:
    whole = holmberg.Simulation("solar-system")
    kept = np.isin(whole.name, ["Sun", "Jupiter", "Saturn", "Uranus", "Neptune"])
    start = whole.mass[kept], whole.position[kept], whole.velocity[kept]
    ours = holmberg.Simulation.from_arrays(*start, units="solar", integrator="wisdom-holman", dt=130)
    theirs = rebound.Simulation()
    theirs.G, theirs.integrator, theirs.dt = ours.G, "whfast", 130
    for mass, (x, y, z), (vx, vy, vz) in zip(*start, strict=True):
        theirs.add(m=mass, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    times, energies = 130 * 14_048 * np.arange(201), []
    for time in times:
        ours.run(until=time)
        theirs.integrate(time, exact_finish_time=0)
        energies.append([theirs.energy(), ours.energy])
    errors = np.abs(np.divide(energies, energies[0]) - 1)
    print("greatest errors of REBOUND and Holmberg:", errors.max(axis=0))
    axes.plot(times / 365_250, errors * 1e6, linewidth=0.8, label=["REBOUND WHFast", "Holmberg"])
    axes.set(xlabel="thousands of years", ylabel="energy error × 10⁶")


for name in sys.argv[1:]:
    figure, axes = plt.subplots(figsize=(5, 2.6), layout="constrained")
    {"jpl": jpl, "mercury": mercury, "kozai": kozai, "giants": giants}[name](axes)
    axes.legend()
    figure.savefig(Path(__file__).parents[1] / "docs" / "pictures" / f"validation-{name}.png")
