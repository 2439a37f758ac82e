"""Which bones under a hand are which finger."""

import re
from collections.abc import Mapping

import numpy as np

from ..motion.kinematics import Poses
from ..motion.model import Skeleton
from ..numerics.arrays import Array, length, unit
from .limbs import Limb

NAMES = {
    "thumb": "thumb|finger_?0",
    "index": "index|pointer",
    "middle": "mid",
    "ring": "ring",
    "little": "pinky|pinkie|little|small",
}
NO_FINGER = re.compile(r"prop|weapon|twist|attach|socket|(^|[^a-z])ik($|[^a-z])", re.IGNORECASE)
PALM = re.compile(r"palm|metacarp|inhand|carpal", re.IGNORECASE)
JOINTS = 3  # in a finger; a fourth only marks its tip
KNUCKLE = 0.2  # of the forearm's length from the wrist; a bone that starts nearer is in the palm

Chain = tuple[int, ...]  # from the knuckle on
Fingers = Mapping[str, Chain]  # by the keys of NAMES


def find_fingers(rest: Poses, arm: Limb, ahead: Array) -> Fingers:
    """By name, or else by their order across the hand, whose thumb is on the side `ahead`."""
    if arm.end is None:
        return {}
    skeleton, heads, chains = rest.skeleton, rest.heads[0], _chains(rest.skeleton, arm.end)
    named = {}
    for chain in sorted(chains, key=len):
        names = " ".join(skeleton.names[bone] for bone in chain).lower()
        if finger := next((f for f, words in NAMES.items() if re.search(words, names)), None):
            named[finger] = chain
    long = [chain for chain in chains if len(chain) > 1]
    if len(named) < 2 and 2 < len(long) <= len(NAMES):
        named = dict(zip(NAMES, _in_order(heads - heads[arm.end], long, ahead), strict=False))

    return {name: _joints(rest, arm, chain, name == "thumb") for name, chain in named.items()}


def find_digits(rest: Poses, arm: Limb, ahead: Array) -> tuple[Chain, list[Chain]]:
    """The thumb, and the fingers from its side on. Mittens and hands of six count too.

    A lone chain without a finger's name does not, as it may well carry a sword.
    """
    if arm.end is None:
        return (), []
    known, chains = find_fingers(rest, arm, ahead), _chains(rest.skeleton, arm.end)
    longest = max(map(len, chains), default=0)
    chains = [chain for chain in chains if len(chain) >= min(longest, 2)]
    if len(chains) > max(len(known), 1 if longest > 1 else 2):
        chains = _in_order(rest.heads[0] - rest.heads[0, arm.end], chains, ahead)
        if set(known.get("thumb", ())) & set(chains[-1]):
            chains.reverse()
        thumb, *fingers = (_joints(rest, arm, c, c is chains[0]) for c in chains)
        return thumb, fingers
    return known.get("thumb", ()), [known[name] for name in list(NAMES)[1:] if name in known]


def palm_axes(
    poses: Poses, arm: Limb, side: int, thumb: Chain, fingers: list[Chain], ahead: Array
) -> tuple[Array, Array, Array]:
    """The ways along the fingers, to the thumb's side, and out of the palm. Left is side 0."""
    heads = poses.heads[0]
    knuckles = heads[[chain[0] for chain in fingers]]
    out = unit(knuckles.mean(axis=0) - heads[arm.end])
    if not out.any():
        out = unit(heads[arm.end] - heads[arm.lower])
    ways = [knuckles[0] - knuckles[-1], *(heads[list(thumb[-1:])] - knuckles[0]), ahead]
    level = [way - out * (way @ out) for way in ways]
    least = 0.01 * length(heads[arm.end] - heads[arm.lower])
    across = unit(next((way for way in level if length(way) > least), level[-1]))
    is_mirrored = np.linalg.det(poses.axes[0, arm.lower]) < 0
    return out, across, np.cross(out, across) * (-1) ** (side + is_mirrored)


def _chains(skeleton: Skeleton, hand: int) -> list[list[int]]:
    children, depth = skeleton.children(), len(skeleton.chain(hand))
    chains = [skeleton.chain(b)[depth:] for b in skeleton.subtree(hand)[1:] if not children[b]]
    return [
        own
        for chain in chains
        if (own := [b for b in chain if sum(b in other for other in chains) == 1])
        and not NO_FINGER.search(skeleton.names[own[0]])
    ]


def _joints(rest: Poses, arm: Limb, chain: list[int], is_thumb: bool) -> Chain:
    elbow, wrist = arm.points(rest)[0, 1:3]
    is_near = length(rest.heads[0, chain[0]] - wrist) < KNUCKLE * length(wrist - elbow)
    in_palm = bool(is_near or PALM.search(rest.skeleton.names[chain[0]]))
    return tuple(chain[in_palm and not is_thumb and len(chain) > 1 :][:JOINTS])


def _in_order(from_wrist: Array, chains: list[list[int]], ahead: Array) -> list[list[int]]:
    """The thumb starts nearest to the wrist; where none does, it is the one in front."""
    places = from_wrist[[chain[:2][-1] for chain in chains]]
    along = unit(places.mean(axis=0))
    level = places - np.outer(places @ along, along)
    across = np.linalg.svd(level - level.mean(axis=0))[2][0]
    order = np.argsort(places @ across)
    first, last = places[order[[0, -1]]] @ along
    is_clear = abs(first - last) > 0.15 * max(first, last)
    backwards = last < first if is_clear else across @ ahead > 0
    return [chains[index] for index in order[:: -1 if backwards else 1]]
