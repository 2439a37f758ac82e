"""How the hazard tests run a tool."""

from dataclasses import dataclass

import bpy

from support.stage import ops, refusal


@dataclass(frozen=True, eq=False)
class Tool:
    operator: str
    arguments: object = dict  # makes them and what else the tool needs, once the take is there
    keeps_time: bool = True  # and the poses, to a centimetre, with these arguments
    makes_action: bool = True
    needs_feet: bool = False
    refuses_ik: bool = False
    tolerance: float = 0.002  # metres between its results on two forms of one performance
    looser: tuple = ()  # pairs of a form and its tolerance
    tested_apart: tuple = ()  # hazard tests that do not fit it, for which it has its own

    def run(self, undoable=False):
        return getattr(ops, self.operator)("EXEC_DEFAULT", undoable, **self.arguments())

    def refusal(self):
        return refusal(getattr(ops, self.operator), **self.arguments())


def take_name():
    data = bpy.context.object.animation_data
    is_take = data.action and data.action_blend_type == "REPLACE"
    return (data.action if is_take else data.nla_tracks[0].strips[0].action).name
