import copy
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import astropy.units as u
import numpy as np
import pytest

import holmberg

COMMAND = Path(sys.executable).with_name("holmberg")


@pytest.mark.parametrize("scene, until", [("solar-system", "-2yr"), ("plummer", "0.2")])
def test_it_gives_the_command_s_bits(tmp_path, scene, until):
    simulation = holmberg.Simulation(scene, bodies=6e3, seed=np.int64(3))
    simulation.run(until)
    simulation.save(tmp_path / "ours.csv")
    flags = ["--bodies=6000", "--seed=3", f"--until={until}", "--out=theirs.csv"]
    subprocess.run([COMMAND, "run", scene, *flags], cwd=tmp_path, check=True)
    assert (tmp_path / "ours.csv").read_text() == (tmp_path / "theirs.csv").read_text()


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_a_pickle_goes_on_exactly(backend):
    simulation = holmberg.Simulation("plummer", bodies=600, backend=backend)
    simulation.run(steps=5)
    twins = [pickle.loads(pickle.dumps(simulation)), copy.deepcopy(simulation)]
    for each in [simulation, *twins]:
        each.run(until=0.3)
    assert all(np.array_equal(twin.position, simulation.position) and twin.steps == simulation.steps for twin in twins)


def test_bodies_come_and_go_by_id_or_name():
    simulation = holmberg.Simulation("solar-system")
    moon = simulation.add(around="Mars", semi_major_axis=9376 * u.km, inclination=0.5 * u.rad, name="Phobos")
    orbit = simulation.orbit("Phobos")
    assert simulation.name[orbit.around] == "Mars" and orbit.inclination == pytest.approx(28.648, abs=1e-3)
    assert orbit.period * 24 == pytest.approx(7.66, abs=0.01)
    dust = simulation.extend(0, np.eye(3) * u.pc, np.zeros((3, 3)))
    simulation.shift(dust[0], velocity=[1, 0, 0] * u.au / u.d)
    assert simulation.velocity[-3] == pytest.approx([1, 0, 0])
    with pytest.raises(ValueError, match="Deimos"):
        simulation.remove([moon, "Deimos"])
    simulation.remove([moon, *dust[1:]])
    assert list(simulation.id[-2:]) == [10, dust[0]] and len(simulation) == 12


def test_arrays_cannot_be_changed():
    position = np.eye(3)
    simulation = holmberg.Simulation.from_arrays(1, position, np.zeros((3, 3)), softening=[0.1, 0.2, 0.3])
    before = simulation.position
    position[:] = 7
    simulation.run(until=0.1)
    assert np.array_equal(before, np.eye(3)) and list(simulation.softening) == [0.1, 0.2, 0.3]
    with pytest.raises(ValueError, match="read-only"):
        simulation.position[0] = 0


@pytest.mark.parametrize(
    "name, call",
    [
        ("bodeis", lambda _: holmberg.Simulation("plummer", bodeis=5)),
        ("bodies", lambda _: holmberg.Simulation("plummer", bodies=-5)),
        ("bodies", lambda _: holmberg.Simulation("plummer", bodies=1e13)),
        ("integrator", lambda _: holmberg.Simulation("plummer", integrator="rk4")),
        ("dt", lambda _: holmberg.Simulation("plummer", bodies=9, dt=1 * u.yr)),
        ("set", lambda _: holmberg.Simulation("plummer", set={"plummer.0.mas": 4})),
        ("input", lambda _: holmberg.Simulation(None)),
        ("until", lambda simulation: simulation.run(until="soon")),
        ("until", lambda simulation: simulation.run(until=np.nan)),
        ("steps", lambda simulation: simulation.run(steps=-1)),
        ("mass", lambda simulation: simulation.add(mass=-1)),
        ("eccentricity", lambda simulation: simulation.add(semi_major_axis=1, eccentricity=-1)),
        ("colour", lambda simulation: simulation.add(colour="red")),
        ("body", lambda simulation: simulation.orbit(99)),
        ("body", lambda simulation: simulation.remove(1.5)),
        ("size", lambda simulation: simulation.render(size=(0, 10**12))),
        ("colour", lambda simulation: simulation.render(colour="age")),
        ("follow", lambda simulation: simulation.render(follow="Vulcan")),
    ],
)
def test_a_refusal_names_its_argument(name, call):
    with pytest.raises(ValueError, match=f"`{name}`"):
        call(holmberg.Simulation("figure-eight"))


def test_files_that_fail_raise_os_error(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        holmberg.Simulation(tmp_path / "absent.csv")
    with pytest.raises(OSError, match="absent"):
        holmberg.Simulation("figure-eight").save(tmp_path / "absent" / "end.csv")


def test_lost_energy_is_never_silent():
    pair = dict(mass=1, position=[[-1, 0, 0], [1, 0.001, 0]], velocity=np.zeros((2, 3)))
    with pytest.warns(RuntimeWarning, match="energy"):
        holmberg.Simulation.from_arrays(**pair, dt=0.01).run(until=3)
    with pytest.raises(holmberg.Stopped, match="softening"):
        holmberg.Simulation.from_arrays(**pair | {"position": [[-1, 0, 0], [1, 0, 0]]}).run(until=3)


def test_ctrl_c_from_another_thread_keeps_the_run(capsys):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    simulation, unbroken = holmberg.Simulation("solar-system"), holmberg.Simulation("solar-system")
    threading.Timer(1.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        simulation.run(until="1Gyr", progress=True)
    assert "ETA" in capsys.readouterr().err
    end = simulation.time + 100
    simulation.run(end)
    unbroken.run(end)
    assert np.array_equal(simulation.position, unbroken.position)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_gets_an_error_and_no_hang():
    simulation = holmberg.Simulation("plummer", bodies=600, backend="gpu")
    if (child := os.fork()) == 0:
        signal.alarm(60)
        try:
            simulation.run(steps=1)
        except RuntimeError as error:
            del simulation
            os._exit(0 if "spawn" in str(error) else 1)
        os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


def test_pictures_show_the_bodies():
    simulation = holmberg.Simulation("solar-system")
    picture = simulation.render((200, 100), follow="Sun", distance="3au", bare=True)
    assert picture.shape == (100, 200, 3) and picture[50, 100].min() > 150 > picture[0, 0].max()
    assert simulation._repr_png_().startswith(b"\x89PNG") and "11 bodies at t = 0" in repr(simulation)


def test_the_command_without_mpi_refuses_to_be_one_of_several_ranks():
    launched = os.environ | {"OMPI_COMM_WORLD_SIZE": "4"}
    done = subprocess.run([COMMAND, "run", "figure-eight"], env=launched, capture_output=True, text=True)
    assert done.returncode == 1 and "--features mpi" in done.stderr
