"""The flags and their help. Those of the steps come from the same table as the panel's settings."""

import argparse
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from ..algorithms.formats import engines
from ..algorithms.formats.arrays.layouts import LAYOUTS
from ..algorithms.motion.errors import UserError
from ..workflows import settings
from ..workflows.options import Option
from ..workflows.settings import STAGES
from .planning import SUFFIXES
from .reports import version
from .tasks import FORMATS

PROGRAM = "smooth-and-segment"
DESCRIPTION = "Smooths motion capture, cuts it into behaviours and lays it out in Blender's NLA."
EXAMPLES = f"""\
examples:
  {PROGRAM} --demo --auto --out out
  {PROGRAM} walk.bvh --out out --steps smooth --format bvh --strength 2
  {PROGRAM} shoot --auto --out clean --jobs 4 --format fbx --fps 30 --clips
  {PROGRAM} shoot --out clean --preset suit.json --lock-feet
  {PROGRAM} shoot --out hero --retarget hero.blend --format glb
  {PROGRAM} shoot --out game --game-set --retarget hero.fbx --engine unreal
  {PROGRAM} library --index
  blender -b --python batch.py -- shoot --auto --out clean

Open index.html in the output folder to see which takes need a look.
Exit status: 0 all done, 1 some input failed, 2 bad arguments, 130 stopped."""
TIMEOUT = 600.0  # seconds
SLOWEST, FASTEST = 1, 1000  # frames a second
GROUPS = {
    title: {name: option for name, option in options.items() if option.has_flag}
    for title, options in settings.GROUPS.items()
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}; see --help")


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def _some_of(choices: Sequence[str]) -> Callable[[str], tuple[str, ...]]:
    def convert(text: str) -> tuple[str, ...]:
        words = [word.strip().lower().replace("-", "_") for word in text.split(",")]
        for word in words:
            if word not in choices:
                raise argparse.ArgumentTypeError(f'"{word}" is none of {",".join(choices)}')
        return tuple(choice for choice in choices if choice in words)

    return convert


def _number(kind: type, least: float, most: float = math.inf) -> Callable[[str], Any]:
    def convert(text: str) -> Any:
        try:
            if least <= (value := kind(text)) <= most and value < math.inf:
                return value
        except ValueError:
            pass
        wanted = f"a {'whole ' * (kind is int)}number from {least:g}"
        end = f"to {most:g}" if most < math.inf else "up"
        raise argparse.ArgumentTypeError(f'"{text}" is not {wanted} {end}')

    return convert


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        PROGRAM,
        usage="%(prog)s (INPUT... | --demo) --out DIR [options]",
        description=DESCRIPTION,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {version()}")
    _add_main(parser.add_argument_group("what goes in and comes out").add_argument)
    _add_running(parser.add_argument_group("running").add_argument)
    listed: set[str] = set()  # some steps share settings
    for title, options in GROUPS.items():
        add = parser.add_argument_group(title).add_argument
        _add_settings(add, {name: each for name, each in options.items() if name not in listed})
        listed.update(options)
        if title == "smooth":
            add("--bone", action="append", metavar="NAME", help="Smooth only this bone; repeatable")
    return parser


def _add_main(add: Callable[..., object]) -> None:
    add(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help=f"A file ending in {' '.join(SUFFIXES)}, or a folder to search",
    )
    add("--demo", action="store_true", help="Work on a generated take")
    add("--out", metavar="DIR", help="The folder for the results")
    add(
        "--steps",
        type=_some_of(STAGES),
        metavar="LIST",
        help=f"Any of {', '.join(STAGES)}; they run in that order (default: smooth,segment,nla)",
    )
    add(
        "--format",
        type=_some_of(FORMATS),
        metavar="LIST",
        help=f"Any of {','.join(FORMATS)} (default: blend, or the engine's)",
    )
    add(
        "--engine",
        type=str.lower,
        choices=[name.lower() for name in engines.ENGINES],
        help="Write FBX and glTF as this game engine wants them",
    )
    add(
        "--fps",
        type=_number(float, SLOWEST, FASTEST),
        help="The rate of exported results (default: the input's)",
    )
    add("--clips", action="store_true", help="Also write one file for each behaviour")
    add(
        "--all-performers",
        action="store_true",
        help="Work on all animated armatures of a file, as one performance",
    )
    add("--retarget", metavar="RIG", help="Give every take to the character in this file")
    add("--bone-map", type=Path, metavar="FILE", help="A bone map preset for --retarget")
    add(
        "--game-set",
        action="store_true",
        help="Make one set of loops and one-shots of all inputs, for the --retarget character",
    )
    add("--index", action="store_true", help="Only index the folders, for the Library's search")
    add("--preset", type=Path, metavar="FILE", help="Settings from the panel; flags override them")
    add(
        "--life-size",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="Stand the figure upright, in metres (default: on)",
    )
    add(
        "--input-fps",
        type=_number(float, SLOWEST, FASTEST),
        metavar="FPS",
        help="The rate of .npy and .npz files that do not say (default: 30, or 20 for HumanML3D)",
    )
    add(
        "--joint-layout",
        type=str.lower,
        choices=["auto", *map(str.lower, LAYOUTS)],
        default="auto",
        help="The order of the joints in .npy and .npz files (default: the one that forms a body)",
    )


def _add_running(add: Callable[..., object]) -> None:
    add("--jobs", type=_number(int, 1), default=1, metavar="N", help="Inputs at once (default: 1)")
    add("--force", action="store_true", help="Also redo what is done, and replace edited files")
    add(
        "--timeout",
        type=_number(float, 0.1),
        default=TIMEOUT,
        metavar="SECONDS",
        help=f"Fail an input that makes no progress for this long (default: {TIMEOUT:g})",
    )
    add("--limits", type=_number(float, 1e-9), metavar="FACTOR", help="Multiply the size limits")
    add("--scheduler", metavar="ADDRESS", help="Hand the inputs to this Dask scheduler")
    add("--list", action="store_true", help="Print the name of each input's results, and stop")
    add("--only", metavar="NAME", help="Do only this line of --list, as one job of a render farm")


def _add_settings(add: Callable[..., object], options: Mapping[str, Option]) -> None:
    """They default to None, so that a preset shows through."""
    for name, option in options.items():
        shown = str(option.default).lower()
        form: dict[str, Any] = {"type": type(option.default), "metavar": "N"}
        if isinstance(option.default, bool):
            form, shown = {"action": argparse.BooleanOptionalAction}, ("off", "on")[option.default]
        elif option.choices:
            form = {"type": str.lower, "choices": [choice.lower() for choice in option.choices]}
        elif isinstance(option.default, str):
            form, shown = {"metavar": "NAME"}, "none"
        elif option.of_one_take:
            shown = "the take's"
        add(flag_of(name), help=f"{option.description} (default: {shown})", **form)
