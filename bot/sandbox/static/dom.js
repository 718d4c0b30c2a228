// All of the page is built with this. A string always becomes text, never markup.
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

// Someone on the keyboard keeps their place when the button under them goes.
export function redraw(node, ...children) {
  const hadFocus = node.contains(document.activeElement);
  node.replaceChildren(...children.flat().filter(Boolean));
  if (hadFocus) node.focus({ preventScroll: true });
}
