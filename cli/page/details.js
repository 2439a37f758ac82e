// What is said about the chosen take.

const REPAIR_WORDS = {
  nan: "Values that are not numbers", limit: "Bend past its limit", swap: "Swapped sides", lost: "Lost tracking",
};

// The stretches that the player can jump to, by group and in time order. Each has a button.
function momentsOf(take, onClick) {
  const group = (name, stretches, text) =>
    stretches
      .map((each) => ({ ...each, group: name, text: text(each) }))
      .sort((a, b) => (a.peak ?? a.start) - (b.peak ?? b.start))
      .map((moment, index) => Object.assign(moment, { button: momentButton(moment, index, onClick) }));
  // The input's times are not the player's once a step has changed the timing.
  const findings = take.quality?.moved ? take.findings : [];
  return {
    behaviours: group("behaviours", behavioursOf(take), (each) => each.label),
    remaining: group("remaining", take.remaining ?? [], (each) => each.text),
    repairs: group("repairs", take.repairs, repairText),
    findings: group("findings", findings, (each) => each.text),
  };
}

function repairText({ kind, bone, degrees, shift_mm: shift }) {
  const amounts = [degrees >= 0.1 && `${degrees.toFixed(degrees < 10 ? 1 : 0)}°`, shift >= 1 && `${shift.toFixed(0)} mm`];
  const by = amounts.filter(Boolean).join(" and ");
  const what = REPAIR_WORDS[kind] ?? kind[0].toUpperCase() + kind.slice(1);
  return `${what} in ${bone || "the object"}${by && `, by ${by}`}`;
}

// Tab stops once in each group, and the arrows go on from there.
function momentButton(moment, index, onClick) {
  const time = element("span", "when", `${(moment.peak ?? moment.start).toFixed(2)} s`);
  const button = element("button", "moment", time, " ", element("span", "", moment.text));
  if (moment.group === "behaviours") button.style.background = colourOf(moment.label);
  return Object.assign(button, { type: "button", tabIndex: index ? -1 : 0, onclick: () => onClick(moment) });
}

function section(name, title, items) {
  const list = element("ul", "", ...items.map((item) => element("li", "", item)));
  const made = element("details", name, element("summary", "", title), list);
  return items.length ? [Object.assign(made, { open: true })] : [];
}

function fileLink(path) {
  const href = `./${wellFormed(path).split("/").map(encodeURIComponent).join("/")}`;
  return Object.assign(element("a", "", path.slice(path.lastIndexOf("/") + 1)), { href });
}

function measureLines(take) {
  const lines = MEASURES.filter((each) => (each.of(take, "after") ?? null) !== null).map((each) => {
    const stages = QUALITIES.includes(each) ? ["before", "after"] : ["after"];
    return `${each.title} ${stages.map((stage) => figureText(each, take, stage)).join(" → ")} ${each.unit}`;
  });
  return [...lines, `${take.frames} frames at ${Number(take.fps.toFixed(3))} fps`];
}

function details(take, moments) {
  const files = section("files", "Files", [take.report, ...take.outputs].map(fileLink));
  if (take.status !== "ok") return [...section("failed", "Error", [take.error]), ...files];
  const jumps = (name, title) => section(name, title, moments[name].map((each) => each.button));
  const isCut = take.repairs.length < take.repair_count;
  const doubts = take.attention.filter((doubt) => !/^\d+ warnings?$/.test(doubt));
  return [
    ...section("doubts", "Have a look", [...doubts, ...take.warnings]),
    ...section("performers", "Performers, of whom the first is shown", take.performers?.length > 1 ? take.performers : []),
    ...jumps("behaviours", "Behaviours"),
    ...jumps("remaining", "Faults that are left"),
    ...jumps("repairs", `${isCut ? `The largest ${take.repairs.length} of ` : ""}${counted(take.repair_count, "repair")}`),
    ...jumps("findings", "Faults of the input"),
    ...section("measures", "Figures", measureLines(take)),
    ...section("done", "What was done", take.summary ? [take.summary] : []),
    ...files,
  ];
}
