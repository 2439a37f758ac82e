"""Textures for FBX, which knows an image only by the name of its file."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Mesh

from .temporaries import Temporaries

SIGNATURES = {b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg", b"RIFF": ".webp", b"v/1\x01": ".exr"}
SUFFIXES = {*SIGNATURES.values(), ".jpeg", ".tga", ".tif", ".tiff", ".bmp", ".dds", ".hdr", ".psd"}


def name_apart(made: Temporaries, meshes: Iterable[Mesh]) -> list[str]:
    """Gives the meshes copies of their materials, whose images are packed under names of their own.

    Returns the names of the images whose files are missing.
    """
    materials: dict[Any, Any] = {}
    for mesh in meshes:
        for index, material in enumerate(mesh.materials):
            if material and material.node_tree:
                materials[material] = materials.get(material) or made.copy(material)
                mesh.materials[index] = materials[material]
    nodes = [node for each in materials.values() for node in each.node_tree.nodes]
    nodes = [node for node in nodes if node.type == "TEX_IMAGE" and node.image]
    packed = {image: _packed(made, image) for image in dict.fromkeys(n.image for n in nodes)}
    taken: set[str] = set()
    for original, image in ((a, b) for a, b in packed.items() if b):
        image.filepath_raw = "//" + _file_name(made.name_of(original), image, taken)
    for node in nodes:
        node.image = packed[node.image] or node.image
    return [made.name_of(original) for original, image in packed.items() if not image]


def _packed(made: Temporaries, original: Any) -> Image | None:
    """With what was painted on it and not yet saved."""
    if original.is_dirty or original.source == "GENERATED":
        name = made.name_of(original)
        image = made.add(bpy.data.images.new(name, *original.size, alpha=True), name)
        pixels: Any = np.empty(len(original.pixels), np.float32)
        original.pixels.foreach_get(pixels)
        image.pixels.foreach_set(pixels)
    else:
        image = made.copy(original)
    if not image.packed_file:
        with suppress(RuntimeError):
            image.pack()
    return image if image.packed_file else None


def _file_name(name: str, image: Any, taken: set[str]) -> str:
    """That of its file, or else its own; with a number if another has it."""
    stem, dot, ending = (bpy.path.basename(image.filepath) or name).rpartition(".")
    head = image.packed_file.data[:4]
    known = [suffix for start, suffix in SIGNATURES.items() if head.startswith(start)]
    if not (dot and f".{ending.lower()}" in SUFFIXES):
        stem, ending = stem + dot + ending, "png"
    stem, suffix = re.sub(r'[<>:"/\\|?*]', "_", stem), known[0] if known else f".{ending}"
    found, number = stem, 1
    while found.casefold() in taken:
        found = f"{stem}_{(number := number + 1)}"
    taken.add(found.casefold())
    return found + suffix
