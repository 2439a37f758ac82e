import bpy

from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.scene import takes
from support.stage import ops

from .tool import Tool

SECOND = 2.5


def the_hand():
    """Its name, and a frame with its place then."""
    armature = bpy.context.object
    take = takes.current_take(armature)
    names = take.rig.skeleton.names
    name = armature.get("usual_names", {}).get("Hand.R", "Hand.R")
    bone, at = names.index(name) if name in names else -1, round(SECOND * take.timing.rate)
    at = min(at, take.timing.count - 1)
    return (
        names[bone],
        take.timing.frames()[at],
        forward(take.motion.cut(at, at + 1)).heads[0, bone],
    )


def a_nudge():
    if bpy.context.object.animation_data.use_tweak_mode:
        return {}
    bone, frame, place = the_hand()
    return {"bone": bone, "frame": frame, "target": (*place[:2], place[2] + 0.004)}


def a_light_weight():
    if bpy.context.object.animation_data.use_tweak_mode:
        return {}
    timing = takes.current_take(bpy.context.object).timing
    start, end = (round(timing.frame_at(min(at, timing.seconds()[-1]))) for at in (2, 3))
    return {"weight": 0.5, "use_range": True, "frame_start": start, "frame_end": end}


class WithAGoal(Tool):
    def run(self, undoable=False):
        bone, frame, place = the_hand()
        bpy.context.object.smooth_segment.goals.rows.clear()
        first = round(frame)
        ops.add_goal(kind="PIN", bone=bone, frame_start=first, frame_end=first)
        ops.add_goal(kind="ABOVE", bone=bone, height=place[2] - 1)
        return super().run(undoable)

    def refusal(self):
        if ops.add_goal.poll():
            ops.add_goal(kind="ABOVE")
        return super().refusal()


TOOLS = [
    Tool("warp", a_nudge, refuses_ik=True),
    WithAGoal("solve_goals", refuses_ik=True),
    Tool("make_physical", a_light_weight, needs_feet=True, refuses_ik=True),
]
