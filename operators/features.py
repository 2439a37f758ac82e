"""The groups of tools that stand on the clean-up."""

from . import constraints, crowd, editing, library, locomotion, retargeting, solving

FEATURES = tuple(
    module.FEATURE
    for module in (editing, constraints, retargeting, solving, library, locomotion, crowd)
)
