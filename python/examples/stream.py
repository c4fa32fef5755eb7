"""The stream of Palomar 5 beside the orbit that gala gives: python stream.py BODIES PICTURE"""

import sys

import astropy.units as u
import gala.dynamics
import gala.integrate
import gala.potential
import matplotlib.pyplot as plt
import numpy as np

import holmberg

simulation = holmberg.Simulation("palomar-5", bodies=int(sys.argv[1]), dt="0.5Myr")
stars = simulation.group == "cluster"
start = gala.dynamics.PhaseSpacePosition(
    simulation.position[stars].mean(axis=0) * u.kpc, simulation.velocity[stars].mean(axis=0) * u.km / u.s
)
simulation.run(until=3 * u.Gyr)

galaxy = gala.potential.MilkyWayPotential(version="v1")
orbit = galaxy.integrate_orbit(start, dt=1 * u.Myr, n_steps=3100, Integrator=gala.integrate.DOPRI853Integrator)
path, stream = orbit.xyz.to_value(u.kpc).T[2900:], simulation.position[stars]
print(f"The middle of the stream is {np.linalg.norm(np.median(stream, axis=0) - path[100]):.2f} kpc from gala's")

plt.figure(figsize=(5, 3), layout="constrained")
plt.plot(path[:, 1], path[:, 2], color="C1", linewidth=1, label="gala, 100 Myr either way")
plt.scatter(stream[:, 1], stream[:, 2], s=1, label="Holmberg")
plt.gca().set(xlabel="y (kpc)", ylabel="z (kpc)", aspect="equal")
plt.legend()
plt.savefig(sys.argv[2])
