"""A generated Rigify human beside a plain skeleton of its body, as Blender plays them."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import playback

from ..algorithms.numerics.arrays import length
from ..scene import importing, takes
from ..scene.armatures import build_armature
from ..scene.timing import scene_fps
from .common import load, print_table
from .editing_playback import addon, ops
from .retargeting import retarget

# The solver's one fitted constant has seen none of these.
TAKES = ("locomotion/16_35.bvh", "actions/16_05.bvh", "actions/143_24.bvh")
SWITCHES = {
    "IK": {"IK_FK": 0.0, "pole_vector": False},
    "IK with poles": {"IK_FK": 0.0, "pole_vector": True},
    "FK": {"IK_FK": 1.0, "pole_vector": False},
}
MOST_FRAMES = 60


def rigify_human() -> Any:
    operators: Any = bpy.ops
    operators.preferences.addon_enable(module="rigify")
    operators.object.armature_human_metarig_add()
    operators.pose.rigify_generate()
    operators.object.mode_set(mode="OBJECT")
    return bpy.context.object


def run(captures: Path) -> None:
    with addon():
        rig = rigify_human()
        body = takes.live_rig(rig)
        twin = build_armature(body.skeleton, "Twin")[0]
        deforming = (bone.name for bone in rig.data.bones if bone.use_deform)
        # Of the pieces of a limb's bone, the first starts at the joint.
        pairs = {body.body_bone(name): name for name in sorted(deforming, reverse=True)}
        pairs = {own: name for own, name in pairs.items() if own in body.skeleton.names}
        theirs, ours = (
            [*map(twin.pose.bones.find, pairs)],
            [*map(rig.pose.bones.find, pairs.values())],
        )
        rows = []
        for name in TAKES:
            # At the scene's rate, so that each sample is on a frame.
            motion = replace(load(captures / name).cut(1).thinned(MOST_FRAMES), rate=scene_fps())
            source = importing.add_motion(motion, "Capture")[0]
            frames = range(1, len(motion) + 1)
            retarget(source, twin)
            wanted, row = playback.sample(twin, frames)[:, theirs], []
            for switches in SWITCHES.values():
                for bone in rig.pose.bones:
                    for key in switches.keys() & bone.keys():
                        bone[key] = switches[key]
                rig.update_tag()
                retarget(source, rig)
                row.append(
                    1000 * float(length(playback.sample(rig, frames)[:, ours] - wanted).max())
                )
            started = time.process_time()
            ops.mirror()
            rows.append([name, *row, 1000 * (time.process_time() - started) / len(frames)])
    header = ["take", *SWITCHES, "Mirror, ms of CPU a frame"]
    print_table("The worst deforming joint of a Rigify human, in mm", header, rows)
