"""Evolves the crowd's steering network from random weights, and writes those that ship."""

import argparse
import importlib
import json
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]


def main() -> None:
    sys.path.insert(0, str(ROOT))  # the algorithms need neither Blender nor the rest of the add-on
    evolution, network, training = (
        importlib.import_module(f"algorithms.crowd.{name}")
        for name in ("evolution", "network", "training")
    )
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--population", type=int, default=evolution.Evolution.population)
    parser.add_argument("--generations", type=int, default=evolution.Evolution.generations)
    parser.add_argument("--no-hill-climbing", action="store_true")
    parser.add_argument("--out", type=Path, default=network.SHIPPED)
    given = parser.parse_args()
    settings = evolution.Evolution(given.population, given.generations, not given.no_hill_climbing)
    curve: list[float] = []

    def watch(fitness: float) -> None:
        curve.append(fitness)
        print(f"generation {len(curve)}: {fitness:.3f}", flush=True)

    started = time.process_time()
    trained = training.train_from_nothing(settings, given.seed, watch)
    record = {
        "version": 1,
        "seed": given.seed,
        **vars(settings),
        "fitness": round(trained.fitness, 3),
        "weights": trained.weights.round(5).tolist(),
    }
    given.out.write_text(json.dumps(record) + "\n", encoding="utf-8")
    print(f"Fitness {trained.fitness:.3f} after {time.process_time() - started:.0f} s: {given.out}")


if __name__ == "__main__":
    main()
