"""Which clips a take is good for, whether each should loop, and what it is called."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..learned.actions import NAMES
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.filters import blur
from ..segmentation.model import Behaviour, Segment, Segmentation

GAITS = {"walk", "run", "jog", "sprint", "sneak", "strafe", "crawl", "march", "limp"}
LOOPED = GAITS | {"idle", "stand", "sit", "lie", "dance", "loop", "cycle"}
CHANGES = {"start", "stop", "turn", "to", "into"}  # "walk_stop" and "sit_to_stand" play once
REPEATED = {"jump", "hop", "squat", "punch", "kick", "throw"}
ONCE = CHANGES | REPEATED | ({name.split()[0].lower() for name in NAMES} - LOOPED)
UNTELLING = {"take", "anim", "animation", "clip", "scene", "shot", "trial", "capture", "demo"}
UNTELLING |= {"subject", "session", "mocap", "mixamo", "com", "untitled", "bvh", "fbx", "poses"}

SHORT = 6.0  # seconds; no longer, and a take was made for one wave, or one turn, start or stop
ONE_ACTION = 10.0  # seconds; no longer, and a take is all of what its name says
TURNS = np.radians(30)
RESTS = 0.3  # of the highest speed, below which a gait has not begun, or has ended
PACE_SECONDS = 0.15  # the blur on that speed
INSTANCES = 4  # of a behaviour, the longest first, in which a loop is looked for


@dataclass(frozen=True)
class Plan:
    name: str
    spans: tuple[tuple[float, float], ...]  # seconds of the take, any of which will do
    loops: bool
    is_excerpt: bool = False  # one repetition out of the span
    by_arms: bool = False  # which are what shows that repetition
    is_spare: bool = False  # the take was made for something else, so a poor result is dropped


def plan_clips(motion: Motion, anatomy: Anatomy, cuts: Segmentation, title: str) -> list[Plan]:
    """One for each kind of behaviour. A take of one action is named by a `title` with words."""
    is_named = any(each.corrected for each in cuts.behaviours)
    if _tells(title) and not is_named and cuts.duration <= ONE_ACTION:
        cuts = _as_one_action(cuts)
    segments = [each for each in cuts.segments() if each.kind == "behaviour"]
    labels = list(dict.fromkeys(each.label for each in segments))
    actions = [label for label in labels if _words(label) != {"idle"}] or labels
    plans = []
    for label in labels:
        own = [index for index, each in enumerate(segments) if each.label == label]
        own = sorted(own, key=lambda index: segments[index].start - segments[index].end)
        is_titled = actions == [label] and _tells(title) and not is_named
        name = title if is_titled else _without_number(label)
        words = _words(name) if _words(name) & (LOOPED | ONCE) else _words(label)
        repeats = len(segments[own[0]].cycles) > 2
        if "loop" in words or (not words & ONCE and (words & LOOPED or repeats)):
            spans = tuple((segments[index].start, segments[index].end) for index in own[:INSTANCES])
            is_spare = label not in actions and cuts.duration <= ONE_ACTION  # the wait before it
            plans.append(Plan(name, spans, loops=True, is_spare=is_spare))
        elif is_titled and words & CHANGES:
            plans.append(Plan(name, ((0, cuts.duration),), loops=False))
        else:
            start, end = span = _with_transitions(cuts, segments, own[0])
            is_excerpt = bool(words & REPEATED or (repeats and end - start > SHORT))
            is_excerpt &= not cuts.behaviours[own[0]].corrected
            plans.append(Plan(name, (span,), False, is_excerpt, by_arms="punch" in words))
        is_gait = plans[-1].loops and actions == [label] and words & GAITS and not is_titled
        if is_gait and motion.duration <= SHORT and (change := _change_of(motion, anatomy)):
            plans[-1] = replace(plans[-1], is_spare=True)
            plans.append(Plan(f"{name} {change}", ((0, cuts.duration),), loops=False))
    return plans


def _as_one_action(cuts: Segmentation) -> Segmentation:
    """Between the idles at its ends, and of the kind that lasts longest."""
    parts, lengths = cuts.behaviours, [end - start for start, end in cuts.spans()]
    active = [index for index, each in enumerate(parts) if _words(each.label) != {"idle"}]
    if len({parts[index].label for index in active}) < 2:
        return cuts
    first, label = parts[active[0]], parts[max(active, key=lengths.__getitem__)].label
    whole = Behaviour(label, first.cut, first.transition)
    return replace(cuts, behaviours=(*parts[: active[0]], whole, *parts[active[-1] + 1 :]))


def _with_transitions(
    cuts: Segmentation, segments: Sequence[Segment], index: int
) -> tuple[float, float]:
    """From cut to cut. But all the way out of an idle and back, unless the cut was set by hand."""
    start, end = cuts.spans()[index]
    is_idle = [_words(each.label) == {"idle"} for each in segments]
    if index and is_idle[index - 1] and not cuts.behaviours[index].corrected:
        start = segments[index - 1].end
    if any(is_idle[index + 1 : index + 2]) and not cuts.behaviours[index + 1].corrected:
        end = segments[index + 1].start
    return start, end


def _words(name: str) -> set[str]:
    """Also the stems of "WalkingFast" and "running"."""
    found = {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*", name)}
    stems = {w: (w[:-3], w[:-4], w[:-3] + "e") for w in found if w.endswith("ing")}
    return {next((s for s in stems.get(w, ()) if s in LOOPED | ONCE), w) for w in found}


def _tells(title: str) -> bool:
    return any(len(word) > 2 or not word.isascii() for word in _words(title) - UNTELLING)


def _without_number(label: str) -> str:
    """The set numbers its clips itself. A letter stands for a movement that has no name."""
    if re.fullmatch(r"[A-Z]{1,2}", label):
        return "Move"
    name = re.sub(r" \d+$", "", label)
    return name if name in NAMES else label


def _change_of(motion: Motion, anatomy: Anatomy) -> str:
    poses, sway = forward(motion), PACE_SECONDS * motion.rate
    path = ground_plane.level(poses.heads[:, anatomy.hips], anatomy.up)
    speeds = np.abs(np.gradient(blur(path, sway)))
    first, last = blur(ground_plane.headings(poses, anatomy), 2 * sway, "mirrored")[[0, -1]]
    if abs(last - first) > TURNS:
        return "Turn Left" if last > first else "Turn Right"
    starts, stops = speeds[[0, -1]] < RESTS * speeds.max()
    return "" if starts == stops else "Start" if starts else "Stop"


def clip_names(names: Sequence[str]) -> Iterator[str]:
    """Such as Walk, Walk_2 and Jump_Left, which no engine changes, and which differ in any case."""
    used, taken = Counter[str](), set()
    for name in names:
        stem = re.sub(r"\W+", "_", name).strip("_").encode()[:48].decode(errors="ignore") or "Move"
        stem = result = stem[:1].upper() + stem[1:]
        while result.casefold() in taken:
            used[stem] += 1
            result = f"{stem}_{used[stem] + 1}"
        taken.add(result.casefold())
        yield result
