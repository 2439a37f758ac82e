"""Refining the steering network on the animator's own scene."""

from collections.abc import Callable
from dataclasses import dataclass

import bpy

from ...algorithms.crowd.evolution import Evolution
from ...algorithms.crowd.network import shipped_weights
from ...algorithms.crowd.rehearsal import Rehearsal
from ...algorithms.crowd.simulation import simulate
from ...algorithms.crowd.steering import network_pilot
from ...algorithms.crowd.training import train
from ...algorithms.numerics.arrays import Array
from ...algorithms.numerics.progress import Progress, stage
from ...scene import records, schema
from ..job import Commit, Interim, Job, Outcome
from .cast import Cast
from .order import Order
from .site import read_site

PREPARING = 0.15  # the share of the work before the first generation


@dataclass(frozen=True, eq=False)
class Network:
    weights: Array
    curve: tuple[float, ...]  # the fitness after each generation


NETWORK: records.Field[Network] = records.Field("crowd_network", schema.crowd_network(Network))


def scene_weights() -> Array:
    own = NETWORK.get(bpy.context.scene)
    return own.weights if own else shipped_weights()


def train_on_scene(
    cast: Cast, order: Order, settings: Evolution, show: Callable[[tuple[float, ...]], None]
) -> Job[Outcome]:
    """`show` is given the fitness curve as it grows."""
    site, weights = read_site(cast, order), scene_weights()

    def compute(progress: Progress) -> Commit[Outcome]:
        preparing = stage(progress, 0, PREPARING)
        layout = site.laid_out(order.seed, stage(preparing, 0, 0.2))
        rules = cast.rules(order.speed, order.variety, stage(preparing, 0.2, 0.7))
        pilot = network_pilot(weights[None])
        run = simulate(layout, pilot, rules, order.seed, stage(preparing, 0.7, 1))
        rehearsal = Rehearsal(layout, run, rules.agility, order.seed)
        curve: list[float] = []

        def watch(fitness: float) -> None:
            done = PREPARING + (1 - PREPARING) * len(curve) / settings.generations
            curve.append(round(fitness, 4))
            progress(Interim(done).bringing(tuple(curve)))

        trained = train(rehearsal.encounters, weights, settings, order.seed, watch)

        def commit() -> Outcome:
            NETWORK.set(bpy.context.scene, Network(trained.weights, tuple(curve)))
            if trained.fitness <= trained.before:
                return Outcome(f"No better network turned up: fitness stays {trained.before:.2f}")
            return Outcome(f"Fitness rose from {trained.before:.2f} to {trained.fitness:.2f}")

        return commit

    return Job(compute, show)


def reset() -> Outcome:
    NETWORK.set(bpy.context.scene, None)
    return Outcome("The shipped network steers again")
