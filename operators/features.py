"""The groups of tools that stand on the clean-up, by their names in menus."""

from . import constraints, crowd, editing, library, locomotion, retargeting, solving

NAMED = {
    "Edit": editing.FEATURE,
    "Fit to Scene": constraints.FEATURE,
    "Retarget": retargeting.FEATURE,
    "Solve Markers": solving.FEATURE,
    "Library": library.FEATURE,
    "Locomotion": locomotion.FEATURE,
    "Crowd": crowd.FEATURE,
}
FEATURES = tuple(NAMED.values())
