// Elements are built from nodes and never from markup, so that whatever a run names stays text.

function filled(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key, value);
    else element.setAttribute(key, value);
  }
  element.append(...children.flat(Infinity).filter((child) => ![null, undefined, false].includes(child)));
  return element;
}

/** An attribute that is a function listens to the event of its name. Children may be nested, or false. */
function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function shortened(text, most) {
  const letters = [...text];
  return letters.length <= most ? text : `${letters.slice(0, most - 1).join("")}…`;
}

function notes(texts) {
  return texts.map((text) => html("p", {class: "note"}, text));
}

function menu(name, texts, chosen, choose) {
  const select = html("select", {name, change: () => choose(select.selectedIndex)},
                      texts.map((text) => html("option", {}, text)));
  select.selectedIndex = chosen;
  return select;
}

function showTip(event, lines) {
  const tip = document.getElementById("tip");
  tip.textContent = lines.join("\n");
  tip.hidden = false;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24))}px`;
  tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight)}px`;
}

function hideTip() {
  document.getElementById("tip").hidden = true;
}
