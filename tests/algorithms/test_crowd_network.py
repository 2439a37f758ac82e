import json
from functools import cache, partial

import numpy as np
import pytest

from smooth_and_segment.algorithms.crowd import evolution, network, steering
from smooth_and_segment.algorithms.crowd.episodes import fitness
from smooth_and_segment.algorithms.crowd.evolution import Evolution
from smooth_and_segment.algorithms.crowd.grid import Grid
from smooth_and_segment.algorithms.crowd.playground import encounters, playground
from smooth_and_segment.algorithms.crowd.terrain import SIGHT, Terrain
from smooth_and_segment.algorithms.crowd.training import train
from smooth_and_segment.algorithms.crowd.walkers import Walkers

EAST, NORTH = np.eye(2)[:, :, None]


@cache
def course():
    return playground(np.random.default_rng(7))


def test_the_network_is_two_layers_of_sigmoids_with_152_weights():
    random = np.random.default_rng(0)
    genomes, inputs = network.random_weights(random, 3), random.normal(size=(7, 6))
    assert genomes.shape == (3, 152)
    w1, b1, w2, b2 = np.split(genomes[1], [105, 120, 150])
    hidden = np.tanh(w1.reshape(15, 7) @ inputs[:, 2:4] + b1[:, None])
    expected = np.tanh(w2.reshape(2, 15) @ hidden + b2[:, None])
    assert network.respond(genomes, inputs)[:, 2:4] == pytest.approx(expected, abs=1e-5)


def test_the_shipped_weights_come_from_the_papers_full_training():
    record = json.loads(network.SHIPPED.read_text())
    assert Evolution(*(record[name] for name in vars(Evolution()))) == Evolution(400, 300, True)
    assert network.shipped_weights().shape == (152,)


def test_sensors_measure_walls_and_people():
    grid = Grid.covering(np.zeros(2), np.full(2, 20.0), 0.05)
    terrain = Terrain.of(grid, grid.centres(np.arange(grid.size))[0] > 11)
    me = Walkers(np.full((2, 1), 10.0), EAST, np.ones(1), np.ones(1))
    ranges = steering.wall_ranges(terrain, me, NORTH)[:, 0]
    assert ranges == pytest.approx(1 / np.cos(steering.ANGLES), rel=0.1)

    def seen(velocity):
        view = steering.View(terrain, EAST, 2 * EAST[:, None], velocity[:, None], np.ones(1))
        return steering.people_ranges(me, view, NORTH)[:, 0]

    gap = 2 - steering.PERSONAL
    assert seen(0 * EAST) == pytest.approx([SIGHT, SIGHT, gap, SIGHT, SIGHT], rel=0.01)
    assert seen(-EAST)[2] == pytest.approx(gap / 2, rel=0.01)
    assert seen(EAST) == pytest.approx([SIGHT] * 5)


def test_mutation_rises_down_four_tiers_and_crossover_mixes_parents(monkeypatch):
    random = np.random.default_rng(0)
    spread = evolution.mutated(np.zeros((400, 152)), random).reshape(4, -1).std(axis=1)
    assert spread == pytest.approx([0.02, 0.04, 0.08, 0.16], rel=0.03)
    monkeypatch.setattr(evolution, "TIERS", (0, 0, 0, 0))
    children = evolution.breed(np.eye(100), random)
    assert (children[:2] == np.eye(100)[:2]).all() and children.min() == 0
    assert children.sum(axis=1) == pytest.approx(1) and not children[:, 15:].any()
    assert np.median(np.count_nonzero(children, axis=1)) == 2


def test_the_best_never_gets_worse_and_hill_climbing_improves_it():
    def bests(climbs):
        random = np.random.default_rng(0)
        genomes, settings = random.normal(size=(60, 10)), Evolution(60, 40, climbs)
        run = evolution.evolve(genomes, lambda: lambda g: -(g**2).sum(axis=1), settings, random)
        return np.array([generation.scores[0] for generation in run])

    climbed, plain = bests(True), bests(False)
    assert (np.diff(climbed) >= 0).all() and climbed[-1] > -0.01 and climbed[0] > plain[0]


def test_fitness_prefers_the_shipped_network_to_standing_still_and_to_charging():
    random = np.random.default_rng(1)
    standing, charging = np.zeros((2, 152))
    standing[150], charging[150] = -9, 9
    genomes = np.vstack([network.shipped_weights(), standing, charging])
    episodes = encounters(course(), 8, random)
    scores = fitness(episodes, genomes)
    assert scores[0] > scores[1:].max() + 0.5
    assert fitness(episodes, genomes[:1]) == pytest.approx(scores[:1], abs=0.02)


def test_training_learns_and_is_seeded():
    curves = [], []
    draw = partial(encounters, course())
    first, second = (train(draw, None, Evolution(30, 5), 3, curve.append) for curve in curves)
    assert (first.weights == second.weights).all() and curves[0] == curves[1]
    assert len(curves[0]) == 5 and first.fitness > first.before + 0.3
