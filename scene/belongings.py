"""The meshes that go out with an armature, and what they do while it plays."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.numerics.arrays import Array
from . import company, keys, playback
from .skins import modifiers_of
from .slots import Slot
from .watching import changed, playing_alone

CARRYING = {"CHILD_OF", "COPY_TRANSFORMS", "COPY_LOCATION", "ARMATURE"}
SHAPED = {"MESH", "CURVE", "SURFACE", "FONT"}


@dataclass(frozen=True, eq=False)
class Prop:
    mesh: Object
    carrier: Object  # the mesh itself, or the empty that instances its collection
    holder: str  # a bone; empty for the armature's object
    within: Array = field(default_factory=lambda: np.eye(4))  # the mesh in the carrier's space


@dataclass(frozen=True, eq=False)
class Belongings:
    skins: tuple[Object, ...] = ()
    props: tuple[Prop, ...] = ()

    def meshes(self) -> list[Object]:
        return [*self.skins, *(prop.mesh for prop in self.props)]

    def moving_bones(self, armature: Object) -> set[str]:
        """Those that may move one of the meshes."""
        groups = {group.name for skin in self.skins for group in skin.vertex_groups}
        deforming = {bone.name for bone in armature.data.bones if bone.use_deform}
        return groups & deforming | {prop.holder for prop in self.props}


def of(armature: Object, loose: Collection[Object], but: Collection[Object]) -> Belongings:
    """`loose` are props that nothing attaches, and `but` has those that go with another."""
    objects = bpy.context.scene.objects
    skins = tuple(each for each in objects if each.type == "MESH" and _is_skin(each, armature))
    holders: dict[Object, str | None] = dict.fromkeys([armature, *skins, *loose], "")

    def holder(thing: Any) -> str | None:
        if thing not in holders:
            holders[thing] = None  # constraints may go round in a circle
            is_performer = thing.type == "ARMATURE" and playback.playing_slots(thing)
            links = [] if is_performer else _links(thing)
            found = (
                bone * (bone in armature.pose.bones) if to == armature else holder(to)
                for to, bone in links
            )
            holders[thing] = max(
                (bone for bone in found if bone is not None), key=bool, default=None
            )
        return holders[thing]

    props = []
    for thing in (each for each in objects if each not in skins and each not in but):
        if (bone := holder(thing)) is not None:
            props += [Prop(mesh, thing, bone, within) for mesh, within in _shown_by(thing)]
    return Belongings(skins, tuple(props))


def _is_skin(mesh: Object, armature: Object) -> bool:
    is_deformed_child = mesh.parent == armature and mesh.parent_type == "ARMATURE"
    return is_deformed_child or bool(modifiers_of(mesh, armature))


def _links(thing: Any) -> Iterator[tuple[Object, str]]:
    """The objects that carry it, each with a bone's name or none."""
    for each in thing.constraints:
        if each.enabled and each.type in CARRYING:
            for link in getattr(each, "targets", [each]):
                if link.target:
                    yield link.target, link.subtarget
    if thing.parent:
        yield thing.parent, thing.parent_bone * (thing.parent_type == "BONE")


def _shown_by(thing: Any) -> Iterator[tuple[Object, Array]]:
    if thing.type == "MESH" or (thing.type in SHAPED and _has_faces(thing)):
        yield thing, np.eye(4)
    if thing.instance_type == "COLLECTION" and (collection := thing.instance_collection):
        for member in collection.all_objects:
            place = np.array(member.matrix_world)
            place[:3, 3] -= collection.instance_offset
            yield from ((mesh, place @ within) for mesh, within in _shown_by(member))


def _has_faces(curve: Any) -> bool:
    try:
        return bool((mesh := curve.to_mesh()) and mesh.polygons)
    finally:
        curve.to_mesh_clear()


def steering(armature: Object) -> list[Object]:
    """Props with keys of their own, which the armature's bones follow by constraints."""
    found = []
    for bone in armature.pose.bones:
        for each in (c for c in bone.constraints if c.enabled and c.type in {"IK", *CARRYING}):
            thing = getattr(each, "target", None)
            while thing and thing.type == "EMPTY" and thing.parent:  # a grip on the prop
                thing = thing.parent
            is_seen = thing and thing.type != "ARMATURE" and not thing.hide_render
            if is_seen and company.playing(thing, company.OBJECT):
                found.append(thing)
    return found


def _blocks(mesh: Any) -> Any:
    shapes = mesh.type == "MESH" and mesh.data.shape_keys
    return shapes.key_blocks if shapes else ()


@contextmanager
def with_clip(armature: Object, own: Belongings, clip: Slot) -> Iterator[list[Object]]:
    """Has the faces and props play what goes with the clip.

    Gives those that have animation, but none for this clip. Meanwhile they keep still.
    """
    members = {member.owner: member for member in company.of(armature, clip)}
    things = {*own.meshes(), *(prop.carrier for prop in own.props), *company.attached(armature)}
    playing = (company.playing(thing, part) for thing in things for part in company.PARTS[:2])
    live = {member.owner: member for member in playing if member}
    with ExitStack() as stack:
        for owner, member in (live | members).items():
            if owner in members and not member.slot:
                continue  # the clip is the current take, and strips play beside it
            if member.part == company.SHAPES:
                stack.enter_context(_relaxed(owner))
            stack.enter_context(playing_alone(owner, member.slot if owner in members else None))
        yield [member.thing for owner, member in live.items() if owner not in members]


@contextmanager
def _relaxed(shapes: Any) -> Iterator[None]:
    """Keys that another take animates would stay where that take has left them."""
    curves = (curve for slot in playback.playing_slots(shapes) for curve in slot.curves())
    paths = {curve.data_path for curve in curves if keys.is_playing(curve)}
    with ExitStack() as stack:
        for block in shapes.key_blocks:
            if block.path_from_id("value") in paths:
                stack.enter_context(changed(block, {"value": 0}))
        yield


def watch(
    armature: Object, own: Belongings, frames: Array
) -> tuple[tuple[Array, ...], tuple[Array, ...]]:
    """The props' places and the meshes' shape keys as a `Clip` holds them, as all plays now.

    Stand-ins play in a scene of their own, so no skin is deformed and nothing is hidden.
    """
    values = [np.array([[block.value for block in _blocks(m)]], np.float32) for m in own.meshes()]
    shapes = [each.repeat(len(frames), axis=0) for each in values]
    faces = [(m.data, rows) for m, rows in zip(own.meshes(), shapes, strict=True) if rows.size]
    faces = [(data, rows) for data, rows in faces if data.shape_keys.animation_data]
    followed = [pair for p in own.props for pair in ((p.carrier, ""), (armature, p.holder))]
    places = {pair: np.empty((len(frames), 4, 4)) for pair in followed}
    with _stand_ins([data for data, _ in faces], list(places)) as (scene, followers):
        for sample, frame in enumerate(frames.round(4).tolist() if faces or places else ()):
            scene.frame_set(int(frame // 1), subframe=frame % 1)
            graph = scene.view_layers[0].depsgraph
            for follower, matrices in zip(followers, places.values(), strict=True):
                matrices[sample] = np.array(follower.evaluated_get(graph).matrix_world)
            for data, rows in faces:
                data.shape_keys.evaluated_get(graph).key_blocks.foreach_get("value", rows[sample])
    for mesh, rows in zip(own.meshes(), shapes, strict=True):
        rows[:, [block.mute for block in _blocks(mesh)]] = 0
    props = (
        np.linalg.pinv(np.nan_to_num(places[armature, prop.holder]))
        @ np.nan_to_num(places[prop.carrier, ""])
        @ prop.within
        for prop in own.props
    )
    return tuple(props), tuple(shapes)


@contextmanager
def _stand_ins(
    faces: Sequence[Any], followed: Sequence[tuple[Object, str]]
) -> Iterator[tuple[Any, list[Object]]]:
    """A scene with a bare object for each mesh, and an empty on each object or bone."""
    scene, render = bpy.data.scenes.new("Smooth & Segment"), bpy.context.scene.render
    scene.render.fps, scene.render.fps_base = render.fps, render.fps_base
    made = [bpy.data.objects.new("Stand-in", data) for data in (*faces, *[None] * len(followed))]
    try:
        for follower, (target, bone) in zip(made[len(faces) :], followed, strict=True):
            constraint: Any = follower.constraints.new("COPY_TRANSFORMS")
            constraint.target, constraint.subtarget = target, bone
        for each in made:
            scene.collection.objects.link(each)
        yield scene, made[len(faces) :]
    finally:
        bpy.data.batch_remove([scene, *made])
