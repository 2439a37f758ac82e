"""Evolving the steering network, from nothing or from weights that already work."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..numerics.arrays import Array
from .episodes import Episodes, fitness
from .evolution import Evolution, evolve, mutated
from .network import random_weights
from .playground import encounters, playground

GROUPS = 4  # encounters for each generation, which gets new ones so that none is learnt by heart
EXAMS, FINALISTS = 12, 30  # further sets of encounters, which decide among the last champions

Draw = Callable[[int, np.random.Generator], Episodes]
Watcher = Callable[[float], None]
"""Is told the leaders' fitness after each generation, always on the same encounters.

It may raise to cancel the training.
"""


@dataclass(frozen=True, eq=False)
class Trained:
    weights: Array
    fitness: float  # on encounters that played no part in breeding
    before: float  # that of the starting weights on the same


def train(
    draw: Draw, start: Array | None, settings: Evolution, seed: int, watch: Watcher
) -> Trained:
    """The result is `start` itself if nothing better turns up."""
    tasks, genes, exams, shown = (np.random.default_rng([seed, stream]) for stream in range(4))
    constant = draw(EXAMS, shown)
    if start is None:
        genomes = 0.5 * random_weights(genes, settings.population)
    else:
        genomes = np.vstack([start, mutated(np.tile(start, (settings.population - 1, 1)), genes)])
    champions = []
    for generation in evolve(
        genomes, lambda: partial(fitness, draw(GROUPS, tasks)), settings, genes
    ):
        # The best may have been lucky. The mean of the leaders is a crossover of them all.
        leaders = generation.genomes[: max(settings.population // 10, 1)]
        champions += [leaders[0], leaders.mean(axis=0)]
        watch(float(fitness(constant, champions[-1][None])[0]))
    finalists = np.array([genomes[0], *champions[-FINALISTS:]])
    scores = np.mean([fitness(draw(GROUPS, exams), finalists) for _ in range(EXAMS)], axis=0)
    return Trained(finalists[scores.argmax()], float(scores.max()), float(scores[0]))


def train_from_nothing(settings: Evolution, seed: int, watch: Watcher) -> Trained:
    course = playground(np.random.default_rng(seed))
    return train(partial(encounters, course), None, settings, seed, watch)
