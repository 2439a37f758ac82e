"""Ground: the take on its floor, level, and on a path that its feet agree with."""

from ...algorithms.feet import contacts as feet_contacts
from ...algorithms.feet import grounding
from ...algorithms.feet.settings import GroundSettings, Travel
from ...algorithms.numerics.deferred import np
from ...algorithms.numerics.progress import Progress
from ..job import counted
from ..options import Option
from . import floor
from .step import Given, Made, Settings, Step, leg_bones

PATHS = {
    "AUTO": ("Automatic", "Keep the captured path, unless the feet clearly contradict it"),
    "KEPT": ("Keep", "Never change the path, as for skating or a ride"),
    "FROM_STEPS": ("From Steps", "Work the path out from the steps, as for a walk on the spot"),
}
PATH = Option(
    "Path", "What is done with the travel over the ground", "AUTO", choices=PATHS, shared=True
)
OPTIONS = {
    "path": PATH,
    "level": Option(
        "Set Upright",
        "Take the tilt out of a capture that leans. A real slope stays",
        GroundSettings.level,
    ),
    "close_jumps": Option(
        "Close Jumps", "Close jumps and teleports of the root", GroundSettings.close_jumps
    ),
    "soles": Option(
        "Lay Soles",
        "Bend the legs where a planted foot is pitched, or off the floor",
        GroundSettings.soles,
    ),
    **floor.OPTIONS,
}


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    take, (wanted, skin) = given.take, given.read
    feet_contacts.require_feet(take.anatomy)
    given.require_free([*take.rig.skeleton.chain(take.anatomy.hips), *leg_bones(take)])
    chosen = GroundSettings(
        Travel[settings["path"]], settings["level"], settings["close_jumps"], settings["soles"]
    )
    contacts = take.contacts if given.marks.contacts_corrected else None
    grounded = grounding.ground(take.motion, take.anatomy, chosen, wanted, contacts, skin, progress)
    return Made(grounded.motion, _note(given, grounded), _doubts(given, grounded), found=grounded)


def _note(given: Given, grounded: "grounding.Grounded") -> str:
    way = "lowered" if grounded.offset > 0 else "raised"
    done = {
        f"{way} {given.scene.length(abs(grounded.offset))}": grounded.offset,
        f"tilted {np.degrees(grounded.tilt):.1f}°": grounded.tilt,
        "height steadied": grounded.drifted,
        f"travel scaled by {1 / grounded.scale:.2f}": grounded.travel is Travel.SCALED,
        "path steadied": grounded.travel is Travel.STEADIED,
        "path from the steps": grounded.travel is Travel.FROM_STEPS,
        f"{counted(len(grounded.jumps), 'jump')} closed": grounded.jumps,
        "soles laid flat": grounded.laid_soles,
    }
    listed = ", ".join(text for text, holds in done.items() if holds)
    return f"grounded ({listed})" if listed else "on the floor already"


def _doubts(given: Given, grounded: "grounding.Grounded") -> tuple[str, ...]:
    if not grounded.misses:
        return ()
    start, end = max(grounded.misses, key=lambda span: span[1] - span[0])
    first, last = map(given.take.timing.frame_at, (start, end))
    places = counted(len(grounded.misses), "place")
    return (
        f"A sole is still off the floor in {places}, longest in frames {first:.0f} to {last:.0f}.",
    )


STEP = Step(
    "ground",
    "Ground",
    "Put the take on the floor, upright, and on a path that its feet agree with, in a new action",
    "VIEW_PERSPECTIVE",
    "grounded",
    _apply,
    OPTIONS,
    read=floor.read,
)
