from .tool import Tool, take_name


def its_own_arm():
    return {"source": take_name(), "part": "UPPER_BODY", "fit": "SCALE"}


NO_ARMS = ("test_a_rig_that_is_no_biped",)
TOOLS = [
    Tool("find_similar", lambda: {"frame_end": 60}, makes_action=False, tested_apart=NO_ARMS),
    Tool("splice", its_own_arm, tolerance=0.01, tested_apart=NO_ARMS),
]
