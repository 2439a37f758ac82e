"""Fitting a take to the scene."""

from bpy.props import PointerProperty

from ..feature import Feature
from ..sequence_list import OVERRIDABLE
from .goal_list import AddGoal, GoalList, GoalRow, RemoveGoal, SolveGoals
from .tools import ChangeJump, FitSettings, Warp, WarpKey

FEATURE = Feature(
    classes=(
        *(FitSettings, WarpKey, GoalRow, GoalList),
        *(Warp, AddGoal, RemoveGoal, SolveGoals, ChangeJump),
    ),
    settings={"fit": PointerProperty(type=FitSettings)},
    armature={"goals": PointerProperty(type=GoalList, override=OVERRIDABLE)},
)
