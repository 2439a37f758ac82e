// Helpers. Names only ever become text nodes.

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const counted = (count, word) => `${count} ${word}${count === 1 ? "" : "s"}`;
// A file's name may hold bytes that are no text, which no address can.
const wellFormed = (text) => new TextDecoder().decode(new TextEncoder().encode(text));

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// From 0 at the left of an element to 1 at its right.
function shareAt(event, target) {
  const box = target.getBoundingClientRect();
  return clamp((event.clientX - box.left) / box.width, 0, 1);
}
