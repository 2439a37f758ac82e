"""What Auto does with a motion."""

from smooth_and_segment.algorithms.diagnosis.diagnose import diagnose
from smooth_and_segment.algorithms.editing.following import Marks
from smooth_and_segment.algorithms.feet.floor import Floor
from smooth_and_segment.algorithms.numerics.progress import silent
from smooth_and_segment.scene.rig import BoneSetup, Rig
from smooth_and_segment.scene.situation import Situation
from smooth_and_segment.scene.takes import Take
from smooth_and_segment.scene.timing import Timing
from smooth_and_segment.workflows.auto import mended
from smooth_and_segment.workflows.drafts import Draft
from smooth_and_segment.workflows.settings import settings_from


def needs(motion):
    """The names of the steps that it keeps."""
    rig = Rig(motion.skeleton, (BoneSetup(),) * len(motion.skeleton), BoneSetup())
    curves = {channel: rig.to_values(motion, channel) for channel in rig.channels()}
    take = Take(None, None, "Take", rig, Timing.of(motion, motion.rate), curves, {})
    scene = Situation("Take", frozenset(), frozenset(), 9.81, motion.rate, 1.0)
    draft = Draft(take, Marks(), scene, (), take.timing.seconds(), False, ("Take",))
    found, settings = diagnose(take.raw, take.anatomy), settings_from({}, ["auto"])
    return [each.step for each in mended(draft, found, (Floor(), None), settings, silent).entries]
