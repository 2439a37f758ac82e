"""The places on a skeleton that markers' names stand for."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..body.anatomy import Anatomy
from ..body.roles import SIDES
from .body import Place
from .marker_sets import COPY, parsed, sites_by_name
from .sites import EXACT

TAILS = ("end", "tail", "tip", "endsite")
# The joints of OpenPose, MediaPipe, FreeMoCap and COCO, by the role of the bone that starts there.
TRACKED = {
    **{"hip": "thigh", "knee": "shin", "ankle": "foot"},
    **{"shoulder": "upper_arm", "elbow": "forearm", "wrist": "hand"},
}
MOST_TRACKED = 8  # of those twelve, from which a set of markers is such a tracker's


def places_by_name(markers: Sequence[str], anatomy: Anatomy) -> dict[str, Place]:
    """Exact names come first. Then case, punctuation, prefixes and numbered copies are ignored."""
    skeleton = anatomy.skeleton
    bones = set(skeleton.names[1:])
    places = {name: Place(name) for name in markers if name in bones}
    others = [name for name in markers if name not in bones]

    meanings: dict[str, list[Place]] = defaultdict(list)
    for name in skeleton.names[1:]:
        meanings[_plain(name)].append(Place(name))
    for name, tip in zip(skeleton.names[1:], skeleton.tips[1:].tolist(), strict=True):
        for ending in TAILS:
            meanings.setdefault(_plain(name) + ending, [Place(name, tuple(tip))])
    # Their "left_shoulder" is where the arm starts, and a rig's "LeftShoulder" is the collar bone.
    joints = _tracked_joints(anatomy)
    spelled = {short: joints[full] for short, full in _joint_names(others) if full in joints}
    if len(spelled) >= MOST_TRACKED:
        meanings |= joints | spelled
    else:
        meanings = joints | meanings

    for spelling in (str, lambda name: COPY.sub("", name)):
        for name in others:
            found = meanings.get(_plain(spelling(name)), [])
            if name not in places and len(found) == 1 and found[0] not in places.values():
                places[name] = found[0]
    return places


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.rpartition(":")[2]).casefold()


def _joint_names(markers: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Such as OpenPose's "lknee" with "leftknee". In a studio's set, that marker is on the skin."""
    for name, site in zip(markers, sites_by_name(markers), strict=True):
        side, stem = parsed(name) or (0, "")
        if side and site:
            plain, full = _plain(COPY.sub("", name)), SIDES[side < 0] + stem
            if plain == full or max(site.spread) == EXACT:
                yield plain, full


def _tracked_joints(anatomy: Anatomy) -> dict[str, list[Place]]:
    roles, skeleton = anatomy.roles(), anatomy.skeleton
    joints = {
        side + joint: [Place(roles[f"{side}_{role}"])]
        for side in SIDES
        for joint, role in TRACKED.items()
        if f"{side}_{role}" in roles
    }
    for side, leg in zip(SIDES, anatomy.legs, strict=False):
        if last := leg.toe or leg.end:
            tip = tuple(skeleton.tips[last].tolist())
            joints[f"{side}footindex"] = [Place(skeleton.names[last], tip)]
    return joints
