"""A class for the samples of a clip, from its description and from how the body moves.

A description covers a whole take, so a rule cuts out the part that shows the action. The rules
were written by a language model and checked on plots of the training split: they are
model-labelled. Lengths are in legs and times in seconds.
"""

import re

import numpy as np

from ..algorithms.learned import encoding
from ..algorithms.learned.actions import CLASSES
from ..algorithms.learned.encoding import ARMS, LEGS, NECK, PELVIS, RATE
from ..algorithms.numerics.arrays import Array, length, unit
from ..algorithms.numerics.filters import blur, running
from .sources import Clip

UNKNOWN = -1
ANKLES, KNEES, WRISTS = [leg[2] for leg in LEGS], [leg[1] for leg in LEGS], [a[2] for a in ARMS]
INDIAN_DANCER = "94"  # whose takes have no descriptions of their own
OTHER_PERFORMERS = ("62", "64", "79", "80", "125", "126")  # chores, golf and swimming
OTHER = "nursery|vacation|human subject|dribble|conversation|quarrel|story|coffee|flip|roll|push"
WALKS = "walk|march|navigate|limp|sneak|creep|carry|lbs?$|figure8"
RUNS = r"run|jog|drive|tight|wideturn"


def labels_of(clip: Clip) -> Array:
    """Indices (samples,) into `CLASSES`, or `UNKNOWN`. A later rule overrules an earlier one."""
    points, text = clip.points, clip.description.lower().replace("_", " ")
    labels = np.full(len(points), UNKNOWN)
    if len(points) < RATE / 2:
        return labels

    def says(words: str, but: str = "$^") -> bool:
        return bool(re.search(words, text)) and not re.search(but, text)

    def mark(name: str, is_described: bool, where: Array) -> None:
        labels[where & is_described] = CLASSES.index(name)

    velocities = _slope(points, 0.04)
    pace = length(_slope(points[:, PELVIS, :2], 0.3))
    stir = _mean(length(velocities).max(axis=1), 0.25)
    lowest = points[..., 2].min(axis=1)
    heights = points[..., 2] - lowest[:, None]
    hips, hands, feet = heights[:, PELVIS], heights[:, WRISTS], heights[:, ANKLES]
    upright = unit(points[:, NECK] - points[:, PELVIS])[:, 2]
    swing = length(velocities[:, WRISTS] - velocities[:, [NECK]]).max(axis=1)
    left = encoding.view_of(points)[:, :2, 0]
    turning = np.abs(_slope(np.unwrap(np.arctan2(left[:, 1], left[:, 0])), 0.1))
    stands = (upright > 0.9) & (hips > 0.92) & (pace < 0.2)
    hanging = hands.max(axis=1) < hips + 0.15
    thighs = unit(points[:, [PELVIS]] - points[:, KNEES])[..., 2].max(axis=1)
    base = length((points[:, ANKLES].mean(axis=1) - points[:, PELVIS])[:, :2])
    one_legged = np.abs(_mean(feet[:, 0] - feet[:, 1], 0.4)) > 0.13
    rising, is_chore = velocities[:, PELVIS, 2], clip.performer in OTHER_PERFORMERS

    is_other = (is_chore or says(OTHER)) and not says("boxing|football|frisbee|pick|range|danc")
    mark("", is_other, (stir > 0.4) & ((pace < 0.3) | (upright < 0.5)) & ~(stands & hanging))
    stretches = says("stretch|salutation", "walk|jump|flip")
    mark("Stretch", stretches, (stir > 0.3) & (hips > 0.8) & ~(stands & hanging))
    is_dance = says("danc|charleston|lindy", "human|break") or clip.performer == INDIAN_DANCER
    mark("Dance", is_dance, stir > 0.6)
    mark("Idle", not is_dance, stands & hanging & ~_near(stir > 0.35, 0.5))
    mark("Idle", says("wait|idle|^standing|shifting w", "cat|chicken|dino"), stands & (stir < 0.8))
    mark("Walk", says(WALKS, "run|uneven|stairs|crawl|ball |moon"), (pace > 0.35) & (upright > 0.5))
    mark("Run", says(RUNS, "walk|drunk|jump|roll|dive|duck|scramble|sneak"), pace > 1.1)
    mark("Turn", says("turn", "dance|hop|jump|dribble|lean|push"), (pace < 0.4) & (turning > 0.7))
    leaps = says("jump|hop\\b|hopscotch", "kick|flip|stool|shot|throw|stretch|ledge|uneven")
    mark("Jump", leaps, _near(rising > 1.0, 0.7) & ~_near(one_legged, 0.3))
    mark("Hop", leaps and says("hop"), _near(rising > 0.4, 0.4) & one_legged)
    # UI-PRMD's first movement is a deep squat.
    crouches = (thighs < 0.55) & (base < 0.35) & (upright > 0.4) & (pace < 0.25)
    mark("Squat", says("squat|kinect m01", "pick"), _near(crouches, 0.8))
    seated = (thighs < 0.6) & (base > 0.25) & (upright > 0.4) & (pace < 0.15)
    mark("Sit", says(r"\bsit|chair|seat", "kneels"), _near(seated, 0.4))
    floor_bound = says("lay|lying|\\blie|get.* up", "play|chair")
    mark("Lie", floor_bound or says("fall|slip"), (np.abs(upright) < 0.4) & (hips < 0.25))
    gains = _slope(heights[:, NECK] + hips, 0.5)
    mark("Get Up", floor_bound, _near(gains > 0.25, 0.3) & (hips < 0.95))
    on_fours = (np.abs(upright) < 0.55) & (hands.min(axis=1) < 0.2) & (hips > 0.3) & (pace > 0.1)
    mark("Crawl", says("crawl|human subject") or (is_chore and says("dog|cat|bear")), on_fours)
    climbs = _near(np.abs(_slope(lowest, 0.4)) > 0.12, 0.4)
    mark("Climb", says("stairs|climb|ladder"), climbs & ~_near(np.abs(rising) > 1.3, 0.5))
    reaches = (hands.min(axis=1) < 0.6) & (upright < 0.8)
    mark("Pick Up", says("pick|lift|placing", "legs|weight|stool"), _near(reaches, 0.6))
    throws = says("throw|pitch|toss|frisbee|football", "catches")
    mark("Throw", throws, _near(swing > max(0.6 * swing.max(), 2), 0.7))
    mark("Punch", says("boxing|punch|oiduki"), _near(swing > 1.8, 0.6))
    lashes = ((length(velocities[:, ANKLES]) > 3) & (feet > 0.35)).any(axis=1)
    mark("Kick", says("kick|geri", "flip|handstand"), _near(lashes, 0.7))
    mark("Wave", says(r"\bwav(e|ing)"), _near(hands.max(axis=1) > heights[:, NECK] - 0.1, 0.3))
    mark("Cartwheel", says("cartwheel", "flip|dance"), _near(upright < -0.3, 0.8))
    return labels


def _mean(values: Array, seconds: float) -> Array:
    return blur(values, seconds * RATE, "held")


def _slope(values: Array, seconds: float) -> Array:
    return _mean(np.gradient(values, axis=0), seconds) * RATE


def _near(events: Array, seconds: float) -> Array:
    return running(events, round(seconds * RATE)).max(axis=-1)
