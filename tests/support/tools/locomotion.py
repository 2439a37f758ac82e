from support.paths import add_path

from .tool import Tool, take_name


def a_bend():
    return {"clips": [{"name": take_name()}], "path": add_path([0, 2, 4 + 1j]), "speed": 1.0}


# The new action is made of steps, at the scene's rate, and takes no curve from what played.
APART = (
    "test_other_peoples_data_still_works",
    "test_the_rate_does_not_change_the_result",
)
TOOLS = [
    Tool(
        "follow_path",
        a_bend,
        keeps_time=False,
        needs_feet=True,
        tolerance=0.005,
        looser=(("rest_along_one_axis", 0.05),),
        tested_apart=APART,
    )
]
