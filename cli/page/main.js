// Ties the list, the player, the keys and the address together.

const takes = JSON.parse(byId("takes").textContent);
const USUAL = { take: "", filter: "", sort: "urgency", of: "after", reversed: false };
const SORTS = [
  ["urgency", "Needs a look first"],
  ["name", "By name"],
  ...MEASURES.map(({ key, title }) => [key, key === "length" ? "Longest first" : `${title}, most first`]),
];
const TURN = Math.PI / 12; // radians for one key
const player = new Player();
const state = { ...USUAL };
let [shown, chosen, retry] = [[], null, 0];

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  Object.assign(state, {
    take: given.get("take") ?? "",
    filter: given.get("filter") ?? "",
    sort: SORTS.find(([key]) => key === given.get("sort"))?.[0] ?? USUAL.sort,
    of: given.get("of") === "before" ? "before" : USUAL.of,
    reversed: given.has("reversed"),
  });
  refresh();
  const named = takes.find((take) => wellFormed(take.name) === state.take);
  show(named ?? shown.find((take) => take.preview) ?? shown[0] ?? takes[0]);
  chosen?.row?.scrollIntoView({ block: "nearest" });
}

// Browsers refuse a flood of changes, as from a key that is held. Then it is tried again.
function writeAddress() {
  const given = new URLSearchParams(Object.entries(state).filter(([key, value]) => value !== USUAL[key]));
  clearTimeout(retry);
  try {
    history.replaceState(null, "", `#${given}`);
  } catch {}
  if (location.hash.slice(1) !== `${given}`) retry = setTimeout(writeAddress, 1000);
}

function refresh() {
  for (const id of ["filter", "sort", "of"]) if (byId(id).value !== state[id]) byId(id).value = state[id];
  byId("of").hidden = !QUALITIES.some((each) => each.key === state.sort);
  shown = arrange(takes, state);
  markChosen(shown, chosen);
}

function rearrange(changes) {
  Object.assign(state, changes, { take: chosen?.name ?? "" });
  refresh();
  byId("scroller").scrollTop = 0;
  writeAddress();
}

function show(take) {
  if (!take || take === chosen) return;
  chosen = take;
  markChosen(shown, take);
  byId("title").textContent = byId("title").title = titleOf(take);
  document.title = `${titleOf(take)} · Smooth & Segment`;
  const moments = momentsOf(take, (moment) => player.show(moment));
  byId("facts").replaceChildren(...details(take, moments));
  byId("facts").scrollTop = 0;
  player.load(take, moments);
}

function choose(take) {
  if (!take) return;
  show(take);
  state.take = take.name;
  writeAddress();
  take.row.scrollIntoView({ block: "nearest" });
}

function showPane(name) {
  byId("main").dataset.pane = name;
  for (const button of byId("panes").children) button.setAttribute("aria-pressed", button.value === name);
}

// To the next line of the list that has the focus, which is that of the takes unless it is another.
function moveBy(count, target) {
  if (target.matches(".moment")) {
    const buttons = [...target.closest("ul").querySelectorAll(".moment")];
    const next = buttons[clamp(buttons.indexOf(target) + count, 0, buttons.length - 1)];
    next.focus();
    return next.click();
  }
  const index = shown.indexOf(chosen);
  const next = shown[index < 0 ? 0 : clamp(index + count, 0, shown.length - 1)];
  choose(next);
  if (!target.closest("#player")) next?.row.focus();
}

function actionOf({ key, target, shiftKey }) {
  if (target === byId("filter")) {
    const take = shown.includes(chosen) ? chosen : shown[0];
    return ["Enter", "ArrowDown"].includes(key) && (() => (choose(take), take?.row.focus()));
  }
  if (target.matches("select") || byId("help").open) return null;
  if (key === " " && target.matches("button:not(.moment), summary")) return null;
  const inList = target.closest("#rows");
  const frames = shiftKey ? player.frameAt(1) : 1;
  const actions = {
    " ": () => player.setPlaying(!player.isPlaying),
    ArrowLeft: () => player.step(-frames),
    ArrowRight: () => player.step(frames),
    ArrowUp: () => moveBy(-1, target),
    ArrowDown: () => moveBy(1, target),
    Home: () => (inList ? moveBy(-Infinity, target) : player.pauseAt(0)),
    End: () => (inList ? moveBy(Infinity, target) : player.pauseAt(Infinity)),
    PageUp: inList && (() => moveBy(-10, target)),
    PageDown: inList && (() => moveBy(10, target)),
    Enter: inList && (() => (choose(target.take), byId("stage").focus())),
    a: () => player.turn(TURN, 0),
    d: () => player.turn(-TURN, 0),
    w: () => player.turn(0, TURN / 2),
    s: () => player.turn(0, -TURN / 2),
    p: () => player.nextRepair(-1),
    n: () => player.nextRepair(1),
    c: () => player.toggleClose(),
    "/": () => (showPane("list"), byId("filter").focus()),
    "?": () => byId("help").showModal(),
  };
  return actions[key.length === 1 ? key.toLowerCase() : key];
}

document.onkeydown = (event) => {
  const isOurs = chosen && !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
  const action = isOurs && actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
};

byId("rows").onclick = (event) => {
  const { take } = event.target.closest("tr") ?? {};
  const clicked = event.target.closest(".band");
  choose(take);
  if (clicked) player.goOnFrom(player.frameAt(shareAt(event, clicked) * take.duration));
};
// After the mouse has pressed a button, Space must play and not press it again.
byId("main").addEventListener("click", (event) => {
  if (event.detail && event.target.closest("#controls button, th button, summary")) byId("stage").focus();
});
byId("panes").onclick = (event) => event.target.value && showPane(event.target.value);
byId("explain").onclick = () => byId("help").showModal();
byId("filter").oninput = (event) => rearrange({ filter: event.target.value });
byId("sort").onchange = (event) => rearrange({ sort: event.target.value, reversed: false });
byId("of").onchange = (event) => rearrange({ of: event.target.value });
window.onhashchange = readAddress;

byId("sort").append(...SORTS.map(([key, title]) => new Option(title, key)));
byId("columns").append(...columnHeads((sort) => rearrange({ sort, reversed: sort === state.sort && !state.reversed })));
byId("meanings").append(...MEASURES.flatMap((each) => [element("dt", "", each.title), element("dd", "", each.meaning)]));
const count = (status) => takes.filter((take) => statusOf(take) === status).length;
byId("tally").textContent =
  `${counted(takes.length, "take")}: ${count("failed")} failed, ${count("look")} to look at, ${count("ok")} OK`;
// In the order of the takes, so that no filter changes a colour.
for (const take of takes) for (const { label } of behavioursOf(take)) colourOf(label);
byId("player").hidden = true;
showPane("list");
readAddress();
