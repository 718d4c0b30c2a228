// A channel as one person sees it, with each thread open under its first message.
import { drawBlocks } from "./blocks.js";
import { $, el, redraw } from "./dom.js";
import { press } from "./modal.js";
import { typed } from "./mrkdwn.js";
import { nameOf, world } from "./sandbox.js";
import { moment } from "./time.js";

export const isFor = (message, channel, reader) => message.channel === channel && (message.only_for ?? reader) === reader;

export class Channel {
  constructor(list) {
    Object.assign(this, { list, drawn: new Map() });
  }

  // `onReply`, if given, puts a Reply button under each thread.
  open(id, reader, onReply) {
    Object.assign(this, { id, reader, onReply });
    this.drawn.clear();
    this.list.replaceChildren();
    for (const message of world.messages.values()) this.show(message);
  }

  // Returns the message's element, if it belongs here and this reader may see it.
  show(message) {
    if (!isFor(message, this.id, this.reader)) return null;
    if (!this.drawn.has(message.ts)) this.place(message);
    const node = this.drawn.get(message.ts);
    redraw(node, avatar(message), el("div", { class: "blocks" }, byline(message), this.content(message)));
    return node;
  }

  showStatus({ channel, thread_ts, text }) {
    const first = channel === this.id && this.drawn.get(thread_ts);
    if (first) $(".status", first.parentNode).textContent = text && `Signoff ${text}`;
  }

  get latest() {
    return [...this.drawn.values()].at(-1);
  }

  get latestButton() {
    return [...this.drawn.values()].map((node) => $("button", node)).findLast(Boolean);
  }

  place(message) {
    const node = el("article", { class: message.only_for ? "message private" : "message", tabindex: -1 });
    this.drawn.set(message.ts, node);
    // Signoff's replies in a direct message are also sent to the conversation itself, which is where people read them.
    const first = !this.id.startsWith("D") && this.drawn.get(message.thread_ts);
    if (first) return $(".replies", first.parentNode).append(node);
    const canReply = this.onReply && !message.only_for;
    const reply = el("button", { type: "button", class: "reply", onclick: () => this.onReply(message) }, "Reply in thread");
    const status = el("p", { class: "context status" });
    this.list.append(el("div", { class: "thread" }, node, el("div", { class: "replies" }), status, canReply && reply));
  }

  content(message) {
    const file = ({ name, plain_text }) => el("details", { class: "file" }, el("summary", {}, name), el("pre", {}, plain_text));
    if (message.files) return message.files.map(file);
    if (!message.blocks?.length) return el("div", { class: "text" }, typed(message.text));
    return drawBlocks(message.blocks, (button) => press(this.reader, button, message.ts));
  }
}

function avatar({ user, is_app }) {
  if (is_app) return el("img", { class: "avatar", src: "/static/icon.svg", alt: "" });
  const initials = nameOf(user).replace(/(\S)\S*\s*/g, "$1");
  return el("span", { class: `avatar hue-${initials.charCodeAt(0) % 3}`, "aria-hidden": "true" }, initials);
}

function byline({ user, is_app, ts, only_for }) {
  return el(
    "p",
    { class: "byline" },
    el("b", {}, nameOf(user)),
    is_app && el("span", { class: "tag" }, "APP"),
    moment(ts),
    only_for && el("span", {}, "· Only visible to you"),
  );
}
