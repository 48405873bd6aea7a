// Views are functions from state to elements. A redraw patches the document to match,
// so focus, scrolling, open sections and half-typed text stay as they are.

/** h("a.big", {href}, "text"). A string is always text. `key` tells apart the items of a list. */
export const h = (selector, ...children) => elementIn("http://www.w3.org/1999/xhtml", selector, children);

export const svg = (selector, ...children) => elementIn("http://www.w3.org/2000/svg", selector, children);

function elementIn(namespace, selector, children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag || "div");
  const { key, ...attributes } = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) element.setAttribute("class", classes.filter(Boolean).join(" "));
  element.key = key;
  element.handlers = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = element.handlers[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  // What is left out keeps its place, so that its neighbours are not taken for each other.
  element.append(...children.flat(Infinity).map((child) => child || document.createComment("")));
  return element;
}

let drawn;

export function mount(root, view) {
  drawn = { root, view };
  redraw();
}

export function redraw() {
  patchChildren(drawn.root, [drawn.view()]);
}

export function focusOn(selector) {
  redraw();
  document.querySelector(selector)?.focus();
}

function patchChildren(parent, wanted) {
  const keys = new Set(wanted.map((node) => node.key));
  const keyed = new Map();
  for (const node of [...parent.childNodes]) {
    if (node.key === undefined) continue;
    if (keys.has(node.key)) keyed.set(node.key, node);
    else node.replaceWith(...(wanted.length < parent.childNodes.length ? [] : [document.createComment("")]));
  }
  let current = parent.firstChild;
  for (const node of wanted) {
    const spare = current?.key === undefined ? current : null;
    const match = node.key === undefined ? spare?.nodeName === node.nodeName && spare : keyed.get(node.key);
    if (match) patch(match, node);
    const placed = match || node;
    if (placed !== current) {
      if (spare) spare.replaceWith(placed);
      else parent.insertBefore(placed, current);
    }
    current = placed.nextSibling;
  }
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function patch(node, wanted) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return;
  }
  for (const { name } of [...node.attributes]) {
    if (!wanted.hasAttribute(name) && name !== "open") node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value && name !== "open") node.setAttribute(name, value);
  }
  for (const name in { ...node.handlers, ...wanted.handlers }) node[name] = wanted.handlers[name] ?? null;
  node.handlers = wanted.handlers;
  patchChildren(node, [...wanted.childNodes]);
}
