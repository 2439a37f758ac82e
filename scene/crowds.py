"""The objects that make up a crowd: copies of a character, and the curves of their paths."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Collection, Object

from ..algorithms.numerics.arrays import Array
from . import records
from .armatures import leave_edit_modes, select_only
from .slots import Slot

SHELF: records.Field[str] = records.Field("crowd_shelf")  # on all that we put on one
MODEL: records.Field[str] = records.Field("crowd_model")  # on a scene


@dataclass(frozen=True)
class Shelf:
    """A collection whose contents each run replaces. Once it is renamed, it is the animator's."""

    name: str

    @property
    def _given_name(self) -> records.Field[str]:
        """Blender numbers the name if another scene has it."""
        return records.Field(f"collection {self.name}")

    def collection(self) -> Collection | None:
        scene = bpy.context.scene
        name = self._given_name.get(scene) or self.name
        inside = scene.collection.children_recursive
        return next((each for each in inside if each.name == name and not each.library), None)

    def ours(self) -> list[Object]:
        collection = self.collection()
        return (
            [o for o in collection.all_objects if SHELF.get(o) == self.name] if collection else []
        )

    def clear(self, stand_in: Object | None) -> None:
        """`stand_in` becomes the active object, if that is one of those removed."""
        objects, view_layer = self.ours(), bpy.context.view_layer
        if view_layer.objects.active in objects:
            leave_edit_modes()
            select_only([stand_in] if stand_in and stand_in.name in view_layer.objects else [])
        played = [each.animation_data for each in objects if each.animation_data]
        strips = (strip for data in played for track in data.nla_tracks for strip in track.strips)
        actions = {data.action for data in played} | {strip.action for strip in strips}
        owned = [
            each for each in {*actions, *(o.data for o in objects)} if each and SHELF.get(each)
        ]
        bpy.data.batch_remove(objects)
        bpy.data.batch_remove([each for each in owned if not each.users])

    def remove(self, stand_in: Object | None) -> None:
        self.clear(stand_in)
        collection = self.collection()
        if collection and not collection.all_objects and not collection.children:
            bpy.data.collections.remove(collection)

    def emptied(self, stand_in: Object) -> Collection:
        self.clear(stand_in)
        if not (collection := self.collection()):
            collection = bpy.data.collections.new(self.name)
            bpy.context.scene.collection.children.link(collection)
            self._given_name.set(bpy.context.scene, collection.name)
        return collection

    def claim(self, *blocks: ID) -> None:
        for block in blocks:
            SHELF.set(block, self.name)

    def give(self, copy: Object, slot: Slot) -> None:
        """The copy plays this action alone, which goes when the copy does."""
        silence(copy)
        slot.action.use_fake_user = False
        self.claim(slot.action)
        slot.assign(copy.animation_data_create())

    def copy_family(
        self, originals: list[Object], collection: Collection, tag: str
    ) -> list[Object]:
        """Copies that share their data with the originals, and point to each other as those do."""
        copies = {original: original.copy() for original in originals}
        for original, copy in copies.items():
            copy.name = f"{original.name[:48]} {tag}"
            if copy.parent in copies:
                kind, bone, inverse = (
                    copy.parent_type,
                    copy.parent_bone,
                    copy.matrix_parent_inverse.copy(),
                )
                copy.parent = copies[copy.parent]
                copy.parent_type, copy.parent_bone, copy.matrix_parent_inverse = kind, bone, inverse
            elif original != originals[0]:  # a skin without a parent would be left behind
                model, placed = (
                    originals[0],
                    original.matrix_world @ original.matrix_basis.inverted_safe(),
                )
                copy.parent, copy.parent_type = copies[model], "OBJECT"
                copy.matrix_parent_inverse = model.matrix_world.inverted_safe() @ placed
            for holder, name in _pointers(copy):
                if (target := getattr(holder, name, None)) in copies:
                    setattr(holder, name, copies[target])
            collection.objects.link(copy)
            self.claim(copy)
        return list(copies.values())


MEMBERS, PATHS = Shelf("Crowd"), Shelf("Crowd Paths")


def family(model: Object) -> list[Object]:
    """The object, the meshes that it deforms, and all that hangs from either."""
    bpy.context.view_layer.update()  # copies take their places from these
    skins = [
        other
        for other in bpy.context.scene.objects
        if any(
            each.type == "ARMATURE" and getattr(each, "object", None) == model
            for each in other.modifiers
        )
    ]
    below = [child for top in (model, *skins) for child in top.children_recursive]
    return list(dict.fromkeys([model, *skins, *below]))


def _pointers(thing: Any) -> Iterator[tuple[Any, str]]:
    bones = thing.pose.bones if thing.pose else ()
    for constraint in (each for owner in (thing, *bones) for each in owner.constraints):
        yield from ((constraint, name) for name in ("target", "pole_target"))
        yield from ((each, "target") for each in getattr(constraint, "targets", ()))
    for modifier in thing.modifiers:
        yield from ((modifier, name) for name in ("object", "target", "mirror_object"))
    for curve in thing.animation_data.drivers if thing.animation_data else ():
        yield from ((each, "id") for name in curve.driver.variables for each in name.targets)


def only_to_look_at(copies: list[Object]) -> None:
    for each in copies:
        each.hide_render = each.hide_select = True
        each.select_set(False)


def silence(thing: Object) -> None:
    """Takes the action and the strips from a copy. Its drivers stay."""
    if data := thing.animation_data:
        data.use_tweak_mode = False
        data.action, data.action_influence, data.action_blend_type = None, 1, "REPLACE"
        data.action_extrapolation = "HOLD"
        for track in list(data.nla_tracks):
            data.nla_tracks.remove(track)


def add_curve(name: str, points: Array, collection: Collection) -> Object:
    """`points` (count, 3, 3) holds each left handle, point and right handle, in the world."""
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    knots: Any = curve.splines.new("BEZIER").bezier_points
    knots.add(len(points) - 1)
    origin = points[0, 1]
    for part, values in zip(
        ("handle_left", "co", "handle_right"), points.swapaxes(0, 1), strict=True
    ):
        knots.foreach_set(part, (values - origin).astype(np.float32).ravel())
    for knot in knots:
        knot.handle_left_type = knot.handle_right_type = "ALIGNED"
    thing = bpy.data.objects.new(name, curve)
    thing.location, thing.hide_render = origin.tolist(), True
    collection.objects.link(thing)
    PATHS.claim(thing, curve)
    return thing


def remember(model: Object) -> None:
    """The animator goes on to select goals and curves, and still means this model."""
    MODEL.set(bpy.context.scene, model.name)


def remembered() -> Object | None:
    return bpy.context.scene.objects.get(MODEL.get(bpy.context.scene) or "")
