"""Curves and boxes to travel along and around."""

import bpy
import numpy as np


def linked(name, data=None, collection=None):
    made = bpy.data.objects.new(name, data)
    (collection or bpy.context.scene.collection).objects.link(made)
    return made


def add_path(places, name="Path"):
    """A poly curve through complex places."""
    curve = bpy.data.curves.new(name, "CURVE")
    points = curve.splines.new("POLY").points
    points.add(len(places) - 1)
    for point, place in zip(points, np.asarray(places, complex), strict=True):
        point.co = (place.real, place.imag, 0, 1)
    return linked(name, curve).name


def add_box(middle, size, collection="Obstacles"):
    if collection not in bpy.data.collections:
        bpy.context.scene.collection.children.link(bpy.data.collections.new(collection))
    corners = (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * size
    mesh = bpy.data.meshes.new("Box")
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    mesh.from_pydata(corners.tolist(), [], sides)
    box = linked("Box", mesh, bpy.data.collections[collection])
    box.location = middle
    return box


def flat(points):
    return points[..., 0] + 1j * points[..., 1]


def inside(points, middle, size):
    return (np.abs(points - middle) < np.divide(size, 2)).all(axis=-1)
