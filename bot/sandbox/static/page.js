// The page as a whole: the guide, the two sides, and what the server says.
import { $, $$ } from "./dom.js";
import { openGuide, showTime, showTour } from "./guide.js";
import { Pane } from "./pane.js";
import { customersPlaces, teamsPlaces } from "./places.js";
import { follow, world } from "./sandbox.js";

const panes = {};
const eachPane = (action) => Object.values(panes).forEach(action);
let watched; // the customer's channel, which one of the team's tabs follows

function openPanes() {
  watched = world.scene.rooms.find(({ kind }) => kind !== "private");
  panes.customer = new Pane($("#customer"), {
    personas: world.scene.customers,
    placesOf: customersPlaces,
    labels: { boxLabel: "Message", suggestionsLabel: "Suggested messages", leaveLabel: "Start a new thread" },
    onChange: ({ channel }) => watch(channel),
  });
  panes.team = new Pane($("#team"), {
    personas: world.scene.staff,
    placesOf: (person) => teamsPlaces(person, watched),
    labels: { boxLabel: "Command or reply", suggestionsLabel: "Suggested commands", leaveLabel: "Cancel" },
  });
}

function watch(channel) {
  const room = world.scene.rooms.find(({ id }) => id === channel);
  if (!room || room === watched) return;
  watched = room;
  if (panes.team?.place.key === "threads") return panes.team.go("threads");
  panes.team?.drawTabs();
  panes.team?.look();
}

// On a narrow screen, only one of the guide and the two sides is shown.
function openSide(side) {
  document.body.dataset.side = side;
  sessionStorage.setItem("side", side);
  for (const button of $$(".sides button")) button.ariaPressed = button.dataset.side === side;
  eachPane((pane) => pane.look());
}

// A link to a card or a thread opens it on the team's side.
function openLink(event) {
  const message = world.messages.get(event.target.closest(".text a[href^='#']")?.hash.slice(1));
  if (!message) return;
  event.preventDefault();
  const { team } = panes;
  const isCard = world.scene.rooms.some(({ id, kind }) => id === message.channel && kind === "private");
  if (!isCard) panes.customer.go(message.channel);
  team.go(isCard ? message.channel : "threads");
  team.channel.drawn.get(message.ts).scrollIntoView({ block: "start" });
  if (!isCard) team.startReply(message.ts);
}

document.addEventListener("click", openLink);
for (const button of $$(".sides button")) button.addEventListener("click", () => openSide(button.dataset.side));
for (const button of $$("[data-jump]")) {
  button.addEventListener("click", () => {
    openSide(button.dataset.jump);
    panes[button.dataset.jump].composer.box.focus();
  });
}

follow({
  opening({ scene, ahead, messages }) {
    Object.assign(world, { scene, ahead });
    for (const message of messages) world.messages.set(message.ts, message);
    openGuide();
    openPanes();
    openSide(sessionStorage.getItem("side") ?? "guide");
  },
  scene({ scene }) {
    if (JSON.stringify(scene) !== JSON.stringify(world.scene)) location.reload(); // the config has been edited
  },
  records({ rules, log, verdict, tour }) {
    const rulesChanged = JSON.stringify(rules) !== JSON.stringify(world.rules);
    Object.assign(world, { rules, log, verdict });
    showTour(tour);
    if (rulesChanged || panes.team.place.key === "log") panes.team.drawView();
  },
  message(message) {
    const isNew = !world.messages.has(message.ts);
    world.messages.set(message.ts, message);
    eachPane((pane) => pane.receive(message, isNew));
    if (isNew) panes.customer.aim(); // the thread that was just started may arrive after the answer to its sending
  },
  status(status) {
    eachPane((pane) => pane.channel.showStatus(status));
  },
  home({ user, view }) {
    world.homes.set(user, view.blocks);
    if (panes.team.place.key === "home") panes.team.drawView();
  },
  clock({ ahead }) {
    world.ahead = ahead;
    showTime();
  },
});
