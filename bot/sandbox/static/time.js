// Times and days by the sandbox's clock, which the visitor can move on.
import { el } from "./dom.js";
import { world } from "./sandbox.js";

const NEAR_DAYS = { "-1": "yesterday", 0: "today", 1: "tomorrow" };

export const now = () => new Date(Date.now() + world.ahead * 1000);
export const timeOf = (date) => date.toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });

// `format` is as in Slack's date token. With none, the day is left out if it is today.
export function moment(seconds, format = "") {
  const node = el("time", { "data-seconds": seconds, "data-format": format });
  word(node);
  return node;
}

// "Tomorrow" becomes "today" when the day changes.
export function rewordMoments() {
  document.querySelectorAll("time[data-seconds]").forEach(word);
}

function word(node) {
  const date = new Date(node.dataset.seconds * 1000);
  const midnight = (day) => new Date(day).setHours(0, 0, 0, 0);
  const daysAway = Math.round((midnight(date) - midnight(now())) / 86_400_000);
  const day = NEAR_DAYS[daysAway] ?? date.toLocaleDateString([], { month: "short", day: "numeric" });
  const format = node.dataset.format || (daysAway ? "{date_short_pretty}, {time}" : "{time}");
  node.textContent = format.replace("{date_short_pretty}", day).replace("{time}", timeOf(date));
}
