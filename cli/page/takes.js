// What the takes say: their status and figures, and how they are found and sorted.

const STATUS_WORDS = { failed: "Failed", look: "Have a look", ok: "OK" };

function quality(key, field, title, unit, digits, meaning) {
  return { key, title, unit, digits, meaning, of: (take, stage) => take.quality?.[stage][field] };
}

// A quality's key is the kind of its faults. Reports of 0.1.0 have no qualities.
const QUALITIES = [
  quality("slide", "slide_cm_s", "Slide", "cm/s", 1, "The mean speed of planted feet"),
  quality("float", "float_mm", "Float", "mm", 0, "The mean height of planted feet over the floor"),
  quality("penetration", "penetration_mm", "Sink", "mm", 0, "The deepest penetration of the floor by a sole"),
  quality("jitter", "jitter_mm", "Jitter", "mm", 1, "The body's mean distance from its smoothed self"),
  quality("pop", "pops", "Pops", "", 0, "Spikes, flips, freezes and holes"),
  quality("impossible_joint", "impossible_joints", "Joints", "", 0, "Bends that no body can make"),
  quality("teleport", "teleports", "Teleports", "", 0, "Jumps of the whole body"),
];
const MEASURES = [
  ...QUALITIES,
  { key: "moved", title: "Moved", unit: "mm", digits: 0, of: (take) => take.quality?.moved?.mean_mm,
    meaning: "The result's mean distance from the input" },
  { key: "noise", title: "Noise", unit: "mm", digits: 1, of: (take) => take.noise?.removed_mm,
    meaning: "How far smoothing moved the joints, outside repairs" },
  { key: "repairs", title: "Repairs", unit: "", digits: 0,
    of: (take) => (take.noise || take.repair_count ? take.repair_count : null),
    meaning: "Stretches of one bone that were made anew" },
  { key: "length", title: "Length", unit: "s", digits: 1, of: (take) => take.duration,
    meaning: "From the first frame to the last" },
];

function figureText(measure, take, stage) {
  return measure.of(take, stage)?.toFixed(measure.digits) ?? "–";
}

function behavioursOf(take) {
  return take.segmented ? take.segments.filter((each) => each.kind === "behaviour") : [];
}

function statusOf(take) {
  return take.status !== "ok" ? "failed" : take.attention.length ? "look" : "ok";
}

function titleOf(take) {
  const folder = take.name.slice(0, take.name.lastIndexOf("/") + 1);
  const isRenamed = take.name !== folder + take.source.replace(/\.[^.]*$/, "");
  return isRenamed ? `${take.name} (${take.source})` : folder + take.source;
}

function faultsLeft(take) {
  const keys = new Set(take.remaining?.map((fault) => fault.kind));
  return QUALITIES.filter((each) => keys.has(each.key));
}

// Letters that Unicode does not take apart, and Windows' separator of folders.
const PLAIN = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ", "\\": "/" };

function folded(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "");
  return bare.replace(/[ßæœøłđıς\\]/g, (letter) => PLAIN[letter]);
}

// Every word must be within a name, or begin one of our own words: "ok" is not in "look".
function matches(take, filter) {
  take.names ??= folded([titleOf(take), ...behavioursOf(take).map((each) => each.label)].join(" "));
  take.words ??= folded(
    [
      STATUS_WORDS[statusOf(take)],
      ...(take.attention ?? []),
      ...(take.remaining ?? []).map((fault) => fault.kind),
      ...faultsLeft(take).map((each) => each.title),
    ].join(" "),
  ).split(/[\s_()"]+/);
  const has = (word) => take.names.includes(word) || take.words.some((own) => own.startsWith(word));
  return folded(filter).split(/\s+/).every(has);
}

// The worst first, and those without the figure last. `takes` come with the most urgent first.
function sorted(takes, { sort, of, reversed }) {
  const sign = reversed ? -1 : 1;
  const measure = MEASURES.find((each) => each.key === sort);
  if (measure) {
    const rank = (take) => sign * (measure.of(take, of) ?? -sign * Number.MAX_VALUE);
    return [...takes].sort((a, b) => rank(b) - rank(a));
  }
  if (sort !== "name") return takes;
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  return [...takes].sort((a, b) => sign * compare(a.name, b.name));
}
