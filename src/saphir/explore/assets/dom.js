// Making elements. Strings only ever become text nodes, so nothing that is shown can be markup.

const find = (selector) => document.querySelector(selector);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function shape(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const span = (className, ...children) => element("span", { class: className }, ...children);
const empty = (text) => element("p", { class: "empty" }, text);
const isPressed = (selector) => find(selector).getAttribute("aria-pressed") === "true";
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Cut text into spans. Each named group of the pattern is a class, and `name` makes a link. */
function coloured(text, pattern) {
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(pattern)) {
    const [kind] = Object.entries(match.groups).find(([, part]) => part !== undefined);
    parts.push(text.slice(done, match.index));
    parts.push(element("span", kind === "name" ? { "data-name": match[0] } : { class: kind }, match[0]));
    done = match.index + match[0].length;
  }
  return [...parts, text.slice(done)];
}

/** Scroll one pane, and never the page around it, so that an element can be seen. */
function scrollTo(pane, target, share = 0.3) {
  const outer = pane.getBoundingClientRect();
  const inner = target.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    pane.scrollTop += inner.top - outer.top - outer.height * share;
  }
}
