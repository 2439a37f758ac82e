// Draws a figure before and after, side by side, each on its floor.

const SIDE_COLOURS = ["--ink", "--left", "--right"];
const CLOSER = 4; // times, at most, in a close-up
const LENS = 0.42; // of a pane's width
// In sizes, of which one is about a leg:
const SLACK = 0.3; // how far the camera may lag behind the hips
const TILE = 0.4;
const FLOOR_RADIUS = 1.5;
const MARGIN = 0.22; // over the head and under the floor

// `view` has the frame, azimuth, tilt and isClose, the `marks` to show, and the one in `focus`.
function drawStage(canvas, figure, view) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  if (!figure) return;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const panes = () =>
    [BEFORE, AFTER].map((stage, column) => {
      const box = { left: (column * width) / 2 + column, top: 0, width: width / 2 - 1, height };
      return new Pane(pen, style, box, figure, stage, view);
    });
  const [before, after] = panes();
  const closely = closeZoom(after, after.box);
  if (view.isClose) for (const pane of [before, after]) pane.comeCloser(closely);
  before.draw("Before");
  after.draw("After", before);

  // A toe or a finger is a few pixels long, so it is also shown enlarged, in the far corner.
  const side = Math.min(LENS * after.box.width, height / 2);
  const zoom = closeZoom(after, { width: side, height: side });
  if (view.isClose || !view.marks.includes(view.focus) || zoom < 1.3 * after.zoom) return;
  const isHigh = after.project(after.pose[view.focus.head])[1] < height / 2;
  const [lenses, top] = [panes(), isHigh ? height - side : 0];
  for (const lens of lenses) {
    lens.box = { left: lens.box.left + lens.box.width - side, top, width: side, height: side };
    lens.comeCloser(zoom);
    lens.draw("", lens === lenses[1] && lenses[0]);
    Object.assign(pen, { strokeStyle: lens.colour("--grid"), lineWidth: 1 });
    pen.strokeRect(lens.box.left, top + 0.5, side - 0.5, side - 1);
  }
}

// At which the bone in focus fits into a box.
function closeZoom({ view, pose, zoom }, { width, height }) {
  if (!view.focus) return (zoom * CLOSER) / 2;
  const longest = Math.max(...view.focus.own.map(([from, to]) => distance(pose[from], pose[to])));
  return clamp(Math.min(width, height) / 2.2 / longest, zoom, zoom * CLOSER);
}

class Pane {
  constructor(pen, style, box, figure, stage, view) {
    Object.assign(this, { pen, style, box, figure, stage, view });
    this.pose = figure.pose(stage, view.frame);
    this.ground = this.pose[figure.floor][2];
    const { size, height, top, reach } = figure;
    // The floor stays in view under a jump, but not under a take that lies far from it.
    const room = clamp(top, height, 1.4 * height);
    this.zoom = Math.min(box.height / (room + 2 * MARGIN * size), box.width / (2 * reach));
    this.hips = [0, 1, 2].map((axis) => {
      const now = this.pose[0][axis];
      return clamp(this.averaged(figure.track(stage, 0, axis)), now - SLACK * size, now + SLACK * size);
    });
    const extent = figure.extents[stage];
    const [high, low] = [extent.top, extent.bottom].map((track) => this.averaged(track));
    const half = box.height / this.zoom / 2 - (MARGIN * size) / 2;
    const middle = Math.min(Math.max(room / 2, high - half), low + half);
    this.target = [...this.hips.slice(0, 2), this.averaged(figure.track(stage, figure.floor, 2)) + middle];
    this.feet = [...this.hips.slice(0, 2), this.ground + low + MARGIN * size];
  }

  comeCloser(zoom) {
    const { focus } = this.view;
    this.target = !focus ? this.feet : focus.head ? this.pose[focus.head] : this.hips;
    this.zoom = zoom;
  }

  averaged(track) {
    return this.figure.averaged(track, this.view.frame);
  }

  colour(name) {
    return this.style.getPropertyValue(name);
  }

  project(point) {
    const { azimuth, tilt } = this.view;
    const [x, y, z] = point.map((value, axis) => value - this.target[axis]);
    const right = y * Math.cos(azimuth) - x * Math.sin(azimuth);
    const near = x * Math.cos(azimuth) + y * Math.sin(azimuth);
    const up = z * Math.cos(tilt) - near * Math.sin(tilt);
    const { left, top, width, height } = this.box;
    return [left + width / 2 + this.zoom * right, top + height / 2 - this.zoom * up];
  }

  // `lines` are pairs of places.
  stroke(lines, colour, lineWidth, globalAlpha = 1) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: this.colour(colour), lineWidth, globalAlpha, lineCap: "round" });
    pen.beginPath();
    for (const [from, to] of lines) {
      pen.moveTo(...this.project(from));
      pen.lineTo(...this.project(to));
    }
    pen.stroke();
    pen.globalAlpha = 1;
  }

  placed(lines) {
    return lines.map(([from, to]) => [this.pose[from], this.pose[to]]);
  }

  // `earlier` is the pane whose marked bone is drawn into this one.
  draw(title, earlier) {
    const { pen, box } = this;
    pen.save();
    pen.beginPath();
    pen.rect(box.left, box.top, box.width, box.height);
    pen.clip();
    pen.fillStyle = this.colour("--shade");
    pen.fill();
    this.drawFloor();
    this.drawBody();
    if (earlier && this.view.marks.includes(this.view.focus)) this.drawGhost(earlier, this.view.focus);
    for (const mark of this.view.marks) this.drawMark(mark);
    Object.assign(pen, { fillStyle: this.colour("--faint"), font: "13px system-ui, sans-serif" });
    pen.fillText(title, box.left + 10, 20);
    pen.restore();
  }

  // The tiles keep their places in the world, so that a sliding foot shows.
  drawFloor() {
    const { pen, ground, figure } = this;
    const [radius, tile] = [FLOOR_RADIUS * figure.size, TILE * figure.size];
    const [x, y] = this.hips;
    const [middle, level] = this.project([x, y, ground]);
    pen.save();
    pen.beginPath();
    pen.ellipse(middle, level, this.zoom * radius, this.zoom * radius * Math.sin(this.view.tilt) + 1, 0, 0, 2 * Math.PI);
    pen.fillStyle = this.colour("--floor");
    pen.fill();
    pen.clip();
    const lines = [];
    for (let offset = -radius; offset <= radius + tile; offset += tile) {
      const [across, along] = [x, y].map((value) => Math.floor((value + offset) / tile) * tile);
      lines.push([[across, y - radius, ground], [across, y + radius, ground]]);
      lines.push([[x - radius, along, ground], [x + radius, along, ground]]);
    }
    this.stroke(lines, "--grid", 1);
    const shadow = this.placed(figure.lines).map((ends) => ends.map(([a, b]) => [a, b, ground]));
    this.stroke(shadow, "--shadow", 4);
    pen.restore();
  }

  drawBody() {
    const { ground } = this;
    const nearness = (line) => {
      const [x, y] = this.pose[line[1]];
      return x * Math.cos(this.view.azimuth) + y * Math.sin(this.view.azimuth);
    };
    for (const line of [...this.figure.lines].sort((a, b) => nearness(a) - nearness(b))) {
      const [low, high] = this.placed([line])[0].sort((a, b) => a[2] - b[2]);
      const sunk = clamp((ground - low[2]) / (high[2] - low[2] || 1e-9), 0, 1);
      const through = low.map((value, axis) => value + sunk * (high[axis] - value));
      if (sunk > 0) this.stroke([[low, through]], SIDE_COLOURS[line[2]], 2.5, 0.35);
      if (sunk < 1) this.stroke([[through, high]], SIDE_COLOURS[line[2]], 2.5);
    }
  }

  // From the same joint, so that it shows the repair and not how far the take was moved.
  drawGhost(earlier, mark) {
    const [from, to] = [earlier, this].map((pane) => (mark.head ? pane.pose[mark.head] : pane.hips));
    const moved = (place) => place.map((value, axis) => value + to[axis] - from[axis]);
    const lines = earlier.placed([...mark.own, ...mark.flag, ...mark.beyond]);
    this.pen.setLineDash([2, 4]);
    this.stroke(lines.map((ends) => ends.map(moved)), "--repair", 2);
    this.pen.setLineDash([]);
  }

  drawMark(mark) {
    const { pen } = this;
    this.stroke(this.placed(mark.stem), "--faint", 1.5);
    this.stroke(this.placed(mark.own), "--repair", 4.5);
    if (mark !== this.view.focus) return;
    this.stroke(this.placed(mark.flag), "--repair", 1.25);
    pen.beginPath();
    pen.arc(...this.project(this.pose[mark.head]), 8, 0, 2 * Math.PI);
    pen.stroke();
  }
}

function distance(a, b) {
  return Math.hypot(...a.map((value, axis) => value - b[axis]));
}
