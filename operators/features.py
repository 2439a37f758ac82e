"""The groups of tools that stand on the clean-up, by their names in menus."""

from ..workflows.steps import STEPS
from . import (  # noqa: F401
    clips,
    constraints,
    crowd,
    editing,
    faces,
    game_sets,
    library,
    locomotion,
    main_job,
    retargeting,
    segments,
    solving,
)
from .step_tools import TOOLS, plain_tool

NAMED = {
    "Edit": editing.FEATURE,
    "Fit to Scene": constraints.FEATURE,
    "Faces and Props": faces.FEATURE,
    "Retarget": retargeting.FEATURE,
    "Game Set": game_sets.FEATURE,
    "Solve Markers": solving.FEATURE,
    "Library": library.FEATURE,
    "Locomotion": locomotion.FEATURE,
    "Crowd": crowd.FEATURE,
}
FEATURES = tuple(NAMED.values())
# The steps for which none of the modules above declares an operator.
PLAIN_TOOLS = tuple(plain_tool(name) for name in STEPS if name not in TOOLS)
