// A rich_text block, drawn. Unlike in mrkdwn, nothing in its text has a meaning.
import { el } from "./dom.js";
import { link, mention } from "./mrkdwn.js";

const STYLES = { code: "code", bold: "b", italic: "i", strike: "s" };

export const richText = ({ elements }) => el("div", { class: "text rich" }, elements.map((part) => PARTS[part.type](part)));

const PARTS = {
  rich_text_section: (part) => el("div", {}, inline(part)),
  rich_text_quote: (part) => el("blockquote", {}, inline(part)),
  rich_text_preformatted: (part) => el("pre", {}, inline(part)),
  rich_text_list: ({ style, indent = 0, offset = 0, elements }) => {
    const items = elements.map((item) => el("li", {}, inline(item)));
    const list = style === "ordered" ? el("ol", { start: offset + 1 }, items) : el("ul", {}, items);
    list.style.setProperty("--indent", indent);
    return list;
  },
};

const inline = ({ elements }) => elements.map(styled);

function styled(element) {
  const tags = Object.entries(STYLES).filter(([style]) => element.style?.[style]);
  return tags.reduce((inner, [, tag]) => el(tag, {}, inner), content(element));
}

function content({ type, text, url, user_id, usergroup_id, channel_id, name }) {
  if (type === "link") return link(url, text);
  if (type === "user" || type === "usergroup") return mention("@", user_id ?? usergroup_id);
  if (type === "channel") return mention("#", channel_id);
  return type === "emoji" ? `:${name}:` : text;
}
