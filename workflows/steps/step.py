"""What a step is, what it is given, and what it makes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...algorithms.feet import contacts
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.progress import Progress
from ..options import Options

if TYPE_CHECKING:
    from ...algorithms.editing.following import Marks
    from ...algorithms.motion.model import Motion
    from ...algorithms.numerics.arrays import Array
    from ...scene.situation import Situation
    from ...scene.takes import Take
    from ...scene.timing import Timing
    from ...scene.writing import Splines

Settings = Mapping[str, Any]
UNBIND = "turn that off for now, or Export the take and work on the imported file"


@dataclass(frozen=True, eq=False)
class Given:
    take: Take  # as the steps before have left it
    marks: Marks
    origin_times: Array  # the second that each sample shows of the take at the stack's bottom
    scene: Situation
    read: Any  # what the step's `read` gave

    def require_free(self, bones: Iterable[int], limits_too: bool = False) -> None:
        """Refuses where keys would not decide the pose of one of these bones."""
        names = (self.take.rig.skeleton.names[bone] for bone in bones)
        if held := self.scene.held(names, limits_too):
            raise UserError(f'A constraint or driver moves "{held[0]}", so keys cannot: {UNBIND}')


@dataclass(frozen=True, eq=False)
class Made:
    motion: Motion
    note: str  # what was done, as a part of a sentence
    warnings: tuple[str, ...] = ()
    timing: Timing | None = None  # if it is another than the given take's; then `times` is needed
    times: Array | None = None  # the given take's second that each sample shows
    marks: Marks | None = None  # by default the given ones, which follow `times`
    mirrored: bool = False
    repeats: bool | None = None  # whether it plays as a loop; by default as the given take does
    splines: Splines | None = None  # keys in place of the samples
    tolerance: float = 0.0  # on a control rig, that of the keys which its controls get instead
    suffix: str = ""  # in place of the step's
    kept: Settings = field(default_factory=dict)  # joins the stored settings
    sets_scene_rate: bool = False
    found: Any = None  # for the operator or the report


@dataclass(frozen=True, eq=False)
class Step:
    name: str  # of its operator, and in stored recipes
    label: str
    description: str
    icon: str
    suffix: str  # for the result's name
    apply: Callable[[Given, Settings, Progress], Made]  # pure, and without Blender
    options: Options = field(default_factory=dict)
    kept: Settings = field(default_factory=dict)  # settings that have no control, with defaults
    read: Callable[[Take, Settings], Any] | None = None  # what else it needs from Blender
    cost: float = 1.0  # its time, in that of smoothing
    prefix: str | None = None  # of its flags and its keys in presets; by default its name
    in_batch: bool = True
    fits_scene: bool = False  # the scene's frame range follows its result

    def key(self, option: str) -> str:
        prefix = self.name if self.prefix is None else self.prefix
        is_bare = not prefix or (option in self.options and self.options[option].shared)
        return option if is_bare else f"{prefix}_{option}"

    def keyed_options(self) -> Options:
        return {self.key(name): option for name, option in self.options.items()}

    def completed(self, settings: Settings) -> dict[str, Any]:
        """With the default of whatever is missing, as in a recipe from before it was added."""
        return {**{name: o.default for name, o in self.options.items()}, **self.kept, **settings}


def contacts_of(take: Take) -> contacts.Contacts | None:
    """The stored contacts, else those found now. None for a rig without legs."""
    if take.contacts or not take.anatomy.legs:
        return take.contacts
    return contacts.find_contacts(take.motion, take.anatomy)


def leg_bones(take: Take) -> list[int]:
    return [bone for leg in take.anatomy.legs for bone in (leg.upper, leg.lower)]


def outside(timing: Timing) -> UserError:
    within = f"{timing.first:.0f} to {timing.last:.0f}"
    return UserError(f"The frame range holds nothing of the take: choose one within {within}")
