// One side of the page: who the visitor is on it, where they are, and the thread that they are writing in.
import { Channel, isFor } from "./channel.js";
import { Composer } from "./composer.js";
import { $, $$, el, redraw } from "./dom.js";
import { act, nameOf, notify, world } from "./sandbox.js";

export class Pane {
  // `placesOf(persona)` gives the places that they can go. `onChange` is called when the place or a count changes.
  constructor(node, { personas, placesOf, labels, onChange }) {
    node.append($("template#pane").content.cloneNode(true));
    Object.assign(this, { node, personas, placesOf, onChange, panel: $(".scroll", node) });
    this.channel = new Channel($(".messages", node));
    this.unseen = new Set();
    this.memory = JSON.parse(sessionStorage.getItem(node.id)) ?? { threads: {} };
    this.composer = new Composer($("footer", node), labels, {
      send: (text, startsThread) => this.send(text, startsThread),
      leaveThread: () => this.startReply(null),
      goUp: () => (this.channel.latestButton ?? $(".view button", node))?.focus(),
    });
    $(".personas", node).append(...personas.map((persona) => this.personaSwitch(persona)));
    this.go(this.memory.place);
  }

  get persona() {
    return this.personas.find(({ id }) => id === this.memory.persona) ?? this.personas[0];
  }

  get isInView() {
    return this.node.offsetParent !== null;
  }

  remember(changes) {
    sessionStorage.setItem(this.node.id, JSON.stringify(Object.assign(this.memory, changes)));
  }

  personaSwitch(persona) {
    const become = () => {
      this.remember({ persona: persona.id });
      this.go(this.place.key);
    };
    const radio = el("input", { type: "radio", name: this.node.id, checked: persona === this.persona, onchange: become });
    return el("label", { title: `${persona.name} (${persona.id})` }, radio, persona.first_name, " ", el("small", {}, persona.role));
  }

  // Getting around

  go(key) {
    const places = this.placesOf(this.persona);
    this.place = places.find((place) => place.key === key) ?? places[0];
    this.remember({ place: this.place.key });
    this.drawTabs();
    const { channel, posts, suggestions, onOpen } = this.place;
    const hasThreads = posts === "threads" || posts === "replies";
    this.channel.open(channel, this.persona.id, hasThreads && (({ ts }) => this.startReply(ts)));
    this.drawView();
    this.composer.footer.hidden = posts === "nothing";
    this.composer.suggest(suggestions);
    this.aim();
    this.panel.scrollTop = 0;
    this.toReveal = this.channel.latest;
    onOpen?.();
    this.look();
  }

  drawTabs() {
    const list = $("[role=tablist]", this.node);
    const hadFocus = list.contains(document.activeElement);
    this.places = this.placesOf(this.persona);
    list.replaceChildren(...this.places.map((place, at) => this.tab(place, at)));
    const chosen = $("[aria-selected=true]", list);
    if (hadFocus) chosen.focus();
    this.panel.ariaLabel = this.place.label;
  }

  tab({ key, label }, at) {
    const isChosen = key === this.place.key;
    const onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (step) this.go(this.places.at((at + step) % this.places.length).key);
    };
    const state = { "aria-selected": String(isChosen), tabindex: isChosen ? 0 : -1 };
    return el("button", { type: "button", role: "tab", ...state, onclick: () => this.go(key), onkeydown }, label, " ", el("span", { class: "badge" }));
  }

  drawView() {
    redraw($(".intro", this.node), this.place.intro?.());
    redraw($(".view", this.node), this.place.view?.());
  }

  // A hidden pane can't scroll or be read, so this is done again when it comes into view.
  look() {
    if (this.isInView) {
      $("[aria-selected=true]", this.node).scrollIntoView({ block: "nearest", inline: "nearest" });
      this.toReveal?.scrollIntoView({ block: "nearest" });
      this.toReveal = null;
      for (const ts of this.channel.drawn.keys()) this.unseen.delete(ts);
    }
    const unseen = [...this.unseen].map((ts) => world.messages.get(ts));
    const countIn = (place) => (place.isQuiet ? 0 : unseen.filter((one) => isFor(one, place.channel, this.persona.id)).length);
    const counts = this.places.map(countIn);
    $$("[role=tab] .badge", this.node).forEach((badge, at) => (badge.textContent = counts[at] || ""));
    $(`.sides [data-side=${this.node.id}] .badge`).textContent = (!this.isInView && counts.reduce((a, b) => a + b)) || "";
    this.onChange?.(this.place);
  }

  receive(message, isNew) {
    const node = this.channel.show(message);
    if (!isNew) return;
    if (message.is_app) this.unseen.add(message.ts);
    if (node) this.toReveal = node;
    this.look();
    // Whoever sent a suggestion by keyboard is then one Tab from the answer's buttons.
    if (node && message.is_app && $(".suggestions :focus-visible", this.node)) node.focus({ preventScroll: true });
  }

  // Writing

  get threadKey() {
    return `${this.persona.organisation ?? this.persona.id} ${this.place.channel}`; // colleagues share their threads
  }

  get thread() {
    return world.messages.get(this.memory.threads[this.threadKey]);
  }

  aim() {
    const hints = { threads: `Message #${nameOf(this.place.channel)}`, direct: "Message Signoff" };
    this.composer.aim(hints[this.place.posts] ?? "/signoff help", this.thread);
  }

  replyIn(ts, key = this.threadKey) {
    this.remember({ threads: { ...this.memory.threads, [key]: ts } });
    this.aim();
  }

  startReply(ts) {
    this.replyIn(ts);
    this.composer.box.focus();
  }

  async send(text, startsThread) {
    const [user, { posts, channel }, key] = [this.persona.id, this.place, this.threadKey];
    const thread = startsThread ? null : this.thread?.ts;
    const command = text.match(/^\/signoff\b\s*(.*)/is);
    if (command) {
      if (!channel || posts === "replies") this.go(this.places[0].key);
      return act({ do: "command", user, channel: this.place.channel, text: command[1] });
    }
    if (text.startsWith("/")) return notify("Commands begin with /signoff.");
    if (!posts || (posts === "replies" && !thread)) {
      return notify("Type a /signoff command, or press Reply in thread under a customer's message.");
    }
    const sent = await act({ do: "write", user, channel, text, thread });
    if (sent && posts === "threads") this.replyIn(thread ?? sent.ts, key);
    return sent;
  }
}
