// Plays a take, and jumps to its moments: see `momentsOf`.

const NEAR = 0.25; // seconds around a moment in which its bone stays marked
const TILTS = [0, 1.4]; // radians by which the view may look down
const DRAG = 80; // pixels to a radian

class Player {
  view = { frame: 0, azimuth: 0, tilt: 0.2, isClose: false };
  head = element("div", "head");
  isPlaying = false;

  constructor() {
    const [stage, time] = [byId("stage"), byId("time")];
    byId("play").onclick = () => this.setPlaying(!this.isPlaying);
    byId("back").onclick = () => this.step(-1);
    byId("on").onclick = () => this.step(1);
    byId("close").onclick = () => this.toggleClose();
    let last;
    this.onDrag(stage, (event, isFirst) => {
      if (!isFirst) this.turn((last.clientX - event.clientX) / DRAG, (event.clientY - last.clientY) / DRAG);
      last = event;
    });
    this.onDrag(time, (event, isFirst) => {
      const seconds = shareAt(event, time) * this.take.duration;
      const isOver = isFirst && event.clientY < time.firstChild.getBoundingClientRect().top;
      const repair = isOver && this.repairNear(seconds, (4 * this.take.duration) / time.clientWidth);
      if (repair) this.show(repair);
      else this.pauseAt(this.frameAt(seconds));
    });
    new ResizeObserver(() => this.draw()).observe(stage);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.draw();
  }

  onDrag(target, act) {
    target.onpointerdown = (event) => {
      if (event.button) return;
      target.setPointerCapture(event.pointerId);
      act(event, true);
    };
    target.onpointermove = (event) => target.hasPointerCapture(event.pointerId) && act(event, false);
  }

  // What is asked of the player while the figure is unpacked waits in `ready`.
  load(take, moments) {
    this.setPlaying(false);
    Object.assign(this, { take, moments, figure: null });
    this.focusOn(null);
    byId("player").hidden = !take.preview;
    byId("player").setAttribute("aria-busy", true);
    const isMissing = !take.preview && take.status === "ok";
    this.say(isMissing ? "It has no figure to play. Run the batch again with --force to make one." : "");
    if (take.preview) this.ready = this.open(take);
  }

  async open(take) {
    byId("time").replaceChildren(band(take));
    byId("time").firstChild.append(this.head);
    this.draw();
    try {
      const figure = await unpack(take);
      if (take !== this.take) return;
      this.figure = figure;
    } catch (error) {
      if (take !== this.take) return;
      byId("player").hidden = true;
      return this.say(`This take cannot be played. ${error.message}.`);
    }
    const { first, last, rate, version, facing } = this.figure;
    byId("player").setAttribute("aria-busy", false);
    byId("time").setAttribute("aria-valuemax", take.frames - 1);
    const isCut = (last - first) / rate < take.duration - 1;
    const held = isCut ? `holds only ${(first / rate).toFixed(0)} to ${(last / rate).toFixed(0)} s, ` : "";
    const way = "Run the batch with --force to make it anew.";
    if (!version) this.say(`This figure is from version 0.1.0. It ${held}may skip a pop, and marks no bones. ${way}`);
    this.view.azimuth = facing + 0.7;
    this.seek(first);
    this.setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  say(text) {
    byId("notice").textContent = text;
  }

  async whenReady(act) {
    const { take } = this;
    await this.ready;
    if (take === this.take && this.figure) act();
  }

  frameAt(seconds) {
    return Math.round(seconds * this.take.fps);
  }

  // Both frames belong to it. A repair's end does not, and a fault's does.
  span(moment) {
    const first = this.frameAt(moment.start);
    return [first, Math.max(this.frameAt(moment.end) - (moment.group === "repairs" ? 1 : 0), first)];
  }

  frameOf(moment) {
    const [first, last] = this.span(moment);
    if (moment.peak !== undefined) return this.frameAt(moment.peak);
    if (moment.kind === "penetration") {
      return this.figure.deepest(moment.group === "findings" ? BEFORE : AFTER, first, last);
    }
    const isMended = moment.group === "repairs" || (moment.group === "findings" && moment.kind === "pop");
    return isMended ? this.figure.mostChanged(first, last) : first;
  }

  show(moment) {
    this.whenReady(() => {
      this.focusOn(moment);
      this.pauseAt(this.frameOf(moment));
    });
  }

  focusOn(moment) {
    this.moment?.button.removeAttribute("aria-current");
    this.moment = moment;
    moment?.button.setAttribute("aria-current", true);
    moment?.button.scrollIntoView({ block: "nearest" });
  }

  repairNear(seconds, within) {
    const away = (each) => Math.max(each.start - seconds, seconds - each.end, 0);
    return this.moments.repairs.filter((each) => away(each) <= within).sort((a, b) => away(a) - away(b))[0];
  }

  // The one after the repair that is shown, or else after the frame. `way` is 1 or -1.
  nextRepair(way) {
    if (!this.figure) return;
    const repairs = way > 0 ? this.moments.repairs : [...this.moments.repairs].reverse();
    const isShown = repairs.includes(this.moment) && this.isAt(this.moment, NEAR);
    const next = isShown
      ? repairs[repairs.indexOf(this.moment) + 1]
      : repairs.find((each) => way * (this.frameOf(each) - this.view.frame) >= 0);
    if (next) this.show(next);
  }

  isAt(moment, seconds) {
    const [first, last] = this.span(moment);
    const margin = seconds * this.take.fps;
    return first - margin <= this.view.frame && this.view.frame <= last + margin;
  }

  seek(frame) {
    if (!this.figure) return;
    this.view.frame = clamp(frame, 0, this.take.frames - 1);
    this.draw();
  }

  pauseAt(frame) {
    this.whenReady(() => {
      this.setPlaying(false);
      this.seek(frame);
    });
  }

  goOnFrom(frame) {
    this.whenReady(() => {
      this.seek(frame);
      this.setPlaying(this.isPlaying);
    });
  }

  step(frames) {
    this.whenReady(() => {
      this.setPlaying(false);
      this.seek(this.view.frame + frames);
    });
  }

  turn(around, over) {
    this.view.azimuth += around;
    this.view.tilt = clamp(this.view.tilt + over, ...TILTS);
    this.draw();
  }

  toggleClose() {
    this.view.isClose = !this.view.isClose;
    byId("close").setAttribute("aria-pressed", this.view.isClose);
    this.draw();
  }

  draw() {
    const { figure, view, moment, take } = this;
    if (!figure) {
      byId("caption").textContent = byId("clock").textContent = "";
      return drawStage(byId("stage"), null, view);
    }
    const isNear = moment?.bone !== undefined && this.isAt(moment, NEAR);
    const here = this.moments.repairs.filter((each) => this.isAt(each, 0)).sort((a, b) => b.degrees - a.degrees);
    const shown = isNear ? [moment, ...here] : here;
    view.marks = [...new Set(shown.map((each) => figure.marks.get(each.bone)).filter(Boolean))];
    view.focus = figure.marks.get(moment?.bone);
    // 0.1.0 left out the frames after its last whole step.
    const isHeld = figure.first <= view.frame && view.frame < figure.last + NEAR * take.fps;
    drawStage(byId("stage"), isHeld ? figure : null, { ...view, frame: Math.min(view.frame, figure.last) });

    const isBetween = !this.isPlaying && !figure.holds(view.frame);
    const caption = [shown[0]?.text, isBetween && "This frame is interpolated"];
    byId("caption").textContent = isHeld ? caption.filter(Boolean).join(". ") : "This time is not in the figure";
    const seconds = view.frame / take.fps;
    const number = Number((figure.numbering[0] + view.frame * figure.numbering[1]).toFixed(2));
    byId("clock").textContent = `${seconds.toFixed(2)} s · frame ${number}`;
    byId("time").setAttribute("aria-valuenow", view.frame);
    byId("time").setAttribute("aria-valuetext", byId("clock").textContent);
    this.head.style.left = `${percent(seconds, take)}%`;
  }

  setPlaying(isPlaying) {
    const wasPlaying = this.isPlaying;
    this.isPlaying = Boolean(isPlaying && this.figure);
    byId("play").textContent = this.isPlaying ? "Pause" : "Play";
    cancelAnimationFrame(this.request);
    if (!this.isPlaying) return wasPlaying && this.draw();
    let [position, last] = [this.view.frame];
    const advance = (now) => {
      position += ((now - (last ?? now)) / 1000) * this.take.fps * Number(byId("speed").value);
      if (position < this.figure.first || position >= this.figure.last + 1) position = this.figure.first;
      last = now;
      if (Math.floor(position) !== this.view.frame) this.seek(Math.floor(position));
      this.request = requestAnimationFrame(advance);
    };
    this.request = requestAnimationFrame(advance);
  }
}
