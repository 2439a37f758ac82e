"""A rendered crowd of mannequins, on its way through scattered boxes."""

from pathlib import Path
from typing import Any

import bmesh
import bpy
from mathutils import Matrix, Vector

from .common import PICTURES
from .crowd import FPS, set_up, stage
from .crowd_layouts import SITES
from .editing_playback import addon, ops

SECOND = 14


def paint(mesh: Any, *colour: float) -> None:
    material: Any = bpy.data.materials.new("Paint")
    material.diffuse_color = (*colour, 1)
    mesh.materials.append(material)


def mannequin(armature: Any) -> None:
    """A skinned mesh with an egg on each bone."""
    shape: Any = bmesh.new()
    weights, mesh = shape.verts.layers.deform.verify(), bpy.data.meshes.new("Mannequin")
    skin: Any = bpy.data.objects.new("Mannequin", mesh)
    for number, bone in enumerate(armature.data.bones):
        skin.vertex_groups.new(name=bone.name)
        is_trunk = abs(bone.tail_local.x) < 0.04 and "Neck" not in bone.name
        girth = 0.11 if is_trunk else min(0.065, 0.025 + bone.length / 9)
        egg = Matrix.Diagonal((girth, max(0.62 * bone.length, girth), girth, 1))
        place = bone.matrix_local @ Matrix.Translation((0, bone.length / 2, 0)) @ egg
        for vertex in bmesh.ops.create_icosphere(shape, subdivisions=2, radius=1, matrix=place)[
            "verts"
        ]:
            vertex[weights][number] = 1
    shape.to_mesh(mesh)
    mesh.shade_smooth()
    paint(mesh, 0.85, 0.25, 0.05)
    skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = armature
    bpy.context.scene.collection.objects.link(skin)


def draw(captures: Path) -> None:
    with addon():
        clips = stage(captures)
        scene: Any = bpy.context.scene
        mannequin(bpy.context.object)
        arguments = set_up(SITES["Scattered boxes"])
        ops.crowd(clips=clips, count=60, **arguments)
        bpy.data.objects["Mannequin"].hide_render = True
        bpy.data.objects[arguments["area"]].hide_render = True
        bpy.ops.mesh.primitive_plane_add(size=400)
        for box in bpy.data.collections[arguments["obstacles"]].objects:
            box.scale.z = 0.5
            paint(box.data, 0.1, 0.2, 0.35)
        sun: Any = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
        sun.data.energy, sun.rotation_euler = 2.5, (0.6, 0.3, 0.4)
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        scene.camera.location = (17, -19, 10)
        scene.camera.rotation_euler = Vector((-8.5, 19, -9.6)).to_track_quat("-Z", "Y").to_euler()
        for each in (sun, scene.camera):
            scene.collection.objects.link(each)
        scene.world = bpy.data.worlds.new("World")
        scene.world.color = (0.4, 0.45, 0.5)
        render = scene.render
        render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, True
        scene.cycles.max_bounces = 2
        render.resolution_x, render.resolution_y = 960, 480
        render.image_settings.file_format, render.filepath = "JPEG", str(PICTURES / "crowd.jpg")
        for name in dir(render):
            if name.startswith("use_stamp_"):  # or the file would name this computer
                setattr(render, name, False)
        scene.frame_set(SECOND * FPS)
        bpy.ops.render.render(write_still=True)
