"""What the crowd's operators take, and the panel's settings that fill it in."""

from typing import Any

from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Collection, Context, Object

from ...algorithms.motion.errors import UserError
from ...workflows.crowd.order import Behaviour
from ..options import Options, panel_settings

PREFIX = "crowd_"
STILL: Any = set()  # cannot be animated
BEHAVIOURS = {
    Behaviour.GOAL: "Go to where the goal is now, and stay near it",
    Behaviour.FOLLOW: "Follow an animated object over the scene's frames, and stay where it stops",
    Behaviour.GATHER: "Come together in the middle of the crowd",
}
NAMED = {
    "goal": ("Goal", "The object to go to, or the leader to follow"),
    "obstacles": (
        "Obstacles",
        "A collection of meshes to keep out of. People also avoid those that move",
    ),
    "ground": (
        "Ground",
        "A gently sloping mesh for people to walk on. Without one the floor is level",
    ),
    "area": (
        "Start",
        "A mesh to scatter the crowd over. Without one it starts around the original",
    ),
    "other_area": ("Start", "A mesh over which half of the crowd starts, as a second stream"),
    "other_goal": ("Goal", "Where the second stream goes. Without one it shares the first's goal"),
    "rider": ("Rider", "Any object, facing -Y. Its copies fly as a flock, in place of people"),
}


def names(*which: str) -> Options:
    return {
        name: StringProperty(name=NAMED[name][0], description=NAMED[name][1], options={"SKIP_SAVE"})
        for name in which
    }


def variety(options: Any) -> Options:
    description = "How much individuals differ in pace, size, phase and start time"
    more: Any = {"min": 0, "max": 2, "default": 1, "options": options}
    return {"variety": FloatProperty(name="Variety", description=description, **more)}


def order(options: Any) -> Options:
    return {
        # No hard limits: a script should be refused, and not given another count.
        "count": IntProperty(
            name="Count",
            description="How many individuals there are",
            default=20,
            soft_min=1,
            soft_max=200,
            options=options,
        ),
        "behaviour": EnumProperty(
            name="Behaviour",
            description="What the crowd does. It avoids the obstacles in each case",
            items=[(each.name, each.value, text) for each, text in BEHAVIOURS.items()],
            options=options,
        ),
        "speed": FloatProperty(
            name="Speed",
            description="The usual pace. At 0 people walk as their examples do, and a flock "
            "covers six body lengths a second",
            min=0,
            soft_max=10,
            unit="VELOCITY",
            options=options,
        ),
        **variety(options),
        "seed": IntProperty(
            name="Seed", description="Another seed gives another crowd", min=0, options=options
        ),
    }


def evolution(options: Any) -> Options:
    return {
        "population": IntProperty(
            name="Population",
            description="How many networks compete in each generation",
            default=100,
            min=10,
            max=400,
            options=options,
        ),
        "generations": IntProperty(
            name="Generations",
            description="How many times the best networks breed",
            default=60,
            min=1,
            max=300,
            options=options,
        ),
    }


def settings() -> Options:
    pointers = {
        name: PointerProperty(
            type=Collection if name == "obstacles" else Object, name=label, description=text
        )
        for name, (label, text) in NAMED.items()
    }
    switches = {
        "kind": EnumProperty(
            name="Kind",
            description="Who travels",
            items=[
                ("PEOPLE", "People", "Copies of the armature walk on the ground"),
                ("FLOCK", "Flock", "Copies of any object fly in three dimensions"),
            ],
            options=STILL,
        ),
        "two_streams": BoolProperty(
            name="Second Stream",
            description="Half of the crowd has another start and goal",
            options=STILL,
        ),
    }
    every = pointers | switches | order(STILL) | evolution(STILL)
    return {PREFIX + name: option for name, option in every.items()}


def chosen(context: Context) -> dict[str, Any]:
    """The panel's settings as arguments."""
    panel = panel_settings(context)
    values = {name: getattr(panel, PREFIX + name) for name in order(STILL) | evolution(STILL)}
    values |= {name: getattr(getattr(panel, PREFIX + name), "name", "") for name in NAMED}
    if not panel.crowd_two_streams:
        values |= {"other_area": "", "other_goal": ""}
    if panel.crowd_kind == "PEOPLE":
        values["rider"] = ""
    elif not values["rider"]:
        raise UserError("No rider is chosen: pick the object that is to fly")
    return values
