"""Data that lasts for one export. It borrows the names that are to go in the file."""

from typing import Any

import bpy
from bpy.types import ID

COLLECTIONS = {"MESH": "meshes", "KEY": "shape_keys"}  # the others are the type and an s


class Temporaries:
    def __init__(self) -> None:
        self._blocks: list[ID] = []
        self._lenders: list[tuple[ID, str]] = []

    def add(self, block: Any, name: str | None = None) -> Any:
        self._blocks.append(block)
        if name is not None:
            kind = COLLECTIONS.get(block.id_type, f"{block.id_type.lower()}s")
            lender = getattr(bpy.data, kind).get((name, None))
            if lender and lender not in self._blocks:
                self._lenders.append((lender, name))
                lender.name = "Being exported"
            block.name = name
        return block

    def copy(self, original: Any, name: str | None = None) -> Any:
        """Without its animation, and by default with its name."""
        copy = self.add(original.copy(), name or self.name_of(original))
        if getattr(copy, "animation_data", None):
            copy.animation_data_clear()
        return copy

    def name_of(self, original: ID) -> str:
        """Also while it is lent."""
        return dict(self._lenders).get(original, original.name)

    def close(self) -> None:
        bpy.data.batch_remove(self._blocks)
        for lender, name in reversed(self._lenders):
            lender.name = name
