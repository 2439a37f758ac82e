"""Where on the figure unnamed markers are, from the distances between them alone.

Each pair of markers has a usual distance and varies by some amount, and so has each pair of sites
on the figure in made-up takes. Markers are matched to sites so that all pairs agree, by graduated
assignment (Gold and Rangarajan, 1996). Distances cannot tell left from right.
"""

from functools import cache

import numpy as np

from ..numerics.arrays import Array, length, unit
from . import figure, posing
from .sites import Site, arrays

TAKES, POSES = 48, 8  # that are made up
# Chosen on six real takes with their names hidden, and five made-up suits.
STARTS = 12
ROUNDS = 60
HOT, COLD = 0.25, 0.03  # the temperatures of the annealing
BALANCE = 4.0  # how firmly each bone gets its usual share of the markers
NEAR = 2.0  # metres, towards which a pair counts less: it says more of the pose than of the body
NOISE = 0.004  # metres by which any distance varies
# Sites along each bone, and the share of a set's markers that the bone usually has.
_LAYOUT = {
    **{"Hips": (1, 0.11), "Ribs": (2, 0.04), "Chest": (3, 0.08), "Head": (2, 0.08)},
    **{"Shoulder": (2, 0.03), "UpperArm": (5, 0.045), "Forearm": (5, 0.06), "Hand": (2, 0.03)},
    **{"Thigh": (6, 0.06), "Shin": (6, 0.06), "Foot": (3, 0.06)},
}


def _features(usual: Array, varying: Array) -> Array:
    return np.stack([np.sqrt(usual + 0.02), np.log(varying + NOISE)])


@cache
def _sites() -> tuple[list[Site], Array]:
    """With the share of the markers that each is expected to have."""
    sites, weights = [], []
    for bone, kind in enumerate(figure.KINDS):
        count, weight = _LAYOUT.get(kind, (0, 0))
        for share in (np.arange(count) + 0.5) / max(count, 1):
            site = Site.on(bone, share, 0.0)
            x, y, z = site.place
            sides = (-0.08, 0.08) if kind in ("Hips", "Ribs", "Chest") else (0,)
            sites += [Site(bone, (x + side, y, z), site.spread) for side in sides]
            weights += [weight / count / len(sides)] * len(sides)
    return sites, np.array(weights) / sum(weights)


def _made_up_poses(random: np.random.Generator) -> Array:
    """About standing, in a take that may be calm or wild, and may move both sides alike."""
    spread = np.minimum(figure.USUAL, 0.7)
    usual = random.normal(0, 0.35 * spread)
    moves = random.normal(0, spread, (POSES, *spread.shape)) * random.uniform(0.1, 0.9)
    moves *= random.uniform(0.3, 1.2, (len(spread), 1))
    angles = usual + moves
    if random.random() < 0.25:
        right = np.char.endswith(figure.NAMES, ".R")
        mirrored = -angles[:, figure.OPPOSITE] * figure.MIRROR
        angles[:, right] += 0.9 * (mirrored - angles)[:, right]
    bent = random.uniform(0, 1.3) ** 2
    for side, sign in (("L", 1), ("R", -1)):
        arm, elbow, hip, knee = (
            figure.NAMES.index(f"{kind}.{side}")
            for kind in ("UpperArm", "Forearm", "Thigh", "Shin")
        )
        angles[:, arm] += (0, 0.6 * sign, 0.3 * sign)
        angles[:, elbow, 2] = -sign * (np.abs(angles[:, elbow, 2]) + bent)
        angles[:, hip, 0] -= 0.5 * np.abs(angles[:, hip, 0])
        angles[:, hip, 1] = 0.5 * angles[:, hip, 1] - 0.3 * sign * np.abs(angles[:, hip, 1])
        angles[:, knee, 0] = np.abs(1.5 * angles[:, knee, 0])
    angles = np.clip(angles, figure.LOWEST, figure.HIGHEST)
    return np.pad(angles, ((0, 0), (0, 1), (0, 0)))


@cache
def _expected() -> tuple[Array, Array]:
    """The mean and variance (features, sites, sites) over made-up takes and suits."""
    random, (bones, places, _) = np.random.default_rng(0), arrays(_sites()[0])
    along, found = unit(figure.TAILS - figure.HEADS)[bones], []
    for _ in range(TAKES):
        around = unit(np.cross(along, random.normal(size=(2, len(bones), 3))))
        offsets = (
            places - figure.HEADS[bones] + 0.025 * along * random.normal(size=(2, len(bones), 1))
        )
        offsets += around * np.minimum(figure.GIRTHS[bones], 0.09)[:, None]
        measures = random.normal(size=figure.MEASURES) * (np.arange(figure.MEASURES) > 0)
        model = posing.Model(measures, np.tile(bones, 2), offsets.reshape(-1, 3))
        one, other = np.split(model.stance(_made_up_poses(random)).markers, 2, axis=1)
        apart = length(one[:, :, None] - other[:, None])
        own = _features(apart.mean(axis=0), apart.std(axis=0) + random.exponential(NOISE))
        found += [own, own.swapaxes(1, 2)]
    sites = _sites()[0]
    images = [sites.index(site.mirrored()) for site in sites]
    both = np.concatenate([found, np.array(found)[:, :, images][..., images]])
    return both.mean(axis=0), both.var(axis=0)


def matched(usual: Array, varying: Array) -> list[tuple[float, list[Site]]]:
    """The best matches with their costs, best first. The distances are at the figure's size."""
    sites, shares = _sites()
    means, variances = _expected()
    features = np.nan_to_num(_features(usual, varying))
    weights = np.nan_to_num(1 / (1 + ((usual + 2 * varying) / NEAR) ** 2)) * (
        1 - np.eye(len(usual))
    )
    totals = np.sqrt(weights.sum(axis=1) + 1e-9)
    weights /= totals[:, None] * totals
    # A Gaussian's cost is a sum of products of what the markers show and what the sites expect.
    shown = np.concatenate([features**2, features, np.ones((1, *usual.shape))]) * weights
    fixed = (means**2 / variances + np.log(variances)).sum(axis=0, keepdims=True)
    expected = np.concatenate([1 / variances, -2 * means / variances, fixed]) / 2
    beliefs = np.random.default_rng(0).dirichlet(np.full(len(sites), 0.3), (STARTS, len(usual)))
    bones = np.eye(len(figure.NAMES))[arrays(sites)[0]]
    together, prices = bones @ bones.T, np.zeros((STARTS, 1, len(sites)))
    for heat in np.geomspace(HOT, COLD, ROUNDS):
        costs = (shown[:, None] @ beliefs @ expected[:, None]).sum(axis=0)
        costs -= costs.min(axis=2, keepdims=True)
        for _ in range(3):
            own = (
                shares * np.exp(-(costs + prices - prices.min(axis=2, keepdims=True)) / heat)
                + 1e-300
            )
            own /= own.sum(axis=2, keepdims=True)
            # A crowded bone gets dearer, or two legs that move alike would be taken for one.
            crowding = np.log(
                (own.mean(axis=1, keepdims=True) @ together + 0.005) / (shares @ together)
            )
            prices += heat / (heat + BALANCE) * (BALANCE * crowding - prices)
        beliefs = (beliefs + own) / 2
    choices = beliefs.argmax(axis=2)
    found = []
    for choice in choices:
        cost = (shown * expected[:, choice][:, :, choice]).sum() / 2 / len(usual)
        counts = bones[choice].mean(axis=0)
        cost += BALANCE * counts @ np.log((counts + 1e-9) / (shares @ bones + 1e-9))
        found.append((float(cost), [sites[site] for site in choice]))
    return sorted(found, key=lambda each: each[0])
