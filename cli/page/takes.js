// The table of takes, and the chosen one's details. Names only ever become text nodes.

const byId = (id) => document.getElementById(id);
const takes = JSON.parse(byId("takes").textContent);
const STATUS_WORDS = { failed: "Failed", look: "Have a look", ok: "OK" };
const GOLDEN_ANGLE = 137.5; // degrees of hue that keep neighbours apart
const labels = [...new Set(takes.flatMap((take) => behavioursOf(take).map((each) => each.label)))];
const playHead = element("div", "head");
let chosen;
const player = new Player((seconds) => (playHead.style.left = percent(seconds, chosen)));

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function behavioursOf(take) {
  return take.segmented ? take.segments.filter((each) => each.kind === "behaviour") : [];
}

function statusOf(take) {
  return take.status !== "ok" ? "failed" : take.attention.length ? "look" : "ok";
}

function percent(seconds, take) {
  return `${(100 * seconds) / take.duration}%`;
}

function titleOf(take) {
  const folder = take.name.slice(0, take.name.lastIndexOf("/") + 1);
  const isRenamed = take.name !== folder + take.source.replace(/\.[^.]*$/, "");
  return isRenamed ? `${take.name} (${take.source})` : folder + take.source;
}

function repairText(repair) {
  const span = `${repair.start.toFixed(2)} to ${repair.end.toFixed(2)} s`;
  return `${span}: ${repair.kind} in ${repair.bone || "the object"}`;
}

function band(take) {
  const made = element("div", "band");
  const add = (className, start, end, title = "") => {
    const part = Object.assign(element("div", className), { title });
    part.style.left = percent(start, take);
    if (end > start) part.style.width = percent(end - start, take);
    made.append(part);
    return part;
  };
  for (const { label, start, end, cycles } of behavioursOf(take)) {
    const part = add("behaviour", start, end, `${label}, ${start.toFixed(1)} to ${end.toFixed(1)} s`);
    part.textContent = label;
    part.style.background = `hsl(${200 + labels.indexOf(label) * GOLDEN_ANGLE} 62% 76%)`;
    for (const cut of cycles) add("cycle", cut, cut);
  }
  for (const repair of take.repairs) add("repair", repair.start, repair.end, repairText(repair));
  return made;
}

function row(take) {
  const status = statusOf(take);
  const made = element("tr", "", element("td", "", titleOf(take)));
  made.append(element("td", `status ${status}`, STATUS_WORDS[status]));
  if (status === "failed") {
    made.append(Object.assign(element("td", "note failed", take.error), { colSpan: 4 }));
  } else {
    const notes = [take.attention.join(", "), ...take.warnings];
    made.append(
      element("td", "number", `${take.duration.toFixed(1)} s`),
      element("td", "", band(take), ...notes.map((note) => element("div", "note look", note))),
      element("td", "number", take.noise ? `${take.noise.removed_mm.toFixed(1)} mm` : "–"),
      element("td", "number", take.noise ? String(take.repair_count) : "–"),
    );
  }
  made.tabIndex = 0;
  made.onfocus = made.onclick = () => choose(take);
  made.onkeydown = (event) => {
    const shown = takes.filter((each) => !each.row.hidden);
    const next = shown[shown.indexOf(take) + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    next.row.focus();
  };
  return made;
}

function section(title, items) {
  const list = element("ul", "", ...items.map((item) => element("li", "", item)));
  return items.length ? [element("h3", "", title), list] : [];
}

function fileLink(path) {
  const link = element("a", "", path);
  const parts = path.toWellFormed?.() ?? path;
  link.href = `./${parts.split("/").map(encodeURIComponent).join("/")}`;
  return link;
}

function repairButton(repair) {
  const button = element("button", "link", repairText(repair));
  button.onclick = () => player.pauseAt((repair.start + repair.end) / 2);
  return button;
}

function measures(take) {
  const lines = [`${take.frames} frames at ${Number(take.fps.toFixed(3))} fps`];
  if (take.noise) {
    const { found_degrees: found, removed_mm: removed } = take.noise;
    lines.push(`Noise of ${found.toFixed(2)}° found; smoothing moved joints ${removed.toFixed(1)} mm`);
  }
  if (take.preview && take.preview.frames / take.preview.rate < take.duration - 1) {
    lines.push("The player holds the minute that changed most");
  }
  return lines;
}

function choose(take) {
  if (take === chosen) return;
  chosen?.row.classList.remove("chosen");
  chosen = take;
  take.row.classList.add("chosen");
  byId("take").hidden = false;
  byId("title").textContent = titleOf(take);
  byId("player").hidden = !take.preview;
  if (take.preview) {
    byId("band").replaceChildren(band(take));
    byId("band").firstChild.append(playHead);
  }
  const isCut = take.repairs.length < take.repair_count;
  const repairs = take.repairs.slice().sort((a, b) => a.start - b.start);
  byId("facts").replaceChildren(
    ...(take.error ? section("Error", [take.error]) : section("Take", measures(take))),
    ...section("Warnings", take.warnings ?? []),
    ...section("Files", [take.report, ...take.outputs].map(fileLink)),
    ...section(isCut ? `The longest of ${take.repair_count} repairs` : "Repairs", repairs.map(repairButton)),
  );
  player.load(take.preview);
}

byId("band").onclick = (event) => {
  const box = byId("band").getBoundingClientRect();
  player.seek(((event.clientX - box.left) / box.width) * chosen.duration);
};

byId("filter").oninput = (event) => {
  const wanted = event.target.value.toLowerCase();
  for (const take of takes) {
    const words = [titleOf(take), ...behavioursOf(take).map((each) => each.label)];
    take.row.hidden = !words.some((word) => word.toLowerCase().includes(wanted));
  }
};

for (const take of takes) byId("rows").append((take.row = row(take)));
const count = (status) => takes.filter((take) => statusOf(take) === status).length;
byId("tally").textContent =
  `${takes.length} take${takes.length === 1 ? "" : "s"}: ` +
  `${count("failed")} failed, ${count("look")} to look at, ${count("ok")} OK`;
if (takes.length) choose(takes.find((take) => take.preview) ?? takes[0]);
