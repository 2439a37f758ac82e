"""Follow Path, and the settings that it shares with Drive."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty
from bpy.types import Collection, Context, Object, PropertyGroup

from ...algorithms.motion.errors import UserError
from ...scene import sliders
from ...workflows import results
from ...workflows.job import Job, Outcome
from ...workflows.locomotion import travelling
from ..options import Options, panel_settings, with_options
from .examples import CLIPS, Travelling

ONCE: Any = {"SKIP_SAVE"}
PLACES = {
    "path": ("Path", "The curve to go along, from its first point"),
    "ground": ("Ground", "A gently sloping mesh to go over. Without one the floor is level"),
    "obstacles": ("Obstacles", "A collection of meshes to step over or duck under"),
    "leader": ("Leader", "An object for Drive to follow, animated or moved live by a gamepad"),
}
ROUTE = ("path", "ground", "obstacles")


def names(*which: str) -> Options:
    return {
        name: StringProperty(name=PLACES[name][0], description=PLACES[name][1], options=ONCE)
        for name in which
    }


def route_options() -> Options:
    return {
        "speed": FloatProperty(
            name="Speed",
            description="The pace on open stretches. Put keys on it in the panel to vary it",
            default=1.25,
            min=0,
            soft_max=6,
            precision=3,
            unit="VELOCITY",
        ),
        "gait": EnumProperty(
            name="Gait",
            description="Whether the character walks or runs",
            items=[
                ("AUTO", "By Speed", "Walk when slow and run when fast"),
                ("WALK", "Walk", "Walk, however fast"),
                ("RUN", "Run", "Run, however slowly"),
            ],
            options=set(),
        ),
        "from_standing": BoolProperty(
            name="Start", description="Start from standing", default=True, options=set()
        ),
        "to_standing": BoolProperty(
            name="Stop", description="Come to a stop at the end", default=True, options=set()
        ),
    }


@with_options(route_options())
class LocomotionSettings(PropertyGroup):
    path: PointerProperty(
        name=PLACES["path"][0],
        description=PLACES["path"][1],
        type=Object,
        poll=lambda settings, other: other.type == "CURVE",
    )
    ground: PointerProperty(
        name=PLACES["ground"][0],
        description=PLACES["ground"][1],
        type=Object,
        poll=lambda settings, other: other.type == "MESH",
    )
    obstacles: PointerProperty(
        name=PLACES["obstacles"][0], description=PLACES["obstacles"][1], type=Collection
    )
    leader: PointerProperty(name=PLACES["leader"][0], description=PLACES["leader"][1], type=Object)
    stick_x: FloatProperty(
        name="Stick X",
        description="While Drive runs, goes to the view's right. For a gamepad add-on to set",
        min=-1,
        max=1,
    )
    stick_y: FloatProperty(
        name="Stick Y",
        description="While Drive runs, goes away from the view. For a gamepad add-on to set",
        min=-1,
        max=1,
    )


def places_in_panel(context: Context, *which: str) -> dict[str, str]:
    panel = panel_settings(context).locomotion
    return {name: getattr(getattr(panel, name), "name", "") for name in which}


@with_options(CLIPS, names(*ROUTE), route_options())
class FollowPath(Travelling):
    """Walk or run along the curve with steps blended from the examples, in a new action"""

    bl_idname = "smooth_segment.follow_path"
    bl_label = "Follow Path"

    use_curve: BoolProperty(
        name="Speed Curve", description="Follow the keys on the panel's Speed", options=ONCE
    )

    def prepare(self, context: Context) -> None:
        panel = panel_settings(context).locomotion
        self.offer(**places_in_panel(context, *ROUTE))
        self.offer(**{name: getattr(panel, name) for name in route_options()})
        self.offer(use_curve=sliders.curve_of(panel, "speed") is not None)

    def work(self, context: Context) -> Job[Outcome]:
        panel, armature = panel_settings(context).locomotion, results.ready_armature()
        speed = sliders.curve_of(panel, "speed") if self.use_curve else self.speed
        if speed is None:
            raise UserError(
                "The Speed has no keys: point at it in the Locomotion panel and press I"
            )
        gait = None if self.gait == "AUTO" else travelling.Gait[self.gait]
        route = travelling.Route(self.path, speed, gait, self.from_standing, self.to_standing)
        around = travelling.Surroundings(self.ground, self.obstacles)
        return travelling.follow_path(armature, self.examples(armature), route, around)
