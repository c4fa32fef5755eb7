"""The bound mass of a halo in a snapshot: python bound_mass.py SNAPSHOT"""

import sys

import numpy as np
import pynbody

import holmberg

halo = pynbody.load(sys.argv[1]).dm
mass = np.asarray(halo["mass"].in_units("1e10 Msol"))
velocity = np.asarray(halo["vel"].in_units("km s**-1"))

# Taking away the unbound bodies makes the potential shallower, so repeat until few more leave.
bound = np.ones(len(halo), bool)
for _ in range(20):
    _, potential = holmberg.forces(halo["pos"], mass * bound, softening=halo["eps"], units="galactic")
    motion = velocity - np.average(velocity, axis=0, weights=mass * bound)
    before, bound = bound, bound & (0.5 * (motion**2).sum(axis=1) + potential < 0)
    if bound.sum() > 0.999 * before.sum():
        break
print(f"{1e10 * mass[bound].sum():.3e} of {1e10 * mass.sum():.3e} Suns are bound")
