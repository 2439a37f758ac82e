"""Every tool that the hazard tests try. A tool joins them by one line in its group's list."""

from . import clean_up, constraints, crowd, editing, library, locomotion, retargeting, solving

GROUPS = (clean_up, editing, constraints, retargeting, solving, library, locomotion, crowd)
TOOLS = [tool for group in GROUPS for tool in group.TOOLS]
