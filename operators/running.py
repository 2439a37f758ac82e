"""What all our operators share: polling, reporting, and staying alive during long work."""

from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import IntProperty
from bpy.types import Context, Event, Operator

from ..algorithms.motion.errors import UserError
from ..scene import armatures, takes
from ..workflows.job import Job, Outcome

TICK = 0.05  # seconds between looks at a running job
# Anything else could change or undo the data that the job has read.
LOOKING_AROUND = {
    *("MOUSEMOVE", "MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "NDOF_MOTION"),
    *("TRACKPADPAN", "TRACKPADZOOM", "WINDOW_DEACTIVATE"),
}

Result = set[Any]


def session() -> Any:
    """The add-on's state that is neither saved nor undone."""
    return getattr(bpy.context.window_manager, "smooth_segment")  # noqa: B009


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()


def announce(outcome: Outcome) -> None:
    session().message, session().warning = outcome.message, " ".join(outcome.warnings)
    redraw()


def attempt(work: Callable[[], Outcome]) -> None:
    """For work that a changed setting starts, which has no operator to report through."""
    try:
        announce(work())
    except UserError as error:
        announce(Outcome("", (str(error),)))


class Background:
    """A job's computation on a thread."""

    def __init__(self, job: Job[Outcome]) -> None:
        self.fraction, self.is_cancelled = 0.0, False
        executor = ThreadPoolExecutor(1)
        self.future = executor.submit(job.compute, self._progress)
        executor.shutdown(wait=False)

    def _progress(self, fraction: float) -> None:
        if self.is_cancelled:
            raise CancelledError
        self.fraction = fraction


class Tool(Operator):
    """Subclasses give `work`, and may narrow `check_ready` and widen `prepare`."""

    bl_options = {"REGISTER", "UNDO"}

    if TYPE_CHECKING:  # `with_options` declares properties that the type checker cannot see

        def __getattr__(self, name: str) -> Any: ...

    @classmethod
    def check_ready(cls) -> None:
        """Raises `UserError` to say why the tool cannot run."""
        takes.current_slot(armatures.editable_armature())

    def prepare(self, context: Context) -> None:
        """Fills in properties from the panel, when the tool is started by hand."""

    def work(self, context: Context) -> Job[Outcome] | Outcome:
        raise NotImplementedError

    def finished(self, context: Context, outcome: Any) -> None:
        """Runs once the result is written."""

    def offer(self, **values: Any) -> None:
        """Sets those properties that the caller has not."""
        for name, value in values.items():
            if not self.properties.is_property_set(name, ghost=False):
                setattr(self, name, value)

    @classmethod
    def poll(cls, context: Context) -> bool:
        try:
            cls.check_ready()
        except UserError as error:
            cls.poll_message_set(str(error))
            return False
        return True

    def execute(self, context: Context) -> Result:
        def run() -> Outcome:
            work = self.work(context)
            return work.run() if isinstance(work, Job) else work

        return self._conclude(context, run)

    def invoke(self, context: Context, event: Event) -> Result:
        try:
            self.prepare(context)
        except UserError as error:
            return self._refuse(error)
        return self.start(context)

    def start(self, context: Context) -> Result:
        """Like `execute`, but a long job leaves the window alive."""
        try:
            work = self.work(context)
        except UserError as error:
            return self._refuse(error)
        if not isinstance(work, Job) or bpy.app.background:
            return self._conclude(context, work.run if isinstance(work, Job) else lambda: work)
        context.window_manager.modal_handler_add(self)
        return self.launch(context, work)

    def launch(self, context: Context, job: Job[Outcome]) -> Result:
        """For an operator that is modal already."""
        self._background = Background(job)
        self._timer = context.window_manager.event_timer_add(TICK, window=context.window)
        session().running, session().progress = self.bl_label, 0
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        if event.type == "ESC":
            self.cancel(context)
            announce(Outcome("Stopped; nothing was changed"))
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH" if event.type in LOOKING_AROUND else "RUNNING_MODAL"}
        future = self._background.future
        if future.done():
            self.cancel(context)
            return self._conclude(context, lambda: future.result()())
        session().progress = self._background.fraction
        context.workspace.status_text_set(
            f"{self.bl_label}: {session().progress:.0%}. Esc stops it"
        )
        # Only the sidebars: drawing a million keys in the Timeline would hold the job up.
        for area in context.screen.areas:
            for region in area.regions:
                if region.type == "UI":
                    region.tag_redraw()
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        # A file browser that is closed calls this too, before any job has started.
        if background := getattr(self, "_background", None):
            background.is_cancelled = True
            context.window_manager.event_timer_remove(self._timer)
            if context.workspace:
                context.workspace.status_text_set(None)
            session().running = ""

    def _conclude(self, context: Context, run: Callable[[], Outcome]) -> Result:
        try:
            outcome = run()
        except UserError as error:
            return self._refuse(error)
        except MemoryError:
            return self._refuse(UserError("There is not enough memory for this take: trim it"))
        self.finished(context, outcome)
        announce(outcome)
        self.report({"INFO"}, outcome.message)
        for warning in outcome.warnings:
            self.report({"WARNING"}, warning)
        return {"FINISHED"}

    def _refuse(self, error: UserError) -> Result:
        announce(Outcome("", (str(error),)))
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


class Dialog(Tool):
    """A tool that asks for its properties first."""

    def start(self, context: Context) -> Result:
        return context.window_manager.invoke_props_dialog(self)


class Ranged:
    frame_start: IntProperty(name="Start", description="First frame", default=1)
    frame_end: IntProperty(name="End", description="Last frame", default=250)


def shown_frames(context: Context) -> tuple[int, int]:
    """The preview range if there is one, else the scene's."""
    scene = context.scene
    if scene.use_preview_range:
        return scene.frame_preview_start, scene.frame_preview_end
    return scene.frame_start, scene.frame_end
