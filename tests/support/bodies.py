"""Seeded bodies whose roles are known: many builds, rigs, rest poses, names and takes."""

from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise

import numpy as np

from smooth_and_segment.algorithms.demo.figure import SKELETON
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import forward, world_rotations
from smooth_and_segment.algorithms.motion.model import Motion, Skeleton
from smooth_and_segment.algorithms.numerics.arrays import length, unit

from .conventions import CONVENTIONS, spelled

X, Y, Z = np.eye(3)
DEMO_REST = forward(Motion.at_rest(SKELETON))
RESTS = {"T": 0, "A": 45, "down": 83}  # degrees by which the arms hang
# In trunks from the hip joints to the shoulders: a leg, an arm, the width of the hips and of the
# shoulders, the neck, the head and a foot.
CHIBI = np.array([0.8, 0.95, 0.5, 0.7, 0.2, 1.3, 0.3])
ADULT = np.array([1.65, 1.08, 0.36, 0.68, 0.28, 0.36, 0.28])
GIANT = np.array([1.3, 1.45, 0.5, 1.1, 0.22, 0.28, 0.33])
FEATURES = {  # the share of the bodies that have each
    **dict.fromkeys(("toes", "collars"), 0.85),
    **dict.fromkeys(("fingers", "root"), 0.55),
    **dict.fromkeys(("hair", "face", "marks", "skin"), 0.4),
    **dict.fromkeys(("skirt", "twist in line", "twist aside", "far", "swinging"), 0.25),
    **dict.fromkeys(("tail", "scarf", "ik", "prop", "hip bones", "breasts", "uneven"), 0.15),
    "wings": 0.06,
}


@dataclass(frozen=True)
class Recipe:
    seed: int
    build: float  # -1 is a chibi, 0 an adult and 1 a giant
    rest: str  # of RESTS
    names: str  # one of CONVENTIONS, or empty for meaningless ones
    tails: str  # "true", "copied" from the parent, "stubs", or "astray" along any axis
    take: str  # "none", "short", "still" or "whole"
    features: frozenset

    @classmethod
    def drawn(cls, seed):
        random = np.random.default_rng([seed, 0])
        return cls(
            seed,
            build=random.uniform(-1, 1),
            rest=str(random.choice(list(RESTS))),
            names=str(random.choice(CONVENTIONS)) * int(random.random() < 0.5),
            tails=str(random.choice(["true", "true", "copied", "stubs", "astray"])),
            take=str(random.choice(["none", "short", "still", "whole"])),
            features=frozenset(name for name, share in FEATURES.items() if random.random() < share),
        )


@dataclass(frozen=True, eq=False)
class Generated:
    recipe: Recipe
    motion: Motion
    roles: dict
    skinned: frozenset


@dataclass(eq=False)
class _Bone:
    name: str
    parent: "_Bone | None"
    head: np.ndarray
    tail: np.ndarray
    follows: str  # a bone of the demo figure; "swing"; or empty to move with its parent
    deforms: bool


@dataclass(eq=False)
class _Builder:
    """The figure faces -Y, and its trunk is 1 long."""

    recipe: Recipe
    random: np.random.Generator
    bones: list = field(default_factory=list)
    roles: dict = field(default_factory=dict)

    def __post_init__(self):
        extreme = GIANT if self.recipe.build > 0 else CHIBI
        usual = ADULT * (extreme / ADULT) ** abs(self.recipe.build)
        sizes = usual * np.exp(self.random.normal(0, 0.08, len(usual)))
        self.leg, self.arm, self.hips, self.shoulders, self.neck, self.skull, self.foot = sizes
        self.low = self.leg + 0.5 * self.foot  # the height of the hip joints
        self.has = self.recipe.features.__contains__

    def add(self, slot, parent, head, tail, follows="", side=0, deforms=True, serves=""):
        name = spelled(self.recipe.names or "mixamo", slot, side, len(self.bones), serves)
        self.bones.append(_Bone(name, parent, head, tail, follows, deforms))
        return self.bones[-1]

    def strand(self, slot, parent, points, side=0):
        follows = "swing" * self.has("swinging")
        for head, tail in pairwise(points):
            parent = self.add(slot, parent, head, tail, follows, side)

    def hanging(self, start, out, drop, count):
        """Points that leave `start` outwards, and fall."""
        steps = unit(out * 0.5 ** np.arange(count)[:, None] - Z) * drop / count
        return start + np.vstack([np.zeros(3), steps.cumsum(axis=0)])

    def mark(self, bone, side=0):
        if self.has("marks"):
            self.add("end", bone, bone.tail, 2 * bone.tail - bone.head, side=side, deforms=False)

    def trunk(self):
        random, root = self.random, None
        if self.has("root") or self.has("far") or self.has("ik"):
            root = self.add("origin", None, np.zeros(3), 0.4 * Y, deforms=False)
        count = random.integers(1, 6)
        heights = self.low + np.linspace(random.uniform(-0.03, 0.15), 1.06, count + 2)
        places = heights[:, None] * Z + random.normal(0, 0.02, (count + 2, 1)) * Y
        bone = self.roles["hips"] = self.add("hips", root, places[0], places[1], "Hips")
        for step in range(1, count + 1):
            follows = ("Spine", "Ribs", "Chest")[(3 * step - 1) // count]
            bone = self.add("spine", bone, places[step], places[step + 1], follows)
        self.roles["chest"] = bone
        top = (self.low + 1 + self.neck) * Z - 0.03 * Y
        points = np.linspace(places[-1], top, random.choice([0, 1, 1, 1, 1, 1, 2, 2]) + 1)
        for head, tail in pairwise(points):
            bone = self.add("neck", bone, head, tail, "Neck")
        self.nape = bone
        self.roles["head"] = self.add("head", bone, top, top + self.skull * Z, "Head")
        self.mark(self.roles["head"])
        return root

    def limb(self, parent, slots, follows, points, side):
        for number, slot in enumerate(slots):
            head, tail = points[number : number + 2]
            carrier = f"{follows[number]}.{'LR'[side < 0]}"
            parent = bone = self.add(slot, parent, head, tail, carrier, side)
            self.roles[f"{('left', 'right')[side < 0]}_{slot}"] = bone
            if number < 2 and (self.has("twist in line") or self.has("twist aside")):
                place = head + self.twist * (tail - head)
                twist = self.add("twist", bone, place, tail, side=side, serves=bone.name)
                if self.has("twist in line"):
                    parent, bone.tail = twist, place
        return parent

    def limbs(self):
        random = self.random
        self.twist = random.uniform(0.4, 0.65)
        thigh, upper = random.normal(0.505, 0.025), random.normal(0.53, 0.025)
        knee, splay = random.uniform(0, 0.04), random.uniform(0, 0.12)
        hang = np.radians(RESTS[self.recipe.rest] + random.normal(0, 3))
        elbow, count = random.uniform(0, 0.25), random.choice([2, 3, 5, 5, 5])
        for side in (1, -1)[:: random.choice([1, -1])]:
            stretch = np.exp(random.normal(0, 0.06 * self.has("uneven"), 4))
            self.one_leg(side, self.leg * np.array([thigh, 1 - thigh]) * stretch[:2], knee, splay)
            out = side * np.cos(hang) * X - np.sin(hang) * Z
            sizes = self.arm * np.array([upper, 1 - upper]) * stretch[2:]
            hand = self.one_arm(side, sizes, out, unit(out - elbow * Y))
            self.fingers(hand, side, count * self.has("fingers"))

    def one_leg(self, side, sizes, knee, splay):
        parent, top = self.roles["hips"], self.low * Z + side * self.hips / 2 * X
        if self.has("hip bones"):
            parent = self.add("buttock", parent, parent.head, top, side=side)
        down, ball = side * splay * X - Z, -self.foot * (Y + 0.4 * Z)
        steps = [top, sizes[0] * unit(down - knee * Y), sizes[1] * unit(down + knee * Y), ball]
        points = np.cumsum([*steps, -0.5 * self.foot * Y], axis=0)
        slots = ("thigh", "shin", "foot", "toe")[: 3 + self.has("toes")]
        end = self.limb(parent, slots, ("Thigh", "Shin", "Foot", "Toe"), points, side)
        if self.has("toes"):
            self.mark(end, side)

    def one_arm(self, side, sizes, out, onward):
        parent, top = self.roles["chest"], (self.low + 1) * Z + side * self.shoulders / 2 * X
        if self.has("collars"):
            start = top * (0.2, 1, 1)
            parent = self.add("collar", parent, start, top, f"Shoulder.{'LR'[side < 0]}", side)
        points = np.cumsum([top, sizes[0] * out, sizes[1] * onward, self.arm / 6 * onward], axis=0)
        slots = ("upper_arm", "forearm", "hand")
        return self.limb(parent, slots, ("UpperArm", "Forearm", "Hand"), points, side)

    def fingers(self, hand, side, count):
        along = hand.tail - hand.head
        for finger in range(count):
            start = (
                hand.head + (along if finger else 0.3 * along) + (finger - 2) * self.arm / 28 * Y
            )
            way = 0.33 * along - (not finger) * self.arm / 30 * Y
            bone = hand
            for step in range(3):
                place = start + step * way
                bone = self.add("finger", bone, place, place + way, side=side)
            self.mark(bone, side)
        if not count:
            self.mark(hand, side)
        if self.has("prop") and side < 0:
            grip = self.add("weapon", hand, hand.tail, hand.tail - 1.5 * Y)
            self.add("weapon", grip, grip.tail, grip.tail - 0.1 * Y)

    def extras(self, root):
        random, (hips, chest, head) = self.random, map(self.roles.get, ("hips", "chest", "head"))

        def both(slot, parent, points):
            for side in (1, -1):
                self.strand(slot, parent, points * (side, 1, 1), side)

        if self.has("face"):
            eye = head.head + self.skull * np.array([0.18, -0.4, 0.35])
            both("eye", head, np.array([eye, eye - 0.05 * Y]))
        for _ in range(random.integers(1, 5) * self.has("hair")):
            angle = random.uniform(-0.5, 1.3)
            out = np.cos(angle) * X + np.sin(angle) * Y
            start = head.head + self.skull * (0.45 * out + random.uniform(0.3, 0.9) * Z)
            both(
                "hair",
                head,
                self.hanging(start, out, random.uniform(0.4, 2), random.integers(2, 9)),
            )
        if self.has("skirt"):
            panels, count, drop = (
                random.integers(1, 7),
                random.integers(2, 6),
                random.uniform(0.3, 0.95),
            )
            for angle in (np.arange(panels) + 0.5) / panels * np.pi:
                out = np.sin(angle) * X + np.cos(angle) * Y
                start = (self.low + 0.15) * Z + 0.7 * self.hips * out
                both("skirt", hips, self.hanging(start, 0.6 * out, drop * self.leg, count))
        if self.has("tail"):
            points = self.hanging(hips.head + 0.2 * Y, 4 * Y, self.leg, random.integers(3, 10))
            self.strand("tail", hips, points)
        if self.has("scarf"):
            start = (self.low + 1.05) * Z + 0.12 * X + 0.15 * Y
            both(
                "scarf",
                self.nape,
                self.hanging(start, Y, random.uniform(0.6, 1.5), random.integers(3, 7)),
            )
        if self.has("wings"):
            steps = [
                (0.12, 0.25, self.low + 0.85),
                (0.5, 0.3, 0.4),
                (0.7, 0.1, 0.1),
                (0.6, 0, -0.4),
            ]
            both("wing", chest, np.cumsum(steps, axis=0))
        if self.has("breasts"):
            both(
                "breast",
                chest,
                np.linspace((0.15, -0.1, self.low + 0.7), (0.18, -0.3, self.low + 0.7), 3),
            )
        for role in ("foot", "hand") * self.has("ik"):
            group = self.add("ik_root", root, np.zeros(3), 0.2 * Y, deforms=False)
            for side, name in ((1, "left"), (-1, "right")):
                end = self.roles[f"{name}_{role}"]
                self.add(f"ik_{role}", group, end.head, end.tail, side=side, deforms=False)


@cache
def _performance(script):
    """How far each bone of the demo figure has turned from rest, and where its hips have gone."""
    motion = perform([script], 15.0)
    turns = rotations.multiply(
        world_rotations(motion), rotations.inverse(world_rotations(Motion.at_rest(SKELETON)))
    )
    return turns, forward(motion).heads[:, 1] - DEMO_REST.heads[0, 1]


def _take(kind, random):
    turns, path = _performance(str(random.choice(["walk left", "wave", "squat", "jump", "run"])))
    first = random.integers(len(turns) - 4)
    frames = {"whole": slice(None), "short": slice(first, first + 4)}.get(kind, [0] * 12)
    tremor = rotations.from_rotvec(random.normal(0, 0.004, (*turns[frames].shape[:2], 3)))
    return rotations.multiply(turns[frames], tremor), path[frames]


def _skeleton(bones, parents, tails, random):
    """Also each bone's orientation at rest."""
    heads, ways = np.array([b.head for b in bones]), np.array([b.tail - b.head for b in bones])
    is_last = ~np.isin(np.arange(len(bones)), parents)
    sizes = length(ways)
    if tails in ("copied", "stubs"):
        ways[is_last] = ways[parents][is_last]
    if tails == "astray":
        ways[:] = random.choice([X, Y, Z, -Y])
    if tails != "true":
        sizes[is_last] = 0.04 if tails == "stubs" else sizes[parents][is_last]
    rolls = rotations.about(Y, random.uniform(-np.pi, np.pi, len(bones)))
    world = rotations.multiply(rotations.between(Y, ways), rolls)
    inward = rotations.inverse(np.vstack([world, rotations.IDENTITY])[parents])
    offsets = rotations.rotate(inward, heads - np.vstack([heads, np.zeros(3)])[parents])
    rests, names = rotations.multiply(inward, world), [bone.name for bone in bones]
    return Skeleton.from_bones(names, parents, offsets, sizes[:, None] * Y, rests), world


def _performed(skeleton, world, bones, builder):
    random = builder.random
    demo, path = _take(builder.recipe.take, random)
    motion = Motion.at_rest(skeleton, 15.0, len(demo)).map(np.array)
    turned = {None: rotations.IDENTITY}
    for index, bone in enumerate(bones):
        above = turned[bone] = turned[bone.parent]
        if bone.follows == "swing":
            phases = np.arange(len(demo))[:, None] / 3 + random.uniform(0, 7, 3)
            turned[bone] = rotations.multiply(above, rotations.from_rotvec(0.15 * np.sin(phases)))
        elif bone.follows:
            theirs = SKELETON.names.index(bone.follows)
            turned[bone] = demo[:, theirs]
            if bone.follows.startswith(("UpperArm", "Forearm", "Hand")):
                way = DEMO_REST.tail(theirs)[0] - DEMO_REST.heads[0, theirs]
                lowered = rotations.between(bone.tail - bone.head, way)
                turned[bone] = rotations.multiply(turned[bone], lowered)
        own = rotations.multiply(rotations.inverse(above), turned[bone])
        own = rotations.multiply(
            rotations.inverse(world[index]), rotations.multiply(own, world[index])
        )
        motion.rotations[:, index + 1] = own
    hips = bones.index(builder.roles["hips"])
    path = path * builder.leg / 0.84
    motion.translations[:, hips + 1] = rotations.rotate(rotations.inverse(world[hips]), path)
    return motion


def generate(recipe):
    """From a recipe, or from the seed of one."""
    recipe = recipe if isinstance(recipe, Recipe) else Recipe.drawn(recipe)
    builder = _Builder(recipe, random := np.random.default_rng([recipe.seed, 1]))
    root = builder.trunk()
    builder.limbs()
    builder.extras(root)
    bones, scale = builder.bones, 0.5 * 4 ** (recipe.build * 0.8)
    away = builder.has("far") * random.uniform(3, 200) * unit(random.normal(size=3) * (1, 1, 0))
    for bone, number in zip(bones, random.permutation(len(bones)), strict=True):
        if bone.parent and "ik_root" not in bone.name:
            bone.head, bone.tail = bone.head + away, bone.tail + away
        bone.name = bone.name if recipe.names else f"Bone.{number:03}"
    parents = [bones.index(bone.parent) if bone.parent else -1 for bone in bones]
    skeleton, world = _skeleton(bones, parents, recipe.tails, random)
    motion = Motion.at_rest(skeleton)
    if recipe.take != "none":
        motion = _performed(skeleton, world, bones, builder)
    skeleton = replace(
        skeleton, rest_offsets=skeleton.rest_offsets * scale, tips=skeleton.tips * scale
    )
    motion = replace(motion, skeleton=skeleton, translations=motion.translations * scale).map(
        np.array
    )
    motion.rotations[:, 0] = rotations.about(Z, random.uniform(-np.pi, np.pi))
    skinned = frozenset(bone.name for bone in bones if bone.deforms and builder.has("skin"))
    return Generated(recipe, motion, {role: b.name for role, b in builder.roles.items()}, skinned)
