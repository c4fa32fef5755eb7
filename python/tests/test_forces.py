import os
import subprocess
import sys

import astropy.constants
import astropy.units as u
import numpy as np
import pynbody
import pytest

import holmberg


def exact(position, mass, softening, targets=None):
    offset = position[None] - (position if targets is None else targets)[:, None]
    square = (offset**2).sum(axis=2)
    inverse = (square > 0) / np.sqrt(square + softening**2 + (square == 0))
    return ((mass * inverse**3)[..., None] * offset).sum(axis=1), -(mass * inverse).sum(axis=1)


@pytest.fixture
def cloud():
    random = np.random.default_rng(1)
    return random.normal(size=(1500, 3)), random.uniform(size=1500)


@pytest.mark.parametrize("how, error", [({}, 1e-12), ({"backend": "gpu"}, 1e-5), ({"gravity": "tree"}, 1e-3)])
@pytest.mark.parametrize("elsewhere", [False, True])
def test_forces_match_a_plain_sum(cloud, how, error, elsewhere):
    targets = cloud[0][:300] * 1.5 if elsewhere else None
    found, wanted = holmberg.forces(*cloud, 0.05, targets=targets, **how), exact(*cloud, 0.05, targets)
    assert np.median(np.linalg.norm(found[0] - wanted[0], axis=1) / np.linalg.norm(wanted[0], axis=1)) < error
    assert np.median(np.abs(found[1] / wanted[1] - 1)) < error


def test_each_body_may_have_its_own_softening():
    assert holmberg.forces([[0, 0, 0], [1, 0, 0]], 1, [0, 4])[1] == pytest.approx([-1 / 3] * 2)


def test_any_layout_gives_the_same_bits():
    position = np.random.default_rng(2).integers(0, 100, (40, 3))
    unaligned = np.zeros(40, [("flag", "u1"), ("at", "f8", 3)])
    unaligned["at"] = position
    wanted = holmberg.forces(position, 1)[0]
    others = [position.astype(kind) for kind in ("f2", ">f4", "u1", object)]
    for same in [*others, position.tolist(), np.asfortranarray(position), position[::-1].copy()[::-1], unaligned["at"]]:
        assert np.array_equal(holmberg.forces(same, np.ones(40, "i1"))[0], wanted)


def test_nothing_pulls_on_nothing():
    assert holmberg.forces([], [])[0].shape == (0, 3)
    assert holmberg.forces([], [], targets=[[1, 2, 3]])[1] == [0]


def test_units_are_converted():
    wanted = holmberg.forces([[0, 0, 0], [2, 0, 0]], [3, 5], 0.1, units="galactic")[0]
    in_parsecs = np.array([[0, 0, 0], [2000, 0, 0]])
    for position, mass in [
        (in_parsecs * u.pc, [3e10, 5e10] * u.Msun),
        (in_parsecs * u.pc, np.log10([3e10, 5e10]) * u.dex(u.Msun)),
        ([row * u.pc for row in in_parsecs], [3e10 * u.Msun, "5e10 Suns"]),
        (pynbody.array.SimArray(in_parsecs, "pc"), pynbody.array.SimArray(np.array([3, 5], "f4"), "1e10 Msol")),
    ]:
        found = holmberg.forces(position, mass, 100 * u.pc, G=astropy.constants.G, units="galactic")[0]
        assert found == pytest.approx(wanted, rel=1e-3)


class Foreign(np.ndarray):
    units = "furlong"


@pytest.mark.parametrize(
    "change",
    [
        {"position": np.eye(3) * u.kpc},
        {"position": np.eye(3) * u.s, "units": "si"},
        {"position": np.eye(3).view(Foreign), "units": "si"},
        {"position": np.eye(3) * 1j},
        {"position": [[0, 0, 0], [1, 1], [2, 2, 2]]},
        {"position": np.eye(3)[:, :2]},
        {"position": None},
        {"mass": [1, np.inf, 1]},
        {"mass": np.ma.array([1, 1, 1], mask=[0, 1, 0])},
        {"mass": [1, 1]},
        {"mass": "heavy"},
        {"softening": -1},
        {"softening": [1, 2]},
        {"accuracy": 0.5},
        {"G": -1},
        {"targets": [1, 2, 3]},
        {"units": "imperial"},
        {"units": 3},
        {"backend": "cuda"},
    ],
    ids=str,
)
def test_a_refusal_names_its_argument(change):
    with pytest.raises(ValueError, match=f"`{next(iter(change))}`"):
        holmberg.forces(**{"position": np.eye(3), "mass": 1} | change)


def test_with_no_adapter_it_warns_once():
    script = "import holmberg, numpy\nfor _ in 'ab': print(holmberg.forces(numpy.eye(5000, 3), 1)[1][0] < 0)"
    hidden = os.environ | {"WGPU_BACKEND": "noop"}
    done = subprocess.run([sys.executable, "-Walways", "-c", script], env=hidden, capture_output=True, text=True)
    assert done.stdout.split() == ["True", "True"] and done.stderr.count("There is no GPU adapter") == 1
