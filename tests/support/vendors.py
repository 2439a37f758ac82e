"""The demo figure as other programs would write it: their trees, names, units, axes and rates."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from smooth_and_segment.algorithms.demo.figure import SKELETON
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.formats.bvh import writing
from smooth_and_segment.algorithms.formats.bvh.model import POSITIONS, Bvh, Joint
from smooth_and_segment.algorithms.motion import eulers, rotations
from smooth_and_segment.algorithms.motion.kinematics import forward, world_rotations
from smooth_and_segment.algorithms.motion.model import Motion

REST = forward(Motion.at_rest(SKELETON))
X, Y, Z = np.eye(3)
ROLE_OF = {"Thigh": "thigh", "Shin": "shin", "Foot": "foot", "Toe": "toe"}
ROLE_OF |= {"UpperArm": "upper_arm", "Forearm": "forearm", "Hand": "hand"}


@dataclass(frozen=True)
class Vendor:
    """Chains are written from the top, as `name=bone`, or `name=bone@fraction` along that bone.

    `*` in a name stands for the side. A joint that starts with `+` is a side branch.
    """

    spine: str
    neck: str
    arm: str
    leg: str
    sides: tuple = ("Left", "Right")
    unit: float = 0.01
    up: str = "Y"
    rate: float = 30.0
    order: str = "ZXY"
    rest: str = "T"  # "T" pose, arms "down", or every bone "along" X
    positions: str = "root"  # or on "all" joints, or there as "zero"
    end_sites: float = 1.0  # of the true length
    fingers: int = 0  # joints in each
    ground_root: str = ""
    legs_from: int = 0  # the joint of the spine that they hang from
    arms_from: int = 0  # the joint of the neck that they hang from, counted from 1
    still_root: bool = False


MIXAMO = Vendor(
    "Hips=Hips Spine=Spine Spine1=Ribs Spine2=Chest",
    "Neck=Neck Head=Head HeadTop_End=Head@1",
    "*Shoulder=Shoulder *Arm=UpperArm *ForeArm=Forearm *Hand=Hand",
    "*UpLeg=Thigh *Leg=Shin *Foot=Foot *ToeBase=Toe *Toe_End=Toe@1",
    fingers=4,
    end_sites=0.0,
)
NEURON = Vendor(
    "Hips=Hips Spine=Spine Spine1=Ribs Spine2=Chest Spine3=Chest@.5",
    "Neck=Neck Head=Head",
    MIXAMO.arm,
    "*UpLeg=Thigh *Leg=Shin *Foot=Foot",
    rate=125.0,
    order="YXZ",
    positions="all",
    fingers=4,
)
VENDORS = {
    "mixamo": replace(
        MIXAMO,
        **{
            part: " ".join(f"mixamorig7:{joint}" for joint in getattr(MIXAMO, part).split())
            for part in ("spine", "neck", "arm", "leg")
        },
    ),
    "rokoko": Vendor(
        "Hips=Hips Spine1=Spine Spine2=Ribs Spine3=Chest Spine4=Chest@.5",
        "Neck=Neck Head=Head",
        MIXAMO.arm,
        "*Thigh=Thigh *Shin=Shin *Foot=Foot *Toe=Toe *ToeTip=Toe@1",
        rate=100.0,
        fingers=4,
        end_sites=0.0,
        ground_root="Root",
    ),
    "xsens": Vendor(
        "Hips=Hips Chest=Spine Chest2=Ribs Chest3=Chest Chest4=Chest@.5",
        "Neck=Neck Head=Head",
        "*Collar=Shoulder *Shoulder=UpperArm *Elbow=Forearm *Wrist=Hand",
        "*Hip=Thigh *Knee=Shin *Ankle=Foot *Toe=Toe",
        rate=240.0,
        order="YXZ",
    ),
    "mocopi": Vendor(
        "root=Hips torso_1=Hips@.5 torso_2=Spine torso_3=Spine@.5 torso_4=Ribs torso_5=Ribs@.5 "
        "torso_6=Chest torso_7=Chest@.7",
        "neck_1=Neck neck_2=Neck@.5 head=Head",
        "*_shoulder=Shoulder *_up_arm=UpperArm *_low_arm=Forearm *_hand=Hand",
        "*_up_leg=Thigh *_low_leg=Shin *_foot=Foot *_toes=Toe",
        sides=("l", "r"),
        rate=50.0,
        positions="all",
        end_sites=0.0,
    ),
    "neuron": NEURON,
    "zero positions": replace(NEURON, positions="zero", rate=60.0, fingers=0),
    "kinect": Vendor(
        "SpineBase=Hips SpineMid=Ribs SpineShoulder=Chest@.8",
        "Neck=Neck Head=Head",
        "Shoulder*=UpperArm Elbow*=Forearm Wrist*=Hand Hand*=Hand@.5 +Thumb*=Hand@.7 "
        "HandTip*=Hand@1",
        "Hip*=Thigh Knee*=Shin Ankle*=Foot Foot*=Toe",
        unit=1.0,
        end_sites=0.0,
    ),
    "lafan1": Vendor(
        MIXAMO.spine,
        "Neck=Neck Head=Head",
        MIXAMO.arm,
        "*UpLeg=Thigh *Leg=Shin *Foot=Foot *Toe=Toe",
        order="ZYX",
        rest="along",
        end_sites=0.0,
    ),
    "video": Vendor(
        "Hip=Hips Spine=Ribs Thorax=Chest@.8",
        "Neck=Head",
        "*Shoulder=UpperArm *Elbow=Forearm *Wrist=Hand",
        "*Hip=Thigh *Knee=Shin *Ankle=Foot",
        unit=0.001,
        up="Z",
        rate=30 / 1.001,
        end_sites=0.0,
        still_root=True,
    ),
    "biped": Vendor(
        "Bip01=Hips@-.01 Bip01~Pelvis=Hips Bip01~Spine=Hips@.6 Bip01~Spine1=Ribs "
        "Bip01~Spine2=Chest",
        "Bip01~Neck=Neck Bip01~Head=Head Bip01~HeadNub=Head@1",
        "Bip01~*~Clavicle=Shoulder Bip01~*~UpperArm=UpperArm Bip01~*~Forearm=Forearm "
        "Bip01~*~Hand=Hand",
        "Bip01~*~Thigh=Thigh Bip01~*~Calf=Shin Bip01~*~Foot=Foot Bip01~*~Toe0=Toe",
        sides=("L", "R"),
        unit=0.0254,
        up="Z",
        rest="along",
        legs_from=2,
        arms_from=1,
        end_sites=0.0,
    ),
    "twist in line": Vendor(
        MIXAMO.spine,
        "Neck=Neck Head=Head",
        "shoulder.*=Shoulder upper_arm.*=UpperArm upper_arm.*.001=UpperArm@.5 forearm.*=Forearm "
        "forearm.*.001=Forearm@.5 hand.*=Hand",
        "thigh.*=Thigh thigh.*.001=Thigh@.5 shin.*=Shin shin.*.001=Shin@.5 foot.*=Foot toe.*=Toe",
        sides=("L", "R"),
        unit=1.0,
        up="Z",
        rest="down",
        fingers=3,
    ),
    "twist aside": Vendor(
        "pelvis=Hips spine_01=Spine spine_02=Ribs spine_03=Chest",
        "neck_01=Neck head=Head",
        "clavicle_*=Shoulder upperarm_*=UpperArm +upperarm_twist_*=UpperArm@.5 lowerarm_*=Forearm "
        "+lowerarm_twist_*=Forearm@.5 hand_*=Hand",
        "thigh_*=Thigh +thigh_twist_*=Thigh@.5 calf_*=Shin +calf_twist_*=Shin@.5 foot_*=Foot "
        "ball_*=Toe",
        sides=("l", "r"),
        up="Z",
        rest="down",
        fingers=3,
        ground_root="root",
    ),
}


@dataclass(frozen=True, eq=False)
class Sample:
    bvh: Bvh
    roles: dict
    heads: dict  # each joint's true path, in metres with Z up

    def save(self, path):
        writing.write(self.bvh, path)
        return path


@dataclass(eq=False)
class _Joint:
    name: str
    parent: "_Joint | None"
    bone: int  # of the demo figure, which carries it
    place: np.ndarray  # in that figure's rest pose


def _tree(vendor):
    joints, roles = [], {}

    def chain(text, parent, side=0):
        made = []
        for word in text.split():
            name, _, carrier = word.lstrip("+").replace("~", " ").partition("=")
            carrier, _, fraction = carrier.partition("@")
            is_paired = carrier not in SKELETON.names
            bone = SKELETON.names.index(f"{carrier}.{'LR'[side]}" if is_paired else carrier)
            head, tail = REST.heads[0, bone], REST.tail(bone)[0]
            place = head + float(fraction or 0) * (tail - head)
            joints.append(_Joint(name.replace("*", vendor.sides[side]), parent, bone, place))
            if not fraction and carrier in (*ROLE_OF, "Hips", "Head"):
                role = f"{('left', 'right')[side]}_{ROLE_OF[carrier]}" if is_paired else carrier
                roles[role.lower()] = joints[-1].name
            if not word.startswith("+"):
                made.append(parent := joints[-1])
        return made

    if vendor.ground_root:
        joints.append(_Joint(vendor.ground_root, None, 0, np.zeros(3)))
    spine = chain(vendor.spine, joints[0] if joints else None)
    chest = [spine[-1], *chain(vendor.neck, spine[-1])][vendor.arms_from]
    for side in (1, 0):
        hand = chain(vendor.arm, chest, side)[-1]
        for finger in range(5 if vendor.fingers else 0):
            parent = hand
            for step in range(vendor.fingers):
                place = hand.place + 0.015 * (finger - 2) * Y - (0.08 + 0.03 * step) * Z
                name = f"{hand.name}_{finger}{step}"
                joints.append(parent := _Joint(name, parent, hand.bone, place))
        chain(vendor.leg, spine[vendor.legs_from], side)

    def line(joint):
        return [*line(joint.parent), joints.index(joint)] if joint else []

    return sorted(joints, key=line), roles


def _rest_turn(vendor, joint):
    """From the demo figure's rest pose to the file's, in the world."""
    name = SKELETON.names[joint.bone]
    direction = REST.tail(joint.bone)[0] - REST.heads[0, joint.bone]
    if vendor.rest == "along" and joint.bone:
        return rotations.between(direction, X)
    if vendor.rest == "T" and name.startswith(("UpperArm", "Forearm", "Hand")):
        return rotations.between(direction, X if name.endswith("L") else -X)
    return rotations.IDENTITY


@cache
def _performance(script, rate):
    motion = perform(script, rate).cut(int(rate / 2), int(3 * rate))
    undo_rest = rotations.inverse(world_rotations(Motion.at_rest(SKELETON)))
    return forward(motion).heads, rotations.multiply(world_rotations(motion), undo_rest)


@cache
def sample(name, scrambled=False, script="walk"):
    """2.5 s of the script. Scrambled names tell nothing."""
    vendor = VENDORS[name]
    joints, roles = _tree(vendor)
    if scrambled:
        numbers = np.random.default_rng(0).permutation(len(joints))
        names = {joint.name: f"骨{number}" for joint, number in zip(joints, numbers, strict=True)}
        roles = {role: names[name] for role, name in roles.items()}
        for joint in joints:
            joint.name = names[joint.name]
    bone_heads, moved = _performance((script,), vendor.rate)
    travel = bone_heads[:, 1] * (1, 1, 0)
    to_file = rotations.between(Z, Y if vendor.up == "Y" else Z)
    heads, turns, listed, columns = {}, {None: rotations.IDENTITY}, [], []

    def in_file(vector):
        return rotations.rotate(to_file, vector) / vendor.unit

    for joint in joints:
        parent, bone, rest_turn = joint.parent, joint.bone, _rest_turn(vendor, joint)
        head = bone_heads[:, bone] + rotations.rotate(
            moved[:, bone], joint.place - REST.heads[0, bone]
        )
        heads[joint] = head + travel * ((not bone) - vendor.still_root)
        if parent and parent.bone:  # rigid, also where the vendor leaves out a bone between
            reach = rotations.rotate(moved[:, parent.bone], joint.place - parent.place)
            heads[joint] = heads[parent] + reach
        turn = rotations.multiply(moved[:, bone], rotations.inverse(rest_turn))
        turns[joint] = rotations.multiply(
            rotations.multiply(to_file, turn), rotations.inverse(to_file)
        )
        undo = rotations.inverse(turns[parent])
        position = rotations.rotate(undo, in_file(heads[joint] - heads.get(parent, 0)))
        offset = joint.place
        if parent:
            offset = rotations.rotate(_rest_turn(vendor, parent), joint.place - parent.place)
        channels = tuple(f"{axis}rotation" for axis in vendor.order)
        if not parent or not parent.bone or vendor.positions != "root":
            channels = POSITIONS + channels
            columns.append(position * (not parent or vendor.positions != "zero"))
        angles = eulers.from_quats(rotations.multiply(undo, turns[joint]), vendor.order[::-1])
        columns.append(np.degrees(angles)[:, ["XYZ".index(axis) for axis in vendor.order]])
        site = None
        if all(other.parent is not joint for other in joints):
            site = REST.tail(bone)[0] - joint.place if joint.place[2] else 0.02 * -Y
            site = tuple(in_file(rotations.rotate(rest_turn, site)) * vendor.end_sites)
        above = joints.index(parent) if parent else -1
        listed.append(Joint(joint.name, above, tuple(in_file(offset)), channels, site))
    bvh = Bvh(tuple(listed), vendor.rate, np.hstack(columns))
    return Sample(bvh, roles, {joint.name: head for joint, head in heads.items()})
