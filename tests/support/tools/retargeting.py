import bpy

from smooth_and_segment.scene.armatures import select_only
from support.characters import add_character
from support.stage import ops

from .tool import Tool


class ThereAndBack(Tool):
    """To a plain figure and back, so that each hazard is met in the source and in the target."""

    def run(self, undoable=False):
        armature, arguments = bpy.context.object, self.arguments()
        ops.retarget(**arguments)
        select_only([bpy.data.objects[arguments["target"]]])
        result = ops.retarget("EXEC_DEFAULT", undoable, target=armature.name)
        select_only([armature])
        return result


# The new action is the target's, and takes no other curves from the source's.
APART = ("test_other_peoples_data_still_works",)
TOOLS = [
    ThereAndBack(
        "retarget",
        lambda: {"target": add_character().name},
        needs_feet=True,
        refuses_ik=True,
        looser=(("rest_along_one_axis", 0.03),),  # the usual pose stands in for the rest pose
        tested_apart=APART,
    ),
    Tool("keep_limbs_out", needs_feet=True, refuses_ik=True),
]
