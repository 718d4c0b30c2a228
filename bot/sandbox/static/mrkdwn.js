// Slack's text formats, as DOM nodes.
import { el } from "./dom.js";
import { nameOf } from "./sandbox.js";
import { moment } from "./time.js";

const EMOJI = {
  white_check_mark: "✅",
  x: "❌",
  hourglass: "⏳",
  warning: "⚠️",
  no_entry_sign: "🚫",
  speech_balloon: "💬",
};
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };
const STYLES = { "*": "b", _: "i", "~": "s" };
const INLINE = /<([^<>]+)>|`([^`]+)`|(?<![\p{L}\d])([*_~])(\S|\S.*?\S)\3(?![\p{L}\d])/gu;

const unescaped = (text) => text.replace(/&(amp|lt|gt);/g, (entity) => ENTITIES[entity]);
const withEmoji = (text) => text.replace(/:(\w+):/g, (code, name) => (Object.hasOwn(EMOJI, name) ? EMOJI[name] : code));

export function textObject({ type, text }) {
  return type === "mrkdwn" ? mrkdwn(text) : [withEmoji(text)];
}

// What a person typed stays as they typed it, but for mentions.
export function typed(text) {
  return text.split(/<([^<>]+)>/).map((part, place) => (place % 2 ? token(part) : unescaped(part)));
}

export function mrkdwn(text) {
  return text.split(/((?:^> .*\n?)+)/m).map((part, place) => {
    if (place % 2) return el("blockquote", {}, inline(part.replace(/^> /gm, "").trimEnd()));
    return inline(part);
  });
}

function inline(text) {
  const nodes = [];
  let done = 0;
  for (const found of text.matchAll(INLINE)) {
    const [whole, angled, code, mark, styled] = found;
    nodes.push(withEmoji(unescaped(text.slice(done, found.index))));
    if (angled) nodes.push(token(angled));
    else if (code) nodes.push(el("code", {}, unescaped(code)));
    else nodes.push(el(STYLES[mark], {}, inline(styled)));
    done = found.index + whole.length;
  }
  return [...nodes, withEmoji(unescaped(text.slice(done)))];
}

function token(inside) {
  const [target, label] = inside.split("|");
  const named = target.match(/^([@#]|!subteam\^)(\w+)$/);
  if (named) return mention(named[1] === "#" ? "#" : "@", named[2]);
  const date = target.match(/^!date\^(\d+)\^(.*)/);
  if (date) return moment(date[1], date[2]);
  return link(unescaped(target), label && unescaped(label));
}

export const mention = (sign, id) => el("span", { class: "mention" }, sign + nameOf(id));

export function link(url, label) {
  const thread = url.match(/^http:\/\/127\.0\.0\.1:\d+\/archives\/\w+\/p(\d+)(\d{6})$/);
  if (thread) return el("a", { href: `#${thread[1]}.${thread[2]}` }, label || url);
  if (!/^(https?:\/\/|mailto:)/i.test(url)) return label || url;
  return el("a", { href: url, target: "_blank", rel: "noreferrer" }, label || url);
}
