import bpy

from .tool import Tool, take_name


def itself():
    return {"reference": take_name()}


def two_shares():
    return {"clips": [{"name": take_name(), "weight": weight} for weight in (0.7, 0.3)]}


def a_verb():
    verbs = bpy.context.scene.smooth_segment.edit.verbs
    verbs.clear()
    verb = verbs.add()
    verb.adverbs.add().value = 0.3
    for place in (0, 1):
        example = verb.examples.add()
        example.action, example.place[0] = bpy.data.actions[take_name()], place
    return {}


# A verb is read and mixed by the code of the blend, which is tried on every form.
LIKE_A_BLEND = ("test_the_form_of_a_take_does_not_change_the_result",)
ON_THE_LEFT_ARM = (
    "test_a_punch_keeps_its_speed_and_time_and_does_not_ring",
    "test_sparse_bezier_curves_of_unequal_length_are_read_as_they_play",
)

TOOLS = [
    Tool("retime", lambda: {"speed": 1.05}, keeps_time=False),
    Tool("time_warp", itself, tolerance=0.01),
    Tool("blend", two_shares, keeps_time=False, tolerance=0.01),
    Tool("bake_verb", a_verb, keeps_time=False, tested_apart=LIKE_A_BLEND),
    Tool("equalize", lambda: {"mid": 1.02, "high": 0.98}),
    Tool("mirror", needs_feet=True, tested_apart=ON_THE_LEFT_ARM),
]
