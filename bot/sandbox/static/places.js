// Where a person on each side can go, and what is said at the top of each place.
//
// A place has a `key` and a `label`, and shows either a `channel` or a `view`. `posts` says what can be written in it:
// "threads", "direct" messages, "replies" only, or "nothing". Without it, only commands can.
import { drawBlocks } from "./blocks.js";
import { el } from "./dom.js";
import { press } from "./modal.js";
import { mrkdwn } from "./mrkdwn.js";
import { act, nameOf, world } from "./sandbox.js";
import { moment } from "./time.js";

const intro = (heading, text, ...more) => [el("h3", {}, heading), el("p", {}, text), ...more];
const row = ([heading, ...cells]) => el("tr", {}, el("th", { scope: "row" }, heading), cells.map((cell) => el("td", {}, cell)));
const table = (label, kind, rows) => el("table", { "aria-label": label, class: kind }, rows.map(row));
const inRoom = (room) => ({ key: room.id, label: `#${room.name}`, channel: room.id });

export function customersPlaces(customer) {
  const orders = () => table("Your orders", "orders", customer.orders);
  const isTheirs = ({ kind, organisation }) => kind !== "private" && organisation === customer.organisation;
  const rooms = world.scene.rooms.filter(isTheirs).map((room) => {
    const isDesk = room.kind === "desk";
    return {
      ...inRoom(room),
      posts: room.kind === "published" ? "nothing" : "threads",
      intro: () => intro(room.heading, room.intro, isDesk && orders()),
      suggestions: [...(isDesk ? customer.suggestions : []), ...room.suggestions].map((text) => room.prefix + text),
    };
  });
  const direct = {
    key: "direct",
    label: "DM",
    channel: `D${customer.id}`,
    posts: "direct",
    intro: () => intro("Your direct messages with Signoff", "Everyone in a channel can read its threads. This is private.", orders()),
    suggestions: customer.suggestions,
  };
  return customer.organisation ? rooms : [...rooms, direct]; // a company's orders are theirs only in its channel
}

// `watched` is the channel that the customer is in, which the team's side can read too.
export function teamsPlaces(person, watched) {
  const rules = () => table("The rules in force", "rules", world.rules.map(([heading, rule]) => [heading, mrkdwn(rule)]));
  const rooms = world.scene.rooms.filter(({ kind }) => kind === "private").map((room, place) => ({
    ...inRoom(room),
    intro: () => intro(room.heading, room.intro, place === 0 && rules()),
  }));
  const threads = watched && {
    ...inRoom(watched),
    key: "threads",
    posts: watched.kind === "published" ? "nothing" : "replies",
    isQuiet: true,
    intro: () =>
      intro(
        "What the customers see",
        watched.kind === "desk" ? "Reply in a thread to take it over. The bot is then silent until you press Hand back." : watched.intro,
      ),
  };
  const home = {
    key: "home",
    label: "Home",
    onOpen: () => act({ do: "open_home", user: person.id }),
    view: () => el("div", { class: "blocks" }, drawBlocks(world.homes.get(person.id) ?? [], (button) => press(person.id, button))),
  };
  const direct = {
    key: "direct",
    label: "DM",
    channel: `D${person.id}`,
    intro: () => intro("Direct messages from Signoff", "Deputies hear here of their duty, an account's owner of who waits, and admins of faults."),
  };
  const log = {
    key: "log",
    label: "Audit log",
    onOpen: () => act({ do: "open_log" }),
    intro: () => intro("Who did what, and when", ["Each row's hash covers all the rows before it. ", world.verdict, " In a real workspace you read it with ", el("code", {}, "signoff audit"), "."]),
    view: () => el("ol", { class: "log", "aria-label": "The audit log, latest first" }, world.log.toReversed().map(logRow)),
  };
  return [...rooms, threads, home, direct, log].filter(Boolean).map((place) => ({ ...place, suggestions: person.suggestions }));
}

function logRow({ at, who, what, about, hash }) {
  return el(
    "li",
    {},
    el("p", {}, el("b", {}, who ? nameOf(who) : "Signoff"), " · ", what),
    moment(at),
    el("p", { class: "context" }, about),
    el("code", { title: "The start of its hash" }, hash),
  );
}
