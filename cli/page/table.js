// The list of takes. Tab stops at one row, and the arrows go on from there.

function columnHead(key, title, unit, meaning, onSort) {
  const button = element("button", "", title, element("small", "", unit));
  Object.assign(button, { type: "button", tabIndex: -1, title: meaning, onclick: () => onSort(key) });
  const head = element("th", key === "name" ? "" : "number", button);
  head.dataset.key = key;
  return head;
}

function columnHeads(onSort) {
  return [
    columnHead("name", "Take", "", "", onSort),
    ...MEASURES.map(({ key, title, unit, meaning }) => columnHead(key, title, unit, meaning, onSort)),
  ];
}

function figureCell(measure, take) {
  const isLeft = faultsLeft(take).includes(measure);
  const cell = element("td", "number", element("span", isLeft ? "look" : "", figureText(measure, take, "after")));
  if (QUALITIES.includes(measure) && take.quality) {
    cell.append(element("small", "", figureText(measure, take, "before")));
  }
  cell.dataset.key = measure.key;
  return cell;
}

function row(take) {
  const status = statusOf(take);
  const name = element("span", "name", titleOf(take));
  const cell = element("td", "", element("div", "named", name, element("span", `status ${status}`, STATUS_WORDS[status])));
  const note = take.error ?? take.attention.join(", ");
  if (status !== "failed") cell.append(band(take));
  if (note) cell.append(element("div", `note ${status}`, note));
  const made = element("tr", "", cell, ...MEASURES.map((measure) => figureCell(measure, take)));
  return Object.assign(made, { tabIndex: -1, take });
}

// Gives the takes that are shown, in their order.
function arrange(takes, state) {
  const shown = sorted(takes, state).filter((take) => matches(take, state.filter));
  byId("rows").replaceChildren(...shown.map((take) => (take.row ??= row(take))));
  byId("nothing").hidden = shown.length > 0 || !takes.length;
  byId("matches").textContent = state.filter.trim() ? `${shown.length} of ${takes.length}` : "";
  byId("table").dataset.of = state.of;
  // A narrow list shows few figures, and always the one that is sorted.
  for (const cell of byId("table").querySelectorAll("[data-key]")) {
    cell.classList.toggle("sorted", cell.dataset.key === state.sort);
  }
  for (const head of byId("columns").children) {
    const isRising = (state.sort === "name") !== state.reversed;
    head.setAttribute("aria-sort", head.dataset.key !== state.sort ? "none" : isRising ? "ascending" : "descending");
  }
  return shown;
}

function markChosen(shown, chosen) {
  const stop = shown.includes(chosen) ? chosen : shown[0];
  for (const take of shown) {
    take.row.setAttribute("aria-selected", take === chosen);
    take.row.tabIndex = take === stop ? 0 : -1;
  }
}
