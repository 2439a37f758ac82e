"""Fitting a take to the scene."""

from bpy.props import BoolProperty, PointerProperty

from ..feature import Feature
from ..running import redraw
from ..sequence_list import OVERRIDABLE
from .goal_list import AddGoal, GoalList, GoalRow, RemoveGoal, SolveGoals
from .tools import ChangeJump, FitSettings, Warp, WarpKey

FEATURE = Feature(
    classes=(
        *(FitSettings, WarpKey, GoalRow, GoalList),
        *(Warp, AddGoal, RemoveGoal, SolveGoals, ChangeJump),
    ),
    settings={
        "fit": PointerProperty(type=FitSettings),
        "show_balance": BoolProperty(
            name="Show Balance",
            description="Draw the centre of mass, its arc, the support and the ground's force",
            options=set(),
            update=lambda settings, context: redraw(),
        ),
    },
    armature={"goals": PointerProperty(type=GoalList, override=OVERRIDABLE)},
)
