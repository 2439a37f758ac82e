"""One performance, stored in the many ways that files and rigs store it.

Each function takes a demo motion and gives an armature that plays the same world poses.
"""

from dataclasses import replace

import bpy
import numpy as np

from smooth_and_segment.algorithms.blending.travel import Carrier, move_travel
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.model import Skeleton
from smooth_and_segment.scene import keys, records, takes, writing
from smooth_and_segment.scene.slots import Slot
from support.stage import add, current

ALL_MODES = ["ZYX", "XYZ", "AXIS_ANGLE", "XZY", "YXZ", "QUATERNION", "YZX", "ZXY"]


def rewrite_curves(armature, change):
    """`change(curve, values)` edits each curve's values in place."""
    for curve in current(armature).curves():
        found = keys.read_keys(curve)
        change(curve, found[:, 1])
        keys.write_keys(curve, *found.T)


def flipped_signs(motion):
    def negate(curve, values):
        values[20:40] *= -1 if "quaternion" in curve.data_path else 1

    armature = add(motion)
    rewrite_curves(armature, negate)
    return armature


def in_modes(motion, modes=ALL_MODES):
    """The quaternion curves stay behind, stale, and Euler angles wrap at a half turn."""
    armature = add(motion)
    take = takes.current_take(armature)
    for number, bone in enumerate(armature.pose.bones):
        bone.rotation_mode = modes[number % len(modes)]
    rig = takes.live_rig(armature)
    curves = {
        c: rig.to_values(take.motion, c) for c in rig.channels() if c[0] and c[1] == "rotation"
    }
    writing.activate(armature, writing.derive(replace(take, rig=rig), "Modes", curves))

    def wrap(curve, values):
        if "euler" in curve.data_path:
            values[:] = (values + np.pi) % (2 * np.pi) - np.pi

    rewrite_curves(armature, wrap)
    return armature


def like_mixamo(motion):
    """Centimetres and Y up, on an object that is scaled and tilted."""
    skeleton, back = motion.skeleton, rotations.about(np.array([1.0, 0, 0]), -np.pi / 2)
    rests, offsets = skeleton.rest_rotations.copy(), skeleton.rest_offsets * 100
    rests[1], offsets[1] = rotations.multiply(back, rests[1]), rotations.rotate(back, offsets[1])
    skeleton = replace(
        skeleton, rest_rotations=rests, rest_offsets=offsets, tips=skeleton.tips * 100
    )
    armature = add(replace(motion, skeleton=skeleton, translations=motion.translations * 100))
    armature.scale, armature.rotation_euler.x = [0.01] * 3, np.pi / 2
    return armature


def with_bones(motion, names, parents, offsets, tips):
    """More bones, at rest, after the motion's own."""
    old, count = motion.skeleton, len(names)
    skeleton = Skeleton(
        (*old.names, *names),
        (*old.parents, *parents),
        np.vstack([old.rest_rotations, np.tile(rotations.IDENTITY, (count, 1))]),
        np.vstack([old.rest_offsets, offsets]),
        np.vstack([old.tips, tips]),
    )
    grown = motion.map(lambda values: np.concatenate([values, values[:, [0] * count]], axis=1))
    return replace(grown, skeleton=skeleton)


def travel_on_the_object(motion):
    return add(move_travel(motion, find_anatomy(motion), Carrier.OBJECT))


def with_a_root(motion):
    old = motion.skeleton
    tips = old.tips.copy()
    tips[0] = (0, 0.3, 0)
    skeleton = Skeleton.from_bones(
        ("Root", *old.names[1:]), old.parents, old.rest_offsets, tips, old.rest_rotations
    )
    return replace(motion.map(lambda values: values[:, [0, *range(len(old))]]), skeleton=skeleton)


def travel_on_a_root_bone(motion):
    rooted = with_a_root(motion)
    return add(move_travel(rooted, find_anatomy(rooted), Carrier.ROOT))


def far_from_the_root(motion):
    rooted = with_a_root(motion)
    rooted.skeleton.rest_offsets[1:3, 1] += (100, -100)
    return add(rooted)


def dressed(motion):
    """With two long plaits, a scarf, a skirt, a tail, and IK targets beside the hips."""
    own, names, parents, offsets = motion.skeleton.names, [], [], []
    for top, start, count, step in [
        *(("Head", (x, 0.1, 0.05), 7, -0.12) for x in (-0.08, 0.08)),
        *(("Neck", (x, 0, -0.06), 4, -0.2) for x in (-0.05, 0.05)),
        *(("Hips", (x, 0, z), 3, -0.25) for x in (-0.15, 0.15) for z in (-0.12, 0.12)),
        ("Hips", (0, 0, -0.1), 8, -0.13),
        *(("", (x, 0, 0.08), 1, 0.1) for x in (-0.09, 0.09)),
    ]:
        for link in range(count):
            parents.append(len(own) + len(names) - 1 if link else own.index(top))
            offsets.append((0, step, 0) if link else start)
            names.append(f"Extra {len(names)}")
    return with_bones(motion, names, parents, offsets, np.tile([0, 0.1, 0], (len(names), 1)))


def with_extra_chains(motion):
    return add(dressed(motion))


def with_busy_fingers(motion):
    """Sixty small bones that wriggle to their own rhythm."""
    names, parents = [], []
    for hand in ("Hand.L", "Hand.R"):
        for number in range(30):
            first = motion.skeleton.names.index(hand)
            parents.append(len(motion.skeleton) + len(names) - 1 if number % 3 else first)
            names.append(f"{hand} finger {number}")
    small = np.tile([0, 0.015, 0], (len(names), 1))
    motion = with_bones(motion, names, parents, small, small)
    seconds = np.arange(len(motion))[:, None] / motion.rate
    angles = 0.5 * np.sin(2 * seconds + np.arange(len(names))) * np.sin(seconds / 2) ** 2
    motion.rotations[:, -len(names) :] = rotations.about(np.array([1.0, 0, 0]), angles)
    return add(motion)


def rest_along_one_axis(motion):
    """Every bone but the hips rests in line with its parent, so the rest pose is no pose."""
    skeleton = motion.skeleton
    rests, turns = skeleton.rest_rotations.copy(), motion.rotations.copy()
    turns[:, 2:], rests[2:] = rotations.multiply(rests[2:], turns[:, 2:]), rotations.IDENTITY
    return add(replace(motion, skeleton=replace(skeleton, rest_rotations=rests), rotations=turns))


def position_and_scale_keys_everywhere(motion):
    armature = add(motion)
    take = takes.current_take(armature)
    for channel in take.rig.channels():
        for index, value in enumerate(
            take.rig.resting(channel) if channel not in take.curves else ()
        ):
            curve = take.slot.curve(take.rig.path(channel), index, "")
            keys.write_keys(curve, take.timing.frames(), np.full(len(motion), value))
    return armature


def odd_names(motion):
    """The armature's bones say nothing, or the wrong thing. `usual_names` gives their order."""
    styles = ["mixamorig7:{}", 'Bip01 "L" {}', "骨{}", "l_up_leg\\{}", "a.b[{}]"]
    names = [styles[number % 5].format(number) for number in range(1, len(motion.skeleton))]
    armature = add(replace(motion, skeleton=replace(motion.skeleton, names=("", *names))))
    armature["usual_names"] = dict(zip(motion.skeleton.names[1:], names, strict=True))
    return armature


def unstamped(motion):
    """As Blender's own importers leave an action."""
    armature = add(motion)
    records.forget(armature.animation_data.action)
    armature.animation_data.action.use_fake_user = False
    return armature


def sharing_an_action(motion):
    """The second of two armatures in one action, in a slot with another name."""
    other = add(motion.map(lambda values: values[::-1]), "Other")
    armature = add(motion)
    own, shared = current(armature), other.animation_data.action
    slot = Slot(shared, shared.slots.new("OBJECT", "Someone else"))
    shared.layers[0].strips[0].channelbag(slot.slot, ensure=True)
    for curve in own.curves():
        keys.write_keys(
            slot.curve(curve.data_path, curve.array_index, ""), *keys.read_keys(curve).T
        )
    slot.assign(armature.animation_data)
    bpy.data.actions.remove(own.action)
    return armature


def on_subframes(motion):
    """Five keys to a frame."""
    bpy.data.actions.new("Earlier work")
    bpy.context.scene.render.fps = round(motion.rate / 5)
    return add(motion)
