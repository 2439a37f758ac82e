// A take from left to right: its behaviours and cycles, with repairs over them and faults under.

const GOLDEN_ANGLE = 137.5; // degrees of hue that keep neighbours apart
const SVG = "http://www.w3.org/2000/svg";
const hues = new Map();

function colourOf(label) {
  if (!hues.has(label)) hues.set(label, 200 + hues.size * GOLDEN_ANGLE);
  return `hsl(${hues.get(label)} 55% 78%)`;
}

function percent(seconds, take) {
  return 100 * clamp(seconds / (take.duration || 1), 0, 1);
}

function band(take) {
  const made = element("div", "band");
  const behaviours = behavioursOf(take);
  for (const { label, start, end } of behaviours) {
    const part = element("div", "behaviour", label);
    part.title = `${label}, ${start.toFixed(1)} to ${end.toFixed(1)} s`;
    part.style.left = `${percent(start, take)}%`;
    part.style.width = `${percent(end - start, take)}%`;
    part.style.background = colourOf(label);
    made.append(part);
  }
  const cuts = behaviours.flatMap((each) => each.cycles).map((cut) => ({ start: cut, end: cut }));
  for (const [kind, spans] of Object.entries({ cycle: cuts, repair: take.repairs, fault: take.remaining })) {
    if (spans?.length) made.append(lane(kind, spans, take));
  }
  return made;
}

// One path, as an element for each span would be too many in a long list.
function lane(kind, spans, take) {
  const [picture, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  const at = (seconds) => percent(seconds, take).toFixed(2);
  path.setAttribute("d", spans.map(({ start, end }) => `M${at(start)} 0V1H${at(end)}V0z`).join(""));
  picture.setAttribute("class", kind);
  picture.setAttribute("viewBox", "0 0 100 1");
  picture.setAttribute("preserveAspectRatio", "none");
  picture.append(path);
  return picture;
}
