import tempfile
from pathlib import Path

from .tool import Tool, take_name


def twice():
    return {"clips": [{"name": take_name()}] * 2}


def a_file():
    return {"filepath": str(Path(tempfile.gettempdir(), "hazard.bvh"))}


def an_arm():
    return {"part": "LEFT_ARM", "frame_start": 20, "frame_end": 22}


NO_ARMS = ("test_a_rig_that_is_no_biped",)
TOOLS = [
    Tool("clean_up", tolerance=0.01),
    Tool("clean_up", lambda: {"auto": True}, makes_action=False, tolerance=0.01),
    Tool("diagnose", makes_action=False),
    Tool("restore", refuses_ik=True),
    Tool("fill", an_arm, tolerance=0.01, tested_apart=NO_ARMS),
    Tool("smooth", tolerance=0.01),
    Tool("segment", makes_action=False),
    Tool("build_nla", makes_action=False),
    Tool("ground", needs_feet=True, refuses_ik=True),
    # A contact may begin a frame earlier, and without a rest pose the soles are known less well.
    Tool(
        "lock_feet",
        tolerance=0.005,
        looser=(("rest_along_one_axis", 0.01),),
        needs_feet=True,
        refuses_ik=True,
    ),
    Tool("find_contacts", makes_action=False, needs_feet=True),
    Tool("reduce_keys", lambda: {"tolerance": 0.001}, tolerance=0.004),
    Tool("make_clips", makes_action=False),
    Tool("trim", lambda: {"frame_start": 1, "frame_end": 9999}),
    Tool("move_travel", lambda: {"to": "OBJECT"}),
    Tool("make_loop", keeps_time=False, tolerance=0.01),
    # With another size, the landing on which it starts may be found a frame earlier.
    Tool(
        "make_loop",
        lambda: {"cycles": 2, "to_origin": True},
        keeps_time=False,
        tolerance=0.01,
        looser=(("with_busy_fingers", 0.1),),
    ),
    Tool("sequence", twice, keeps_time=False, tolerance=0.01),
    Tool("bake"),
    Tool("export", a_file, makes_action=False),
]
