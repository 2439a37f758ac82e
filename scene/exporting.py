"""FBX and glTF, written by Blender's exporters from plain copies in a scene of their own."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ..algorithms.formats.engines import Engine
from ..algorithms.formats.figures import Figure
from ..algorithms.motion.model import OBJECT
from ..algorithms.numerics.arrays import Array
from . import export_meshes, export_textures, export_tracks, formats
from .armatures import build_armature
from .belongings import Belongings
from .bodies import parts
from .export_tracks import Animation
from .rig import KINDS, data_path
from .skins import modifiers_of
from .slots import Slot
from .temporaries import Temporaries
from .watching import changed, pose_kept

STILL = 2e-5  # of a scale, a quaternion or the figure's extent: the noise of single precision


@dataclass(frozen=True, eq=False)
class Performer:
    armature: Object
    belongings: Belongings
    figure: Figure


def slots_for(armature: Object) -> list[Slot]:
    """Of every action that has curves for some of its bones."""
    paths = {bone.path_from_id() for bone in armature.pose.bones}
    slots = [Slot.find(action, armature) for action in bpy.data.actions]
    return [s for s in slots if any(c.data_path.rpartition(".")[0] in paths for c in s.curves())]


def write_with_blender(
    cast: Sequence[Performer],
    names: Sequence[str],
    path: Path,
    metres: float,
    engine: Engine | None,
) -> tuple[str, ...]:
    """`names` are those of the figures' clips in the file, and `metres` are in the figures' unit.

    The path's suffix says FBX or glTF. Gives the warnings.
    """
    rate, is_fbx = next(iter(cast[0].figure.clips.values())).motion.rate, formats.is_fbx(path)
    frame = bpy.context.scene.frame_current
    with ExitStack() as stack:
        for each in cast:
            stack.enter_context(pose_kept(each.armature))
            # What shapes a skin, such as a lattice, may hang from a bone.
            stack.enter_context(changed(each.armature.data, {"pose_position": "REST"}))
        bpy.context.view_layer.update()
        made = stack.enter_context(closing(Temporaries()))
        scene = made.add(bpy.data.scenes.new("Export"))
        scene.render.fps, scene.frame_current = max(round(rate), 1), frame
        scene.unit_settings.scale_length = metres
        stack.enter_context(_entered(scene))

        builder = _Builder(made, engine, is_fbx)
        animations = builder.build(cast)
        if is_fbx:
            scene.render.fps_base = scene.render.fps / rate
            export_tracks.for_fbx(made, animations, names)
            meshes = [each.data for each in scene.objects if each.type == "MESH"]
            builder.warnings += (
                f'The file of the image "{name}" is missing, so the FBX has only its name'
                for name in export_textures.name_apart(made, meshes)
            )
        else:  # this exporter misreads a base, but takes subframes
            export_tracks.for_gltf(made, animations, names, scene.render.fps / rate)
        scene.view_layers[0].update()
        scene.frame_set(export_tracks.REST_FRAME)
        formats.write(path, engine.space(path.suffix) if engine else None)
    return tuple(builder.warnings)


class _Builder:
    """Puts performers into the context's scene."""

    def __init__(self, made: Temporaries, engine: Engine | None, is_fbx: bool) -> None:
        self.made, self.engine, self.is_fbx = made, engine, is_fbx
        self.warnings: list[str] = []
        self.taken: list[str] = []

    def build(self, cast: Sequence[Performer]) -> list[Animation]:
        """The first animation is an armature's."""
        bones = [each.figure.skeleton.names[1:] for each in cast]
        if self.engine:
            bones = [tuple(self.engine.bone_names(names)) for names in bones]
        self.taken = [name for names in bones for name in names]
        return [a for each, names in zip(cast, bones, strict=True) for a in self._add(each, names)]

    def _name(self, original: Object, name: str = "") -> str:
        name = name or self.made.name_of(original)
        self.taken += self.engine.node_names([name], self.taken) if self.engine else [name]
        return self.taken[-1]

    def _add(self, performer: Performer, bones: tuple[str, ...]) -> Iterator[Animation]:
        armature, own, figure = performer.armature, performer.belongings, performer.figure
        skeleton, clips = figure.skeleton, list(figure.clips.values())
        name = self._name(armature, self.engine.top_name if self.engine else "")
        double, names = build_armature(replace(skeleton, names=("", *bones)), name)
        self.made.add(double.data, name)
        self.made.add(double, name)
        extent = float(np.abs(skeleton.rest_offsets).max() + skeleton.tips.max())
        _place(double, *(values[0, OBJECT] for values in clips[0].motion.arrays()))
        channels: list[dict[str, Array]] = [{} for _ in clips]
        for bone, new_name in enumerate(names):
            arrays = [[values[:, bone] for values in clip.motion.arrays()] for clip in clips]
            for found, more in zip(
                channels, _channels(double, new_name, arrays, extent), strict=True
            ):
                found |= more
        yield Animation(double, channels)

        renamed = dict(zip(skeleton.names, names, strict=True))
        deforming = {
            b.name: renamed[b.name]
            for b in armature.data.bones
            if b.use_deform and b.name in renamed
        }
        copies = [self._copy(mesh, double) for mesh in own.meshes()]
        for skin, copy in zip(own.skins, copies, strict=False):
            if any(each.use_bone_envelopes for each in modifiers_of(skin, armature)):
                self.warnings.append(
                    f'"{self.made.name_of(skin)}" is deformed by envelopes, and a file holds only '
                    "weights: parent it again, With Envelope Weights"
                )
            within = armature.matrix_world.inverted_safe() @ skin.matrix_world
            if figure.bind is None:
                copy.matrix_basis = within
            else:
                export_meshes.transform(copy, figure.bind @ np.array(within))
            export_meshes.skin_to(copy, double, deforming, names[1] if self.engine else None)
        for index, copy in enumerate(copies[len(own.skins) :]):
            copy.vertex_groups.clear()
            if figure.prop_scales:
                export_meshes.transform(copy, np.diag([*figure.prop_scales[index], 1]))
            arrays = [list(parts(clip.props[index])) for clip in clips]
            _place(copy, *(values[0] for values in arrays[0]))
            holder, channels = names[figure.holders[index]], _channels(copy, "", arrays, extent)
            # The glTF exporter misplaces an object that has keys and hangs from a bone, and
            # Blender's FBX importer drops the keys of a mesh whose parent is an armature.
            needs_socket = channels[0] and (holder or self.is_fbx)
            _hang(self._socket(copy) if needs_socket else copy, holder)
            if channels[0]:
                yield Animation(copy, channels)
        for index, copy in enumerate(copies):
            yield from _shapes(copy, [clip.shapes[index] for clip in clips])

    def _socket(self, prop: Object) -> Object:
        """An empty between the prop and its parent."""
        name = self._name(prop, f"{prop.name}_socket")
        socket = self.made.add(bpy.data.objects.new(name, None), name)
        bpy.context.scene.collection.objects.link(socket)
        socket.parent, prop.parent = prop.parent, socket
        return socket

    def _copy(self, mesh: Object, double: Object) -> Object:
        copy, is_unapplied = export_meshes.plain_copy(self.made, mesh, self._name(mesh))
        copy.parent = double
        if is_unapplied:
            self.warnings.append(
                f'The modifiers of "{self.made.name_of(mesh)}" give its shape keys different '
                "numbers of vertices, so it is written without the modifiers"
            )
        return copy


def _place(thing: Any, turn: Array, place: Array, scale: Array) -> None:
    thing.rotation_mode = "QUATERNION"
    thing.rotation_quaternion, thing.location, thing.scale = turn, place, scale


def _hang(copy: Any, bone: str) -> None:
    """From the bone's head, where Blender would use its tail."""
    if bone:
        copy.parent_type, copy.parent_bone = "BONE", bone
        copy.matrix_parent_inverse = Matrix.Translation(
            (0, -copy.parent.data.bones[bone].length, 0)
        )


def _channels(
    owner: Object, bone: str, clips: Sequence[Sequence[Array]], extent: float
) -> list[dict[str, Array]]:
    """Of each clip's rotations, translations and scales, those that any clip takes from the rest.

    A bone always has its rotation, and an object has all three or none.
    """
    paths = [data_path(bone, "QUATERNION", kind) for kind in KINDS]
    moves = []
    for kind, path in enumerate(paths):
        rest = np.array(owner.path_resolve(path))
        least = STILL * max(np.abs(rest).max(), extent if KINDS[kind] == "translation" else 0)
        moves.append(any(np.abs(arrays[kind] - rest).max() > least for arrays in clips))
    keyed = [True, *moves[1:]] if bone else [any(moves)] * 3
    return [
        {p: v for p, v, is_keyed in zip(paths, arrays, keyed, strict=True) if is_keyed}
        for arrays in clips
    ]


def _shapes(copy: Any, clips: Sequence[Array]) -> Iterator[Animation]:
    """A key that moves rests at zero, and any other where it stays."""
    shapes, every = copy.data.shape_keys, np.concatenate(clips)
    moves, paths = np.ptp(every, axis=0) > STILL, {}
    for index, block in enumerate(shapes.key_blocks if shapes else ()):
        block.mute, block.value = False, 0 if moves[index] else every[0, index]
        # glTF animates all of a mesh's keys together, and one without a curve would go to zero.
        if index and every[:, index].any():
            paths[index] = block.path_from_id("value")
    if moves[1:].any():
        yield Animation(shapes, [{p: rows[:, [i]] for i, p in paths.items()} for rows in clips])


@contextmanager
def _entered(scene: Scene) -> Iterator[None]:
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    before = window.scene, window.view_layer
    window.scene = scene
    try:
        with bpy.context.temp_override(window=window, scene=scene, view_layer=scene.view_layers[0]):
            yield
    finally:
        window.scene, window.view_layer = before
