"""numpy computes what PyTorch learned, and training works on a folder of BVH files."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from smooth_and_segment.algorithms.learned import network
from support.captures import capture_path

ROOT = Path(__file__).parents[1]
NETWORKS = ("restorer", "filler", "namer")
pytestmark = [
    pytest.mark.venv,
    pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch"),
]

# In a process of its own, as PyTorch and Blender bring rival builds of the same libraries.
FORWARD = """
import sys, numpy as np, torch
from network import Network

weights = {key: torch.from_numpy(value) for key, value in np.load(sys.argv[1]).items()}
(width, inputs), outputs = weights["first.weight"].shape, len(weights["last.bias"])
network = Network(inputs, outputs, width, weights["dilations"].int().tolist()).eval()
network.load_state_dict(weights)
given = torch.from_numpy(np.load(sys.argv[2]))[:, None]
present = torch.arange(len(given))[:, None] < int(sys.argv[3])
np.save(sys.argv[2], network(given, present).detach().numpy()[:, 0])
"""


@pytest.mark.parametrize("name", NETWORKS)
def test_numpy_gives_what_pytorch_gives(name, tmp_path):
    weights, count, path = network.load(name), 90, tmp_path / "values.npy"
    shape = count + 10, weights["first.weight"].shape[1]
    np.save(path, inputs := np.random.default_rng(0).normal(size=shape).astype(np.float32))
    arguments = [network.FOLDER / f"{name}.npz", path, str(count)]
    subprocess.run([sys.executable, "-c", FORWARD, *arguments], cwd=ROOT / "training", check=True)
    theirs = np.load(path)[:count]
    assert theirs.std() > 0.1
    assert np.abs(network.run(weights, inputs[:count]) - theirs).max() < 1e-3 * theirs.std()


def train(*arguments):
    command = [sys.executable, ROOT / "tools" / "train.py", "--steps=2", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_seed_gives_the_same_weights_from_any_folder_of_bvh(tmp_path):
    for name, source in (
        ("walk", "actions/143_32"),
        ("kick", "actions/143_24"),
        ("dog", "exporters/dog"),
    ):
        shutil.copy(capture_path(f"{source}.bvh"), tmp_path / f"{name}_01.bvh")
    for out in "ab":
        done = train(tmp_path, "--out", tmp_path / out)
        assert not done.returncode and "Left out dog_01.bvh" in done.stdout, done.stderr
    for name in NETWORKS:
        first, second = (dict(np.load(tmp_path / out / f"{name}.npz")) for out in "ab")
        assert first["last.weight"].any()
        assert {k: v.shape for k, v in first.items()} == {
            k: v.shape for k, v in network.load(name).items()
        }
        assert all(np.array_equal(first[key], second[key]) for key in first)


def test_a_folder_without_motion_is_refused(tmp_path):
    done = train(tmp_path, "--out", tmp_path / "out")
    assert done.returncode == 2 and "no clean take" in done.stderr
