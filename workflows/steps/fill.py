"""Fill: a part of the body over some frames, made anew."""

from dataclasses import replace

from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.deferred import np
from ...algorithms.numerics.progress import Progress
from ...algorithms.retrieval.regions import LOWER, Region, bones_of, require
from ...algorithms.smoothing import repairs
from ..options import Option, frame_range
from .step import Given, Made, Settings, Step, outside

PARTS = {each.name: (each.label.title(), f"Make the {each.label} anew") for each in Region}
OPTIONS = {
    "part": Option("Part", "The part of the body", Region.WHOLE_BODY.name, choices=PARTS),
    **frame_range(" that is made anew", once=True),
}


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    from ...algorithms.learned.encoding import knows
    from ...algorithms.restoring.fill import LONGEST, fill

    take, part = given.take, Region[settings["part"]]
    anatomy, timing, frames = take.anatomy, take.timing, take.timing.frames()
    start, end = settings["frame_start"], settings["frame_end"]
    chosen = np.flatnonzero((frames > start - 1e-3) & (frames < end + 1e-3))
    if not chosen.size:
        raise outside(timing)
    if (seconds := (chosen[-1] - chosen[0]) / timing.rate) > LONGEST + 1e-3:
        raise UserError(
            f"The range is {seconds:.1f} s long: choose one of up to {LONGEST:g} s, "
            "or use Splice for a longer one"
        )
    if len(chosen) == len(frames):
        raise UserError("The range is the whole take: leave some frames for Fill to go on")
    bones = bones_of(anatomy, require(anatomy, part))
    bones += take.rig.skeleton.chain(anatomy.hips) * (part is Region.WHOLE_BODY)
    limbs = anatomy.legs + anatomy.arms
    given.require_free(b for limb in limbs for b in (limb.upper, limb.lower) if b in bones)
    lost = np.zeros((len(frames), len(anatomy.skeleton)), bool)
    lost[chosen[:, None], bones] = True
    motion = fill(take.motion, anatomy, lost, progress)

    top = anatomy.hips if part is Region.WHOLE_BODY else bones[0]
    span = float(chosen[0] / timing.rate), float((chosen[-1] + 1) / timing.rate)
    repair = repairs.Repair(anatomy.skeleton.names[top], *span, "fill")
    marks = replace(given.marks, repairs=repairs.joined(given.marks.repairs, [repair]))
    if set(part.value) & set(LOWER) and not marks.contacts_corrected:
        marks = replace(marks, contacts=None)
    doubts = {
        "Fill knows only bodies with two legs and two arms, so this is a plain curve.": (
            not knows(anatomy)
        ),
        "The range reaches an end of the take, so Fill had only one side to go on.": (
            lost[[0, -1]].any()
        ),
    }
    note = f"filled the {part.label} in frames {frames[chosen[0]]:.0f} to {frames[chosen[-1]]:.0f}"
    return Made(motion, note, tuple(text for text, holds in doubts.items() if holds), marks=marks)


STEP = Step(
    "fill",
    "Fill",
    "Make a part of the body anew over the preview range, or else around this frame",
    "IPO_BEZIER",
    "filled",
    _apply,
    OPTIONS,
    in_batch=False,
    cost=0.5,
)
