"""The paper's genetic algorithm: arithmetic crossover, tiered Gaussian mutation, hill climbing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array

Fitness = Callable[[Array], Array]
"""Scores genomes (count, genes). Higher is better."""

TIERS = (0.02, 0.04, 0.08, 0.16)  # the mutation's deviation, from the best quarter to the worst
ELITE = 0.02  # the share that passes on unchanged
PARENTS = 0.15  # the share that breeds
CLIMBS, CLIMB_STEP = 2, 0.02
CLIMBERS = 0.05  # neighbours tried in one climb, as a share of the population


@dataclass(frozen=True)
class Evolution:
    population: int = 400
    generations: int = 300
    hill_climbing: bool = True


@dataclass(frozen=True, eq=False)
class Generation:
    genomes: Array  # the best first
    scores: Array


def evolve(
    genomes: Array,
    trial: Callable[[], Fitness],
    settings: Evolution,
    random: np.random.Generator,
) -> Iterator[Generation]:
    """`trial` sets each generation its task, which may be a new one."""
    for _ in range(settings.generations):
        fitness = trial()
        scores = fitness(genomes)
        order = np.argsort(-scores, kind="stable")
        genomes, scores = genomes[order], scores[order]
        if settings.hill_climbing:
            tries = max(round(CLIMBERS * len(genomes)), 2)
            genomes[0], scores[0] = climb(genomes[0], scores[0], fitness, tries, random)
        yield Generation(genomes, scores)
        genomes = breed(genomes, random)


def climb(
    genome: Array, score: float, fitness: Fitness, tries: int, random: np.random.Generator
) -> tuple[Array, float]:
    for _ in range(CLIMBS):
        neighbours = genome + random.normal(0, CLIMB_STEP, (tries, len(genome)))
        scores = fitness(neighbours)
        if scores.max() > score:
            genome, score = neighbours[scores.argmax()], scores.max()
    return genome, score


def breed(ranked: Array, random: np.random.Generator) -> Array:
    """The next generation: the elite, then the children in the order of their parents' ranks."""
    elite = max(round(ELITE * len(ranked)), 1)
    count = len(ranked) - elite
    parents = (random.random((count, 2)) ** 1.5 * max(PARENTS * len(ranked), 2)).astype(int)
    mothers, fathers = ranked[parents[np.argsort(parents.sum(axis=1), kind="stable")].T]
    share = random.random((count, 1))
    children = share * mothers + (1 - share) * fathers
    return np.vstack([ranked[:elite], mutated(children, random)])


def mutated(ranked: Array, random: np.random.Generator) -> Array:
    strength = np.array(TIERS)[np.arange(len(ranked)) * len(TIERS) // len(ranked)]
    return ranked + strength[:, None] * random.normal(size=ranked.shape)
