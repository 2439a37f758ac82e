import bpy

from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.scene import takes
from support.markers import add_empties

from .tool import Tool


def markers_on_the_take():
    """On the joints and on the tails of the last bones, but not on fingers."""
    take = takes.current_take(bpy.context.object)
    poses, skeleton = forward(take.raw), take.rig.skeleton
    bones = [bone for bone, name in enumerate(skeleton.names) if name and "finger" not in name]
    paths = {skeleton.names[bone]: poses.heads[:, bone] for bone in bones}
    for bone in set(bones) - {skeleton.parents[bone] for bone in bones}:
        paths[f"{skeleton.names[bone]}_end"] = poses.tail(bone)
    return {"collection": add_empties(paths, take.timing.frames())}


# The new action comes from the markers alone, and takes no curve from the one that played.
APART = ("test_other_peoples_data_still_works",)
TOOLS = [Tool("solve_markers", markers_on_the_take, tested_apart=APART)]
