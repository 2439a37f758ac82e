"""Which bones under a hand are which finger."""

import re
from collections.abc import Mapping

import numpy as np

from ..body.limbs import Limb
from ..motion.kinematics import Poses
from ..numerics.arrays import Array, length, unit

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

Fingers = Mapping[str, tuple[int, ...]]  # by the keys of NAMES, from the knuckle on


def find_fingers(rest: Poses, arm: Limb, ahead: Array) -> Fingers:
    """By name, or else by their order across the hand, whose thumb is on the side `ahead`."""
    if arm.end is None:
        return {}
    skeleton, heads = rest.skeleton, rest.heads[0]
    children, depth = skeleton.children(), len(skeleton.chain(arm.end))
    chains = [skeleton.chain(b)[depth:] for b in skeleton.subtree(arm.end)[1:] if not children[b]]
    chains = [
        own
        for chain in chains
        if (own := [b for b in chain if sum(b in other for other in chains) == 1])
        and not NO_FINGER.search(skeleton.names[own[0]])
    ]
    named = {}
    for chain in sorted(chains, key=len):
        names = " ".join(skeleton.names[bone] for bone in chain).lower()
        if finger := next((f for f, words in NAMES.items() if re.search(words, names)), None):
            named[finger] = chain
    long = [chain for chain in chains if len(chain) > 1]
    if len(named) < 2 and 2 < len(long) <= len(NAMES):
        named = dict(zip(NAMES, _in_order(heads - heads[arm.end], long, ahead), strict=False))

    near = KNUCKLE * length(heads[arm.end] - heads[arm.lower])
    fingers = {}
    for finger, chain in named.items():
        first = chain[0]
        in_palm = PALM.search(skeleton.names[first]) or length(heads[first] - heads[arm.end]) < near
        skipped = finger != "thumb" and len(chain) > 1 and bool(in_palm)
        fingers[finger] = tuple(chain[skipped:][:JOINTS])
    return fingers


def _in_order(from_wrist: Array, chains: list[list[int]], ahead: Array) -> list[list[int]]:
    """The thumb starts nearest to the wrist; where none does, it is the one in front."""
    places = from_wrist[[chain[1] for chain in chains]]
    along = unit(places.mean(axis=0))
    level = places - np.outer(places @ along, along)
    across = np.linalg.svd(level - level.mean(axis=0))[2][0]
    order = np.argsort(places @ across)
    first, last = places[order[[0, -1]]] @ along
    is_clear = abs(first - last) > 0.15 * max(first, last)
    backwards = last < first if is_clear else across @ ahead > 0
    return [chains[index] for index in order[:: -1 if backwards else 1]]
