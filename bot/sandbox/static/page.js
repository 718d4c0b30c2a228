// The two sides of the page, and who the visitor is on each.
import { drawBlocks } from "./blocks.js";
import { Channel } from "./channel.js";
import { $, $$, el, redraw } from "./dom.js";
import { press } from "./modal.js";
import { typed } from "./mrkdwn.js";
import { act, follow, notify, now, timeOf, world } from "./sandbox.js";

const APPROVALS = "CAPPROVALS";

const messages = new Map();
const [customerPane, teamPane] = $$(".pane");
const support = new Channel($("#support"), ({ ts }) => startReply(customerPane, ts));
const threads = new Channel($("#threads"), ({ ts }) => startReply(teamPane, ts));
const approvals = new Channel($("#approvals"));
const direct = new Channel($("#direct"));
const channels = [support, threads, approvals, direct];
const rooms = new Map(); // the channels other than #support
const replyingTo = new Map(); // by pane, the thread that its next message goes to
let customer;

// Who the visitor is

function offerPersonas(pane, personas, label, become) {
  for (const persona of personas) {
    const checked = persona === personas[0];
    const radio = el("input", { type: "radio", name: pane.id, checked, onchange: () => become(persona) });
    $(".personas", pane).append(el("label", { title: persona.name }, radio, label(persona)));
  }
  become(personas[0]);
}

function suggest(pane, texts) {
  const button = (text) => el("button", { type: "button", onclick: () => send(pane, text, null) }, text);
  redraw($(".suggestions", pane), texts.map(button));
}

function becomeCustomer(persona) {
  customer = persona;
  const row = ([number, ...rest]) => el("tr", {}, el("th", { scope: "row" }, number), rest.map((c) => el("td", {}, c)));
  redraw($("#orders"), persona.orders.map(row));
  enterRoom($("#room").value);
}

// The team's second tab follows, so that it shows the same threads.
function enterRoom(id) {
  const room = rooms.get(id);
  $("#room").value = id;
  $("#room-name").textContent = world.names[id];
  $(".composer input", customerPane).dataset.hint = `Message #${world.names[id]}`;
  [$("#shop-intro").hidden, $("#room-intro").hidden] = [Boolean(room), !room];
  if (room) redraw($("#room-intro"), el("h3", {}, room.heading), el("p", {}, room.intro));
  suggest(customerPane, (room ?? customer).suggestions);
  support.open(id, customer.id, messages.values());
  replyIn(customerPane, null);
  if (threads.id === id) return;
  threads.open(id, threads.reader, messages.values());
  replyIn(teamPane, null);
}

function becomeStaff({ id, suggestions }) {
  suggest(teamPane, suggestions);
  threads.open(support.id, id, messages.values());
  replyIn(teamPane, replyingTo.get(teamPane));
  approvals.open(APPROVALS, id, messages.values());
  direct.open(`D${id}`, id, messages.values());
  $("#direct-tab .badge").textContent = ($("#direct").hidden && direct.drawn.size) || "";
  $("#home").replaceChildren();
  if (!$("#home").hidden) act({ do: "open_home", user: id });
}

// Writing

async function send(pane, text, thread) {
  const isTeam = pane === teamPane;
  const user = isTeam ? approvals.reader : support.reader;
  const command = text.match(/^\/signoff\b\s*(.*)/i);
  if (command) {
    if (isTeam) openTab($("#approvals-tab"));
    return act({ do: "command", user, channel: isTeam ? APPROVALS : support.id, text: command[1] });
  }
  if (text.startsWith("/")) return notify("Commands begin with /signoff.");
  if (isTeam && !thread) return notify("Type a /signoff command, or press Reply in thread under #support.");
  const sent = await act({ do: "write", user, channel: support.id, text, thread });
  if (sent) replyIn(pane, thread ?? sent.ts, text);
  return sent;
}

function replyIn(pane, ts, text) {
  const box = $(".composer input", pane);
  replyingTo.set(pane, ts);
  $(".replying", pane).hidden = !ts;
  if (ts) redraw($(".replying span", pane), "Replying to: ", messages.has(ts) ? typed(messages.get(ts).text) : text);
  box.placeholder = ts ? "Reply in this thread" : box.dataset.hint;
}

function startReply(pane, ts) {
  replyIn(pane, ts);
  $(".composer input", pane).focus();
}

for (const pane of [customerPane, teamPane]) {
  const box = $(".composer input", pane);
  $(".composer", pane).addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = box.value.trim();
    box.value = "";
    if (text && !(await send(pane, text, replyingTo.get(pane)))) box.value ||= text;
  });
  $(".replying button", pane).addEventListener("click", () => startReply(pane, null));
}

// Getting around

function openTab(chosen) {
  for (const tab of $$("[role=tab]")) {
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
    $(`#${tab.getAttribute("aria-controls")}`).hidden = tab !== chosen;
  }
  if (chosen.id === "home-tab") act({ do: "open_home", user: approvals.reader });
  if (chosen.id !== "threads-tab") replyIn(teamPane, null);
  lookAt(chosen);
}

function openSide(side) {
  document.body.dataset.side = side;
  for (const button of $$(".sides button")) button.ariaPressed = button.dataset.side === side;
  lookAt($(`.sides [data-side=${side}]`));
}

function lookAt(switcher) {
  $(".badge", switcher)?.replaceChildren();
  for (const channel of channels) channel.reveal();
}

// Count a message on whichever switch hides it: a tab, or on a phone the side.
function countUnseen({ panel }) {
  const pane = panel.closest(".pane");
  const switchers = [panel.hidden && `#${panel.id}-tab`, !pane.offsetParent && `.sides [data-side=${pane.id}]`];
  for (const badge of switchers.filter(Boolean).map((switcher) => $(`${switcher} .badge`))) {
    badge.textContent = Number(badge.textContent) + 1;
  }
}

$$("[role=tab]").forEach((tab, place, tabs) => {
  tab.addEventListener("click", () => openTab(tab));
  tab.addEventListener("keydown", ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const next = step && tabs.at((place + step) % tabs.length);
    if (!next) return;
    next.focus();
    openTab(next);
  });
});
for (const button of $$(".sides button")) button.addEventListener("click", () => openSide(button.dataset.side));
for (const button of $$("[data-jump]")) {
  button.addEventListener("click", () => {
    openSide(button.dataset.jump);
    $(`#${button.dataset.jump} .composer input`).focus();
  });
}
$("#room").addEventListener("change", ({ target }) => enterRoom(target.value));
document.addEventListener("click", (event) => {
  const link = event.target.closest(".text a");
  if (!link) return;
  event.preventDefault();
  const { channel, ts } = messages.get(link.hash.slice(1));
  if (channel === APPROVALS) {
    openTab($("#approvals-tab"));
    return approvals.drawn.get(ts).scrollIntoView({ block: "start" });
  }
  if (channel !== support.id) enterRoom(channel);
  openTab($("#threads-tab"));
  threads.drawn.get(ts).scrollIntoView({ block: "start" });
  startReply(teamPane, ts);
});

// The clock

function showTime() {
  const minutes = world.ahead / 60;
  const ahead = [minutes >= 60 && `${Math.floor(minutes / 60)} h`, minutes % 60 && `${minutes % 60} min`];
  redraw($("#now"), timeOf(now()), minutes && el("small", {}, ` +${ahead.filter(Boolean).join(" ")}`));
}

for (const button of $$("[data-skip]")) {
  button.addEventListener("click", () => act({ do: "skip", minutes: Number(button.dataset.skip) }));
}

// What the server says

follow({
  opening(opening) {
    Object.assign(world, { names: opening.names, ahead: opening.ahead });
    for (const message of opening.messages) messages.set(message.ts, message);
    $(opening.model ? "#agents" : "#guided").hidden = false;
    $("#model").textContent = opening.model;
    for (const room of opening.rooms) {
      rooms.set(room.id, room);
      $("#room").append(el("option", { value: room.id }, room.name));
    }
    offerPersonas(customerPane, opening.customers, ({ name }) => name.split(" ")[0], becomeCustomer);
    offerPersonas(teamPane, opening.staff, ({ role }) => role, becomeStaff);
    for (const channel of channels) channel.reveal([...channel.drawn.values()].at(-1));
    for (const box of $$(".composer input")) box.disabled = false;
    showTime();
    setInterval(showTime, 1000);
  },
  message(message) {
    const isNew = !messages.has(message.ts);
    messages.set(message.ts, message);
    for (const channel of channels) {
      const node = channel.show(message);
      if (!node || !isNew) continue;
      channel.reveal(node);
      if (channel !== threads) countUnseen(channel);
    }
  },
  status(status) {
    for (const channel of channels) channel.showStatus(status);
  },
  home({ user, view }) {
    if (user !== approvals.reader) return;
    redraw($("#home"), el("div", { class: "blocks" }, drawBlocks(view.blocks, (button) => press(user, button))));
  },
  clock({ ahead }) {
    world.ahead = ahead;
    showTime();
  },
});
