"""Drive: steering the character in the viewport."""

import time
from typing import Any

import bpy
from bpy.props import CollectionProperty, FloatProperty, FloatVectorProperty
from bpy.types import Context, Event, PropertyGroup
from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d
from mathutils import Vector
from mathutils.geometry import intersect_line_plane

from ...algorithms.motion.errors import UserError
from ...workflows import results
from ...workflows.job import Job, Outcome
from ...workflows.locomotion import travelling
from ..options import panel_settings, with_options
from ..running import LOOKING_AROUND, Result, announce, session
from ..sequences import ARGUMENT
from .examples import CLIPS, Travelling
from .paths import names, places_in_panel

FRAME = 1 / 30  # seconds between poses
LONGEST_FRAME = 0.1  # a slow viewport slows the performance down, and skips nothing
ARRIVED = 0.6  # sizes from the pointer, within which the character stops
KEYS = {  # as the view sees them: to the right, and away
    **dict.fromkeys(("W", "UP_ARROW"), 1j),
    **dict.fromkeys(("S", "DOWN_ARROW"), -1j),
    **dict.fromkeys(("A", "LEFT_ARROW"), -1 + 0j),
    **dict.fromkeys(("D", "RIGHT_ARROW"), 1 + 0j),
}
KEEP = {"RET", "NUMPAD_ENTER", "SPACE"}
HELP = "W A S D, arrows or left mouse: go. Shift: run. Enter: keep. Esc: discard"


class DriveWish(PropertyGroup):
    time: FloatProperty(name="Time", description="The second from which it holds")
    velocity: FloatVectorProperty(name="Velocity", description="Along X and Y, a second", size=2)


class _Wheel:
    """What is held down, and the clock of the performance."""

    def __init__(self, context: Context, driver: "travelling.Driver", leader: str) -> None:
        self.driver, self.area, self.leader = driver, context.area, leader
        self.region = next(each for each in context.area.regions if each.type == "WINDOW")
        self.view: Any = self.region.data
        self.held: set[str] = set()
        self.second, self.clock, self.pointer, self.runs = 0.0, time.perf_counter(), (0, 0), False
        self.hips = Vector(driver.show(0, 0j).tolist())

    def note(self, event: Event) -> None:
        self.pointer = event.mouse_x - self.region.x, event.mouse_y - self.region.y
        self.runs = event.shift
        if event.type == "WINDOW_DEACTIVATE":
            self.held.clear()
        elif event.value == "PRESS":
            self.held.add(event.type)
        elif event.value == "RELEASE":
            self.held.discard(event.type)

    def _as_seen(self, way: complex) -> complex:
        right = self.view.view_rotation @ Vector((1, 0, 0))
        return way * complex(*right.xy.normalized())

    def _wish(self, context: Context) -> complex:
        """The keys and the mouse come before the stick, and that before the leader."""
        driver, settings = self.driver, panel_settings(context).locomotion
        if way := self._direction():
            gait = driver.examples.gaits[-1 if self.runs else 0]
            return way / abs(way) * driver.examples.usual_speed(gait)
        velocity = driver.tilted(self._as_seen(complex(settings.stick_x, settings.stick_y)))
        leader: Any = bpy.data.objects.get(self.leader)
        if leader and not velocity:
            return driver.drive.towards(travelling.place_of(leader), self.second)
        return velocity

    def _direction(self) -> complex:
        if "LEFTMOUSE" not in self.held:
            return self._as_seen(sum(KEYS.get(key, 0j) for key in self.held))
        eye = region_2d_to_origin_3d(self.region, self.view, self.pointer)
        ray = region_2d_to_vector_3d(self.region, self.view, self.pointer)
        size = self.driver.examples.size
        spot = intersect_line_plane(eye, eye + ray, self.hips - Vector((0, 0, size)), (0, 0, 1))
        way = complex(spot.x - self.hips.x, spot.y - self.hips.y) if spot else 0j
        return way if abs(way) > ARRIVED * size else 0j

    def turn(self, context: Context) -> None:
        """One frame of the performance. The view goes along."""
        if (now := time.perf_counter()) - self.clock < FRAME / 2:
            return  # another add-on's timer
        self.second, self.clock = self.second + min(now - self.clock, LONGEST_FRAME), now
        hips = Vector(self.driver.show(self.second, self._wish(context)).tolist())
        self.view.view_location.xy += (hips - self.hips).xy
        self.hips = hips
        self.area.tag_redraw()


@with_options(CLIPS, names("ground", "obstacles", "leader"))
class Drive(Travelling):
    """Steer the character with W, A, S and D, the mouse, a stick or a leader. Enter keeps it"""

    bl_idname = "smooth_segment.drive"
    bl_label = "Drive"

    wishes: CollectionProperty(type=DriveWish, options=ARGUMENT)

    _wheel: _Wheel | None = None
    _is_live = False  # from the button until Enter

    def prepare(self, context: Context) -> None:
        self.offer(**places_in_panel(context, "ground", "obstacles", "leader"))
        if not context.area or context.area.type != "VIEW_3D":
            raise UserError("Drive needs the viewport: start it from the 3D Viewport's sidebar")

    def _new_driver(self) -> "travelling.Driver":
        armature, around = (
            results.ready_armature(),
            travelling.Surroundings(self.ground, self.obstacles),
        )
        return travelling.Driver(armature, self.examples(armature), around)

    def work(self, context: Context) -> Job[Outcome]:
        """From a script, or when the last operation is adjusted."""
        wishes = [travelling.Wish(each.time, complex(*each.velocity)) for each in self.wishes]
        if self.leader and not wishes:
            return self._new_driver().chase(self._track())
        return self._new_driver().replay(wishes)

    def _track(self) -> Any:
        return travelling.track_of(travelling.leader_named(self.leader, results.ready_armature()))

    def start(self, context: Context) -> Result:
        def begin() -> Outcome | None:
            """An animated leader needs nobody at the keys."""
            places: Any = self._track() if self.leader else ()
            driver, self._is_live = self._new_driver(), len(places) < 2
            return self.launch(context, driver.ready() if self._is_live else driver.chase(places))

        result = self._conclude(context, begin)
        if result == {"CANCELLED"} or (result == {"FINISHED"} and not self._is_live):
            return result
        context.window_manager.modal_handler_add(self)
        return self._begin(context) if result == {"FINISHED"} else result

    def modal(self, context: Context, event: Event) -> Result:
        if self._is_interrupted:
            self._wheel = None  # the undo has put the pose back
        if not self._wheel:
            result = super().modal(context, event)
            return self._begin(context) if result == {"FINISHED"} and self._is_live else result
        if event.type == "TIMER":
            self._wheel.turn(context)
        elif event.value == "PRESS" and event.type in {"ESC", "RIGHTMOUSE"}:
            self.cancel(context)
            announce(Outcome("Discarded; nothing was changed"))
            return {"CANCELLED"}
        elif event.value == "PRESS" and event.type in KEEP:
            return self._keep(context, self._wheel)
        else:
            self._wheel.note(event)
        # A gamepad add-on reads its device on a timer.
        is_shared = event.type == "TIMER" or event.type in LOOKING_AROUND
        return {"PASS_THROUGH" if is_shared else "RUNNING_MODAL"}

    def _begin(self, context: Context) -> Result:
        bpy.ops.screen.animation_cancel(restore_frame=False)
        self._wheel = _Wheel(context, self._driver, self.leader)
        self.wake(context, FRAME)
        context.workspace.status_text_set(HELP)
        announce(Outcome(HELP))
        session().progress = 1
        return {"RUNNING_MODAL"}

    def _keep(self, context: Context, wheel: _Wheel) -> Result:
        drive = wheel.driver.drive
        for wish in (*drive.wishes, travelling.Wish(drive.time, 0j)):
            row = self.wishes.add()
            row.time, row.velocity = wish.time, (wish.velocity.real, wish.velocity.imag)
        self.cancel(context)
        self._is_live = False
        return self._conclude(context, lambda: self.launch(context, Job(wheel.driver.kept)))

    def finished(self, context: Context, outcome: Any) -> None:
        if self._is_live:
            self._driver = outcome.driver
        else:
            super().finished(context, outcome)

    def cancel(self, context: Context) -> None:
        if self._wheel:
            self._wheel.driver.put_back()
            self._wheel = None
        super().cancel(context)
