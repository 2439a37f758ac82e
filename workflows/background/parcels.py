"""Pickling a job's functions, with all that they refer to, between two runs of this add-on.

Blender's data stays at home and travels as a number. Only our own two processes read a parcel.
"""

import marshal
import pickle
from importlib import import_module
from pathlib import Path
from types import CellType, FunctionType
from typing import Any, BinaryIO, NoReturn

from bpy.types import bpy_struct

from ..files import move

PACKAGE = __name__.rsplit(".", 3)[0]  # an installed extension has another name than the worker's


class Absent:
    """In the worker, a piece of Blender's data."""

    def __init__(self, number: int) -> None:
        self.number = number

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f'A job\'s computation must not touch Blender, and asked for "{name}"')


class _Packer(pickle.Pickler):
    def __init__(self, file: BinaryIO, left: list[Any]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._left = left
        self._numbers: dict[int, int] = {}

    def persistent_id(self, value: Any) -> int | None:
        if isinstance(value, bpy_struct):
            if id(value) not in self._numbers:
                self._numbers[id(value)] = len(self._left)
                self._left.append(value)
            return self._numbers[id(value)]
        return value.number if isinstance(value, Absent) else None

    def reducer_override(self, value: Any) -> Any:
        """Pickle knows a function by its name, which an inner one lacks."""
        if not (isinstance(value, FunctionType) and "<" in value.__qualname__):
            return NotImplemented
        cells = enumerate(value.__closure__ or ())
        held = {index: cell.cell_contents for index, cell in cells if _is_filled(cell)}
        module = value.__globals__["__name__"].removeprefix(PACKAGE)
        state = held, value.__defaults__
        return _function, (marshal.dumps(value.__code__), module), state, None, None, _fill


def _is_filled(cell: CellType) -> bool:
    try:
        cell.cell_contents  # noqa: B018
    except ValueError:
        return False
    return True


def _function(compiled: bytes, module: str) -> FunctionType:
    code = marshal.loads(compiled)
    cells = tuple(CellType() for _ in code.co_freevars)
    return FunctionType(code, vars(import_module(module, PACKAGE)), closure=cells)


def _fill(function: FunctionType, state: tuple[dict[int, Any], Any]) -> None:
    held, function.__defaults__ = state
    for index, contents in held.items():
        function.__closure__[index].cell_contents = contents


class _Unpacker(pickle.Unpickler):
    def __init__(self, file: BinaryIO, left: list[Any] | None) -> None:
        self._sender, self._left = pickle.load(file), left
        super().__init__(file)

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith(f"{self._sender}."):
            module = PACKAGE + module.removeprefix(self._sender)
        return super().find_class(module, name)

    def persistent_load(self, number: int) -> Any:
        return Absent(number) if self._left is None else self._left[number]


def pack(value: Any, path: Path) -> list[Any]:
    """The file appears whole. Gives Blender's data that was left out."""
    left: list[Any] = []
    with (partial := path.with_suffix(".partial")).open("wb") as file:
        pickle.dump(PACKAGE, file)
        _Packer(file, left).dump(value)
    move(partial, path)
    return left


def unpack(path: Path, left: list[Any] | None = None) -> Any:
    """Deletes the file. `left` is what `pack` gave, where this parcel answers that one."""
    with path.open("rb") as file:
        value = _Unpacker(file, left).load()
    path.unlink()
    return value
