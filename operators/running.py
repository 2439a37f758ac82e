"""What all our operators share: polling, reporting, and staying alive during long work."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import IntProperty
from bpy.types import Context, Event, Operator

from ..algorithms.motion.errors import UserError
from ..scene import actions, armatures, takes
from ..workflows.background import worker
from ..workflows.job import Job, Outcome

TICK = 0.05  # seconds between looks at a running job
# Anything else could change or undo the data that the job has read.
LOOKING_AROUND = {
    *("MOUSEMOVE", "MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "NDOF_MOTION"),
    *("TRACKPADPAN", "TRACKPADZOOM", "WINDOW_DEACTIVATE"),
}

Result = set[Any]

_busy: list["Tool"] = []  # the tool whose job is running, if any


def session() -> Any:
    """The add-on's state that is neither saved nor undone."""
    return getattr(bpy.context.window_manager, "smooth_segment")  # noqa: B009


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()


def announce(outcome: Outcome) -> None:
    session().message, session().warning = outcome.message, " ".join(outcome.warnings)
    session().message_tab = session().tab
    redraw()


def attempt(work: Callable[[], Outcome]) -> None:
    """For work that a changed setting starts, which has no operator to report through."""
    try:
        with actions.all_or_none():
            announce(work())
    except UserError as error:
        announce(Outcome("", (str(error),)))


def _show_progress(fraction: float) -> None:
    session().progress = min(fraction, 0.99)


def is_busy() -> bool:
    return bool(_busy)


def interrupt() -> None:
    """An undo in another window has taken away the data that the running job has read."""
    for tool in _busy:
        tool._is_interrupted = True


class Tool(Operator):
    """Subclasses give `work`, and may narrow `check_ready` and widen `prepare`."""

    bl_options = {"REGISTER", "UNDO"}
    _is_interrupted = False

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

    def left_out(self) -> tuple[str, ...]:
        """Warnings of what was selected, and was not worked on."""
        return ()

    def offer(self, **values: Any) -> None:
        """Sets those properties that the caller has not."""
        for name, value in values.items():
            if not self.properties.is_property_set(name, ghost=False):
                setattr(self, name, value)

    @classmethod
    def poll(cls, context: Context) -> bool:
        try:
            if _busy:
                raise UserError("Another tool is running: wait for it, or stop it with Esc")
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
        if bpy.app.background:
            return Tool.execute(self, context)

        def begin() -> Outcome | None:
            work = self.work(context)
            return self.launch(context, work) if isinstance(work, Job) else work

        result = self._conclude(context, begin)
        if result == {"RUNNING_MODAL"}:
            context.window_manager.modal_handler_add(self)
        return result

    def launch(self, context: Context, job: Job[Outcome]) -> Outcome | None:
        """A small job's outcome. A longer one is left to `modal`."""
        self._running = worker.Running(job, _show_progress)
        if outcome := self._running.poll():
            return outcome
        self.wake(context, TICK)
        session().progress = 0
        return None

    def wake(self, context: Context, interval: float) -> None:
        """Has `modal` called so often, and no other tool started, until `cancel`."""
        self._timer = context.window_manager.event_timer_add(interval, window=context.window)
        session().running = self.bl_label
        _busy.append(self)

    def modal(self, context: Context, event: Event) -> Result:
        if self._is_interrupted or (event.type, event.value) == ("ESC", "PRESS"):
            self.cancel(context)
            announce(Outcome("Stopped; nothing was changed"))
            return {"CANCELLED"}
        if event.type != "TIMER":
            # A slider that started the job must hear that it was let go.
            is_harmless = event.type in LOOKING_AROUND or event.value == "RELEASE"
            return {"PASS_THROUGH" if is_harmless else "RUNNING_MODAL"}
        context.workspace.status_text_set(
            f"{self.bl_label}: {session().progress:.0%}. Esc stops it"
        )
        # Only the sidebars: drawing a million keys in the Timeline would hold the job up.
        for area in context.screen.areas:
            for region in area.regions:
                if region.type == "UI":
                    region.tag_redraw()
        return self._conclude(context, self._running.poll)

    def cancel(self, context: Context) -> None:
        # A file browser that is closed calls this too, before any job has started.
        if timer := getattr(self, "_timer", None):
            self._running.cancel()
            context.window_manager.event_timer_remove(timer)
            if context.workspace:
                context.workspace.status_text_set(None)
            self._timer, session().running = None, ""
            _busy.clear()

    def _conclude(self, context: Context, run: Callable[[], Outcome | None]) -> Result:
        """`run` gives None while its job goes on."""
        try:
            with actions.all_or_none():
                outcome = run()
        except BaseException as error:
            self.cancel(context)
            if isinstance(error, MemoryError):
                return self._refuse(UserError("There is not enough memory for this take: trim it"))
            if isinstance(error, UserError):
                return self._refuse(error)
            raise
        if outcome is None:
            return {"RUNNING_MODAL"}
        self.cancel(context)
        self.finished(context, outcome)
        outcome = replace(outcome, warnings=outcome.warnings + self.left_out())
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


def preview(context: Context, frames: tuple[int, int] | None) -> None:
    """Plays these frames over and over, or with None stops."""
    scene, screen = context.scene, context.screen
    scene.use_preview_range = bool(frames)
    if frames:
        scene.frame_preview_end, scene.frame_preview_start = frames[::-1]
        scene.frame_set(frames[0])
    if not bpy.app.background and bool(screen and screen.is_animation_playing) != bool(frames):
        bpy.ops.screen.animation_play()
