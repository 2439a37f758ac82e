"""What kind of motion an .npy or .npz file holds, if any."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ...motion.errors import UserError
from ..capture import Capture
from ..settings import Reading
from ..tracks import PointTracks
from . import joints, keys, smpl
from .joints import CLEARLY_BETTER, WORST_BODY, Joints
from .layouts import LAYOUTS
from .stored import NoMotion, Stored, opened, pickled

USUAL_RATE = 30.0
MOST_TRIED = 20  # arrays without a telling key, whose values are looked at
JOINT_WORDS = ("joint", "keypoint", "position", "kp3d", "j3d", "landmark")


def read(path: Path, reading: Reading) -> Capture | PointTracks:
    with opened(path) as arrays:
        found = _find(arrays, reading, path.name)
        stated = keys.stated_rate(keys.plain(arrays), path.name)
        rate, warnings = stated or reading.rate or _usual_rate(found), []
        if not (stated or reading.rate):
            warnings.append(
                f"{path.name} does not say its rate, so {rate:g} fps is assumed: if that is wrong, "
                "import it again with its Frame Rate (--input-fps)"
            )
        if isinstance(found, smpl.Parameters):
            capture = smpl.read(found, rate, reading.life_size, path.name)
            return replace(capture, warnings=(*warnings, *capture.warnings))
    best = _settled(found, path.name)
    if best.misfit > WORST_BODY:
        warnings.append(
            f"In {best.layout.label}'s order, {path.name} is unlike a body: check Layout"
        )
    tracks = joints.to_tracks(best, rate, path.name)
    return replace(tracks, warnings=(*warnings, *tracks.warnings))


def survey(path: Path, reading: Reading) -> tuple[float | None, bool]:
    """The rate that would be assumed, if any, and whether the layout must be chosen.

    Raises `NoMotion` for a file that holds none.
    """
    with opened(path) as arrays:
        found = _find(arrays, reading, path.name)
        stated = keys.stated_rate(keys.plain(arrays), path.name)
    is_open = isinstance(found, list) and len(_rivals(found)) > 1
    return None if stated else _usual_rate(found), is_open


def _usual_rate(found: smpl.Parameters | list[Joints]) -> float:
    return found[0].layout.rate if isinstance(found, list) else USUAL_RATE


def _find(
    arrays: Mapping[str, Stored], reading: Reading, name: str
) -> smpl.Parameters | list[Joints]:
    """Parameters, or the ways to read joints. Of the two in one file, parameters say more."""
    named = keys.plain(arrays)
    parameters = smpl.find(named)
    if parameters and (parameters.travel or len(parameters.parts) > 1):
        return parameters
    # A "pose" alone may as well be positions.
    tried = [next(iter(parameters.parts.values())).stored] if parameters else _likeliest(named)
    for stored in tried:
        found = joints.readings(stored, name)
        if bodies := [j for j in found if j.misfit <= WORST_BODY and not joints.is_flat(j)]:
            return [each for each in found if each.layout is LAYOUTS.get(reading.layout)] or bodies
        if parameters := parameters or smpl.find_unnamed(stored, name):
            return parameters
        if chosen := [each for each in found if each.layout is LAYOUTS.get(reading.layout)]:
            return chosen
    if any(each.dtype.hasobject for each in arrays.values()):
        raise pickled(name)
    shown = [f"{key:.20} {each.shape}".strip() for key, each in list(arrays.items())[:4]]
    listed = "".join(c if c.isprintable() else "?" for c in ", ".join(shown)) or "nothing"
    raise NoMotion(
        f"{name} holds no motion, but {listed}{' and more' * (len(arrays) > 4)}: it takes SMPL's "
        '"poses", or a whole body\'s 17, 22, 24 or 33 joints in 3D'
    )


def _likeliest(named: Mapping[str, Stored]) -> list[Stored]:
    def doubt(key: str) -> tuple[bool, bool, bool]:
        is_other = any(word in key for word in ("2d", "vel", "rot", "local", "cam"))
        return is_other, not any(word in key for word in JOINT_WORDS), "world" not in key

    return [named[key] for key in sorted(named, key=doubt) if named[key].shape[1:]][:MOST_TRIED]


def _rivals(found: list[Joints]) -> list[str]:
    close = [each for each in found if each.misfit < found[0].misfit + CLEARLY_BETTER]
    return list(dict.fromkeys(each.layout.label for each in close))


def _settled(found: list[Joints], name: str) -> Joints:
    if len(rivals := _rivals(found)) > 1:
        raise UserError(
            f"The joints of {name} may be in the order of {' or '.join(rivals)}: "
            "choose its Layout (--joint-layout)"
        )
    return found[0]
