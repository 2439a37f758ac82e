// The stick figure before and after. cli/preview.py says how its data is packed.

const SIDE_COLOURS = [null, "#2f7fe0", "#e0523c"]; // middle, left, right
const TILT = 0.2; // radians by which the view looks down
const FOLLOW = 0.5; // seconds over which the camera averages the hips, so that their jitter shows

async function unpack(preview) {
  const bytes = Uint8Array.from(atob(preview.data), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const values = Int32Array.from(new Int16Array(await new Response(stream).arrayBuffer()));
  const { frames, points } = preview;
  for (let i = 0; i < values.length; i++) if (i % frames) values[i] += values[i - 1];
  const half = values.length / 2;
  for (let i = 0; i < half; i++) values[half + i] += values[i];
  const at = (isBefore, point, frame) =>
    [0, 1, 2].map((axis) => values[isBefore * half + (point * 3 + axis) * frames + frame]);

  // The largest pose sets the zoom.
  let reach = preview.size / 2;
  for (let frame = 0; frame < frames; frame += 5) {
    const hips = at(0, 0, frame);
    for (let point = 1; point < points; point++) {
      reach = Math.max(reach, Math.hypot(...at(0, point, frame).map((v, axis) => v - hips[axis])));
    }
  }
  return { ...preview, at, reach, end: preview.start + (frames - 1) / preview.rate };
}

function cameraTarget(figure, frame) {
  const span = Math.round(FOLLOW * figure.rate);
  const near = [];
  for (let other = frame - span; other <= frame + span; other++) {
    near.push(figure.at(0, 0, Math.min(Math.max(other, 0), figure.frames - 1)));
  }
  return [0, 1, 2].map((axis) => near.reduce((sum, p) => sum + p[axis], 0) / near.length);
}

function drawFigures(canvas, figure, seconds, azimuth) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const colour = (name) => getComputedStyle(canvas).getPropertyValue(name);
  const frame = Math.round((seconds - figure.start) * figure.rate);
  const target = cameraTarget(figure, frame);
  const zoom = (0.42 * height) / figure.reach;

  for (const [column, title] of ["Before", "After"].entries()) {
    const project = (point) => {
      const [x, y, z] = point.map((value, axis) => value - target[axis]);
      const right = y * Math.cos(azimuth) - x * Math.sin(azimuth);
      const near = x * Math.cos(azimuth) + y * Math.sin(azimuth);
      const up = z * Math.cos(TILT) - near * Math.sin(TILT);
      return [((column + 0.5) * width) / 2 + zoom * right, height / 2 - zoom * up];
    };
    const line = (from, to, style, thickness) => {
      Object.assign(pen, { strokeStyle: style, lineWidth: thickness, lineCap: "round" });
      pen.beginPath();
      pen.moveTo(...project(from));
      pen.lineTo(...project(to));
      pen.stroke();
    };
    pen.save();
    pen.beginPath();
    pen.rect((column * width) / 2 + 2, 0, width / 2 - 4, height);
    pen.clip();
    const cell = figure.size / 2;
    const [x, y] = target.map((value) => Math.round(value / cell) * cell);
    const far = 4 * cell;
    for (let offset = -far; offset <= far; offset += cell) {
      line([x + offset, y - far, 0], [x + offset, y + far, 0], colour("--rule"), 1);
      line([x - far, y + offset, 0], [x + far, y + offset, 0], colour("--rule"), 1);
    }
    for (const [from, to, side] of figure.lines) {
      const ends = [from, to].map((point) => figure.at(1 - column, point, frame));
      line(...ends, SIDE_COLOURS[side] ?? colour("--ink"), 2.5);
    }
    Object.assign(pen, { fillStyle: colour("--faint"), font: "13px system-ui, sans-serif" });
    pen.fillText(title, (column * width) / 2 + 10, 20);
    pen.restore();
  }
}

class Player {
  constructor(onTime) {
    for (const id of ["stage", "play", "time", "clock", "speed"]) {
      this[id] = document.getElementById(id);
    }
    this.onTime = onTime;
    this.play.onclick = () => this.setPlaying(!this.isPlaying);
    this.time.oninput = () => this.pauseAt(Number(this.time.value));
    this.stage.onpointerdown = (event) => this.stage.setPointerCapture(event.pointerId);
    this.stage.onpointermove = (event) => {
      if (!event.buttons) return;
      this.azimuth -= event.movementX / 80;
      this.seek(this.seconds);
    };
  }

  async load(preview) {
    this.setPlaying(false);
    this.figure = null;
    this.wanted = preview;
    const figure = preview && (await unpack(preview));
    if (!figure || this.wanted !== preview) return;
    this.figure = figure;
    this.azimuth = figure.facing + 0.7;
    Object.assign(this.time, { min: figure.start, max: figure.end });
    this.seek(figure.start);
    this.setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  seek(seconds) {
    if (!this.figure) return;
    this.seconds = Math.min(Math.max(seconds, this.figure.start), this.figure.end);
    this.time.value = this.seconds;
    this.clock.textContent = `${this.seconds.toFixed(2)} s`;
    drawFigures(this.stage, this.figure, this.seconds, this.azimuth);
    this.onTime(this.seconds);
  }

  pauseAt(seconds) {
    this.setPlaying(false);
    this.seek(seconds);
  }

  setPlaying(isPlaying) {
    this.isPlaying = isPlaying;
    this.play.textContent = isPlaying ? "Pause" : "Play";
    cancelAnimationFrame(this.request);
    let last;
    const step = (now) => {
      const next = this.seconds + ((now - (last ?? now)) / 1000) * Number(this.speed.value);
      last = now;
      this.seek(next > this.figure.end ? this.figure.start : next);
      this.request = requestAnimationFrame(step);
    };
    if (isPlaying && this.figure) this.request = requestAnimationFrame(step);
  }
}
