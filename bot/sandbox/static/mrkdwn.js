// Slack's text formats, as DOM nodes.
import { el } from "./dom.js";
import { now, timeOf, world } from "./sandbox.js";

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

function mrkdwn(text) {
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
  if ("@#".includes(target[0])) {
    const id = target.slice(1);
    return el("span", { class: "mention" }, target[0] + (world.names[id] ?? id));
  }
  const date = target.match(/^!date\^(\d+)\^(.*)/);
  if (date) return moment(new Date(date[1] * 1000), date[2]);
  // The only links that lead anywhere are those to a thread on this page.
  const thread = target.match(/^http:\/\/127\.0\.0\.1:\d+\/archives\/\w+\/p(\d+)(\d{6})$/);
  if (thread) return el("a", { href: `#${thread[1]}.${thread[2]}` }, unescaped(label ?? target));
  return unescaped(label ?? target);
}

function moment(date, format) {
  const midnight = (day) => new Date(day).setHours(0, 0, 0, 0);
  const daysAway = Math.round((midnight(date) - midnight(now())) / 86_400_000);
  const day = { "-1": "yesterday", 0: "today", 1: "tomorrow" }[daysAway] ?? date.toLocaleDateString();
  return format.replace("{date_short_pretty}", day).replace("{time}", timeOf(date));
}
