"""What scripts can rely on: the operators with their arguments, and the batch's flags."""

import bpy

from smooth_and_segment.cli.flags import build_parser
from support.stage import ops


def properties(struct):
    return [each for each in struct.properties if each.identifier != "rna_type"]


def _described(prefix, struct):
    for each in properties(struct):
        name = f"{prefix}.{each.identifier}"
        yield f"{name} {each.type}"
        if each.type == "ENUM":
            yield from (f"{name} {item.identifier}" for item in each.enum_items)
        if each.type == "COLLECTION":
            yield from _described(name, each.fixed_type)


def surface():
    """One line for each thing offered."""
    lines = {flag for action in build_parser()._actions for flag in action.option_strings}
    for name in dir(ops):
        struct = getattr(ops, name).get_rna_type()
        if "INTERNAL" not in getattr(bpy.types, struct.identifier).bl_options:
            lines |= {name, *_described(name, struct)}
    return sorted(lines)


def _values(prefix, group):
    for each in properties(group.bl_rna):
        name, value = f"{prefix}.{each.identifier}", getattr(group, each.identifier)
        if each.type == "COLLECTION":
            for number, item in enumerate(value):
                yield from _values(f"{name}[{number}]", item)
        elif isinstance(value, bpy.types.PropertyGroup):
            yield from _values(name, value)
        elif group.is_property_set(each.identifier):
            is_array = getattr(each, "is_array", False)
            yield name, list(value) if is_array else getattr(value, "name", value)


def stored_settings():
    """Every registered property that has been given a value, on the scene and on objects."""
    owners = (bpy.context.scene, *bpy.data.objects)
    return dict(pair for owner in owners for pair in _values(owner.name, owner.smooth_segment))
