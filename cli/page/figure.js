// A take's stick figure before and after. cli/preview.py says how it is packed.

const [AFTER, BEFORE] = [0, 1];
const ESCAPE = -128;
const FOLLOW = 0.5; // seconds over which the camera averages the hips, so that their jitter shows

function inflated(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length).map((_, index) => letters.charCodeAt(index));
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

async function changesIn([smallText, largeText]) {
  const small = new Int8Array(await inflated(smallText));
  const large = new Int32Array(await inflated(largeText));
  let next = 0;
  return new Int32Array(small).map((change) => (change === ESCAPE ? large[next++] : change));
}

function summed(changes, rowLength) {
  for (let i = 0; i < changes.length; i++) if (i % rowLength) changes[i] += changes[i - 1];
  return changes;
}

function fetched(file) {
  return new Promise((resolve, reject) => {
    const script = Object.assign(element("script", ""), { src: `./${file}` });
    script.onload = script.onerror = () => {
      script.remove();
      if (script.preview) resolve(script.preview);
      else reject(new Error("Its figure is in the hidden folder .previews, which must be beside this page"));
    };
    document.head.append(script);
  });
}

async function unpack(take) {
  const preview = take.preview.file ? await fetched(take.preview.file) : take.preview;
  if (!preview.version) return unpackReleased(preview, take.fps);
  const samples = summed(await changesIn(preview.samples), Infinity);
  return new Figure(preview, samples, summed(await changesIn(preview.data), samples.length));
}

// 0.1.0 kept a minute at most, in int16, with the floor at zero and no point on it.
async function unpackReleased(preview, rate) {
  const { frames, start } = preview;
  const old = summed(new Int32Array(new Int16Array(await inflated(preview.data))), frames);
  const half = old.length / 2;
  const values = new Int32Array(2 * (half + 3 * frames));
  for (const stage of [AFTER, BEFORE]) {
    values.set(old.subarray(stage * half, (stage + 1) * half), (stage * values.length) / 2);
  }
  const samples = Array.from({ length: frames }, (_, i) => Math.round((start + i / preview.rate) * rate));
  return new Figure({ ...preview, rate, numbering: [1, 1], marks: [] }, samples, values);
}

// A frame counts from the take's first. A sample counts among the frames that were kept.
class Figure {
  constructor({ version, rate, numbering, size, facing, lines, marks }, samples, values) {
    Object.assign(this, { version, rate, numbering, size, facing, lines, samples, values });
    this.marks = new Map(marks.map((mark) => [mark.bone, mark]));
    [this.first, this.last] = [samples[0], samples.at(-1)];
    const half = values.length / 2;
    for (let i = 0; i < half; i++) values[half + i] += values[i];
    this.points = half / 3 / samples.length;
    this.floor = this.points - 1;
    this.body = [...new Set([0, ...lines.flatMap((line) => line.slice(0, 2))])];
    this.extents = [AFTER, BEFORE].map((stage) => this.measure(stage));
    // All but the odd pose must fit.
    const usual = (name) =>
      Math.max(...this.extents.map((each) => each[name].slice().sort()[Math.floor(0.97 * samples.length)]));
    this.height = Math.max(usual("height"), size / 2);
    this.top = Math.max(usual("top"), size / 2);
    this.reach = Math.max(usual("reach"), size / 2);
  }

  track(stage, point, axis) {
    const start = ((stage * this.points + point) * 3 + axis) * this.samples.length;
    return this.values.subarray(start, start + this.samples.length);
  }

  // For each sample: the body's top and bottom over the floor, and its level reach from the hips.
  measure(stage) {
    const filled = (value) => new Float64Array(this.samples.length).fill(value);
    const [top, bottom, reach] = [filled(-Infinity), filled(Infinity), filled(0)];
    const [hipsX, hipsY] = [0, 1].map((axis) => this.track(stage, 0, axis));
    const floor = this.track(stage, this.floor, 2);
    for (const point of this.body) {
      const [x, y, z] = [0, 1, 2].map((axis) => this.track(stage, point, axis));
      for (let i = 0; i < z.length; i++) {
        top[i] = Math.max(top[i], z[i] - floor[i]);
        bottom[i] = Math.min(bottom[i], z[i] - floor[i]);
        reach[i] = Math.max(reach[i], (x[i] - hipsX[i]) ** 2 + (y[i] - hipsY[i]) ** 2);
      }
    }
    return { top, bottom, reach: reach.map(Math.sqrt), height: top.map((z, i) => z - bottom[i]) };
  }

  // The last one that is not after `frame`.
  sampleAt(frame) {
    let [low, high] = [0, this.samples.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.samples[middle] <= frame) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  holds(frame) {
    return this.samples[this.sampleAt(frame)] === frame;
  }

  // Every point, on a straight line between the samples around the frame.
  pose(stage, frame) {
    const early = this.sampleAt(frame);
    const late = Math.min(early + 1, this.samples.length - 1);
    const share = (frame - this.samples[early]) / (this.samples[late] - this.samples[early] || 1);
    const between = (track) => track[early] + share * (track[late] - track[early]);
    return Array.from({ length: this.points }, (_, point) =>
      [0, 1, 2].map((axis) => between(this.track(stage, point, axis))),
    );
  }

  // A track's mean around a frame, by a triangular window.
  averaged(track, frame) {
    const { samples } = this;
    const span = Math.min(FOLLOW * this.rate, frame - this.first, this.last - frame) + 1;
    let [sum, weights] = [0, 0];
    for (let i = this.sampleAt(frame - span); samples[i] < frame + span; i++) {
      const spacing = (samples[i + 1] ?? samples[i] + 1) - (samples[i - 1] ?? samples[i] - 1);
      const weight = spacing * Math.max(span - Math.abs(samples[i] - frame), 0);
      sum += weight * track[i];
      weights += weight;
    }
    return weights ? sum / weights : track[this.sampleAt(frame)];
  }

  // Of the kept frames from `first` to `last`, the one with the highest `score` of its sample.
  worst(first, last, score) {
    let [frame, most] = [first, -Infinity];
    for (let i = this.sampleAt(first); this.samples[i] <= last; i++) {
      if (this.samples[i] >= first && score(i) > most) [frame, most] = [this.samples[i], score(i)];
    }
    return frame;
  }

  mostChanged(first, last) {
    const pairs = this.body.flatMap((point) =>
      [0, 1, 2].map((axis) => [AFTER, BEFORE].map((stage) => this.track(stage, point, axis))),
    );
    const outside = this.sampleAt(first - 1); // what differs there is other steps' work
    const change = (i) => pairs.reduce((sum, [a, b]) => sum + (a[i] - b[i] - a[outside] + b[outside]) ** 2, 0);
    return this.worst(first, last, change);
  }

  deepest(stage, first, last) {
    return this.worst(first, last, (i) => -this.extents[stage].bottom[i]);
  }
}
