// Block Kit, drawn. `press` is called with the button that was pressed.
import { el } from "./dom.js";
import { textObject } from "./mrkdwn.js";
import { richText } from "./rich_text.js";

export function drawBlocks(blocks, press) {
  return blocks.map((block) => (BLOCKS[block.type] ?? unknown)(block, press));
}

const unknown = ({ type }) => el("p", { class: "context" }, `(The sandbox can't draw a ${type}.)`);
const text = (object) => el("div", { class: "text" }, textObject(object));

// Slack doesn't say how long a section may be before it folds one that has no `expand`.
const FOLDED_OVER = 700;
const folded = (section) =>
  section.expand || section.text.text.length <= FOLDED_OVER
    ? text(section.text)
    : el("details", {}, el("summary", {}, "See more"), text(section.text));

const BLOCKS = {
  header: (block) => el("h3", {}, textObject(block.text)),
  divider: () => el("hr"),
  context: (block) => el("div", { class: "context" }, block.elements.map(text)),
  actions: (block, press) => el("div", { class: "actions" }, block.elements.map((part) => button(part, press))),
  context_actions: (block, press) => el("div", { class: "actions feedback" }, block.elements.map((part) => feedback(part, press))),
  rich_text: richText,
  section: (block, press) =>
    el(
      "div",
      { class: "section" },
      el("div", {}, block.text && folded(block), block.fields && el("div", { class: "fields" }, block.fields.map(text))),
      block.accessory && button(block.accessory, press),
    ),
  input: (block) => {
    const id = `field-${block.block_id}`;
    const common = { id, name: block.block_id, required: !block.optional, "aria-describedby": `${id}-error ${id}-hint` };
    return el(
      "div",
      { class: "input" },
      el("label", { for: id }, textObject(block.label)),
      (INPUTS[block.element.type] ?? unknown)(block.element, common),
      el("p", { id: `${id}-error`, class: "error" }),
      block.hint && el("p", { id: `${id}-hint`, class: "context" }, textObject(block.hint)),
    );
  },
};

const INPUTS = {
  plain_text_input: ({ multiline, max_length: maxlength, initial_value: value }, common) =>
    multiline ? el("textarea", { ...common, maxlength }, value) : el("input", { ...common, maxlength, value }),
  number_input: (box, common) =>
    el("input", { ...common, type: "number", step: box.is_decimal_allowed ? "any" : 1, value: box.initial_value }),
  datepicker: (picker, common) => el("input", { ...common, type: "date", value: picker.initial_date }),
  static_select: (menu, common) =>
    el(
      "select",
      common,
      el("option", { value: "", hidden: true }, menu.placeholder?.text),
      menu.options.map(({ value, text }) =>
        el("option", { value, selected: value === menu.initial_option?.value }, text.text),
      ),
    ),
};

// Like Slack, this shows thumbs, and keeps the buttons' own text for those who can't see them.
function feedback({ type, action_id, positive_button, negative_button }, press) {
  if (type !== "feedback_buttons") return unknown({ type });
  const thumb = (icon, { text, value, accessibility_label }) => {
    const onclick = ({ currentTarget: pressed }) => {
      for (const one of pressed.parentNode.children) one.ariaPressed = one === pressed;
      press({ type, action_id, value });
    };
    const labels = { title: text.text, "aria-label": accessibility_label ?? text.text, "aria-pressed": "false" };
    return el("button", { type: "button", ...labels, onclick }, el("span", { class: `thumb ${icon}` }));
  };
  return el("span", {}, thumb("up", positive_button), thumb("down", negative_button));
}

function button(element, press) {
  if (element.type !== "button") return unknown(element);
  return el("button", { type: "button", class: element.style, onclick: () => press(element) }, textObject(element.text));
}
