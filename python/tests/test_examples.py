import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

import holmberg

ROOT = Path(__file__).parents[2]


def numbers_from(example, *words):
    script = ROOT / "python" / "examples" / f"{example}.py"
    printed = subprocess.run([sys.executable, script, *words], check=True, stdout=subprocess.PIPE, text=True).stdout
    return [float(number) for number in re.findall(r"\d[\d.e+]*", printed)]


def test_bound_mass_leaves_out_what_was_thrown_off(tmp_path):
    scene = 'units = "galactic"\n[[galaxy]]\nbodies = 5000\nhalo = { mass = 100, scale_radius = 25 }'
    (tmp_path / "halo.toml").write_text(scene)
    simulation = holmberg.Simulation(tmp_path / "halo.toml")
    simulation.shift(simulation.id[::100], velocity=[2000, 0, 0])
    simulation.save(tmp_path / "halo.hdf5")
    bound, whole = numbers_from("bound_mass", tmp_path / "halo.hdf5")
    assert 0.97 < bound / whole < 0.991


def test_the_stream_follows_gala_s_orbit(tmp_path):
    assert numbers_from("stream", "300", tmp_path / "stream.png")[0] < 0.7


def test_the_sweep_follows_kozai_s_formula():
    numbers = numbers_from("sweep")
    assert len(numbers) == 12 and numbers[4::3] == pytest.approx(numbers[5::3], abs=0.06)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manual_s_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)), {})
    assert capsys.readouterr().out


def test_the_package_s_own_example():
    assert tuple(doctest.testmod(holmberg)) == (0, 3)
