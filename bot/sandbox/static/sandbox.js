// The line to the sandbox's server, and what it has told us.
import { $ } from "./dom.js";

export const world = { names: {}, ahead: 0 };

export const now = () => new Date(Date.now() + world.ahead * 1000);
export const timeOf = (date) => date.toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });

const STOPPED = "The sandbox has stopped. Start it again with signoff demo.";
let fading;

export function notify(text, seconds = 5) {
  clearTimeout(fading);
  $("#notice").textContent = text;
  if (seconds) fading = setTimeout(() => notify("", 0), seconds * 1000);
}

// Gives the server's answer, or null once the visitor has been told what went wrong.
export async function act(what) {
  try {
    const response = await fetch("/act", { method: "POST", body: JSON.stringify(what) });
    if (response.ok) return await response.json();
    notify(await response.text());
  } catch {
    notify(STOPPED, 0);
  }
  return null;
}

export function follow(handlers) {
  const feed = new WebSocket(`ws://${location.host}/feed`);
  feed.onmessage = ({ data }) => {
    const update = JSON.parse(data);
    handlers[update.kind](update);
  };
  feed.onclose = () => notify(STOPPED, 0);
}
