"""Making a crowd, in one go or by way of paths, and training its network."""

from dataclasses import fields

import bpy
from bpy.types import Context

from ...algorithms.motion.errors import UserError
from ...workflows.crowd import cast, flock, making, paths, people, training
from ...workflows.crowd.order import Behaviour, Order
from ...workflows.job import Job, Outcome
from ..locomotion.examples import CLIPS, chosen
from ..options import with_options
from ..running import Tool
from . import fitness, options

FORGOTTEN = {"SKIP_SAVE"}
CAST = CLIPS | options.names("rider", "ground")
ORDER = options.order(FORGOTTEN) | options.names(*options.NAMED)


class CrowdTool(Tool):
    @classmethod
    def check_ready(cls) -> None:
        """A flock needs no armature."""

    def prepare(self, context: Context) -> None:
        self.offer(
            **{name: v for name, v in options.chosen(context).items() if hasattr(self, name)}
        )

    def cast(self) -> "cast.Cast":
        if self.rider:
            return flock.Flock(self.rider)
        return people.People(people.walker(), chosen(people.walker(), self.clips), self.ground)

    def order(self) -> Order:
        values = {field.name: getattr(self, field.name) for field in fields(Order)}
        values["behaviour"] = Behaviour[self.behaviour]
        return Order(**values)

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        for name in options.order(FORGOTTEN):
            if hasattr(self, name):
                self.layout.prop(self, name)


@with_options(CAST, ORDER)
class Crowd(CrowdTool):
    """Plan paths and put animated copies on them, in place of the last crowd and its paths"""

    bl_idname = "smooth_segment.crowd"
    bl_label = "Make Crowd"

    def work(self, context: Context) -> Job[Outcome]:
        return making.make(self.cast(), self.order(), binds=True)


@with_options(CAST, ORDER)
class PreviewCrowd(CrowdTool):
    """Plan the paths alone, as curves that you can edit. They replace the last ones"""

    bl_idname = "smooth_segment.preview_crowd"
    bl_label = "Preview Paths"

    def work(self, context: Context) -> Job[Outcome]:
        return making.make(self.cast(), self.order(), binds=False)


@with_options(CAST, options.variety(FORGOTTEN))
class BindCrowd(CrowdTool):
    """Put an animated copy on each curve in Crowd Paths, in place of the last crowd"""

    bl_idname = "smooth_segment.bind_crowd"
    bl_label = "Bind to Paths"

    @classmethod
    def check_ready(cls) -> None:
        paths.check_previewed()

    def work(self, context: Context) -> Job[Outcome]:
        return making.bind(self.cast(), self.variety)


class RemoveCrowd(Tool):
    """Delete the crowd, its actions and its paths"""

    bl_idname = "smooth_segment.remove_crowd"
    bl_label = "Remove Crowd"

    @classmethod
    def check_ready(cls) -> None:
        making.check_exists()

    def work(self, context: Context) -> Outcome:
        return making.remove()


@with_options(CAST, ORDER, options.evolution(FORGOTTEN))
class TrainCrowd(CrowdTool):
    """Evolve the steering network further on these obstacles. The scene keeps the result"""

    bl_idname = "smooth_segment.train_crowd"
    bl_label = "Train on This Scene"

    def work(self, context: Context) -> Job[Outcome]:
        fitness.show(())
        settings = training.Evolution(self.population, self.generations)
        return training.train_on_scene(self.cast(), self.order(), settings, fitness.show)

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        for name in (*options.evolution(FORGOTTEN), "seed"):
            self.layout.prop(self, name)


class ResetCrowdNetwork(Tool):
    """Forget this scene's training, and steer with the network that comes with the add-on"""

    bl_idname = "smooth_segment.reset_crowd_network"
    bl_label = "Use Shipped Network"

    @classmethod
    def check_ready(cls) -> None:
        if not training.NETWORK.get(bpy.context.scene):
            raise UserError("This scene uses the shipped network already")

    def work(self, context: Context) -> Outcome:
        return training.reset()


CLASSES = (Crowd, PreviewCrowd, BindCrowd, RemoveCrowd, TrainCrowd, ResetCrowdNetwork)
