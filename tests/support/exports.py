"""Things to export, and what Blender shows of them."""

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from .stage import ops, performance, played, scene_state

MILLIMETRE = 1e-3


def export(path, **arguments):
    before = scene_state(), bpy.data.scenes.keys(), bpy.data.meshes.keys(), bpy.context.scene.name
    assert ops.export(filepath=str(path), **arguments) == {"FINISHED"}
    after = scene_state(), bpy.data.scenes.keys(), bpy.data.meshes.keys(), bpy.context.scene.name
    assert after == before
    return path


def walk(rate=30.0):
    return performance("walk", rate=rate).cut(int(rate), int(2 * rate))


def skin(armature, name="Body"):
    """A triangle at each bone's tail, which that bone alone moves, if it deforms."""
    bones = [bone for bone in armature.data.bones if bone.use_deform]
    corners = [(0, 0, 0), (0.05, 0, 0), (0, 0, 0.05)]
    points = [np.add(bone.tail_local, corner) for bone in bones for corner in corners]
    data = bpy.data.meshes.new(name)
    data.from_pydata(points, [], np.arange(len(points)).reshape(-1, 3).tolist())
    mesh = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(mesh)
    for index, bone in enumerate(bones):
        mesh.vertex_groups.new(name=bone.name).add(range(3 * index, 3 * index + 3), 1, "REPLACE")
    mesh.modifiers.new("Armature", "ARMATURE").object = mesh.parent = armature
    return mesh


def surface(name, frame):
    bpy.context.scene.frame_set(frame)
    mesh = next(each for each in bpy.data.objects if each.data == bpy.data.meshes[name])
    mesh = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([mesh.matrix_world @ vertex.co for vertex in mesh.data.vertices])


def apart(a, b):
    """How far two clouds of points are from being the same, in any order."""

    def farthest(points, others):
        tree = KDTree(len(others))
        for index, point in enumerate(others.tolist()):
            tree.insert(point, index)
        tree.balance()
        return max(tree.find(point)[2] for point in points.tolist())

    assert np.isfinite(a).all() and np.isfinite(b).all()
    return max(farthest(a, b), farthest(b, a))


def heads_of(armature, names, frames):
    """World positions (frames, names, 3)."""
    return played(armature, frames)[:, [armature.pose.bones.keys().index(n) for n in names], 0]


def seconds(frames):
    """Of a clip that starts at frame 1."""
    render = bpy.context.scene.render
    return [(frame - 1) * render.fps_base / render.fps for frame in frames]
