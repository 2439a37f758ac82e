"""Trains the networks on folders of motion, and replaces their weights."""

import argparse
from pathlib import Path

import numpy as np
import torch

from ..algorithms.learned.network import FOLDER
from . import filler, namer, restorer, windows
from .network import save
from .sources import read_folder

NETWORKS = {"restorer": restorer, "filler": filler, "namer": namer}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make train", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="the corpus, or any BVH files")
    parser.add_argument("--only", action="append", choices=NETWORKS, help="by default, all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, help="in place of each network's own number")
    parser.add_argument("--out", type=Path, default=FOLDER, help="the folder for the weights")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder; set MOTION")
    clips = [clip for folder in arguments.folders for clip in read_folder(folder)]
    if not windows.without_glitches(clips):
        parser.error("there is no clean take of a biped, of a second or more; set MOTION")
    arguments.out.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)  # with more, sums are rounded by how the work was shared
    for name in arguments.only or NETWORKS:
        print(f"Training the {name} on {len(clips)} takes", flush=True)
        torch.manual_seed(arguments.seed)
        module, rng = NETWORKS[name], np.random.default_rng(arguments.seed)
        network = module.train(clips, rng, arguments.steps or module.STEPS)
        save(network, arguments.out / f"{name}.npz")


if __name__ == "__main__":
    main()
