// The line to the sandbox's server, and what it has told us.
import { $ } from "./dom.js";

export const world = { scene: null, ahead: 0, messages: new Map(), homes: new Map(), rules: [], log: [], verdict: "" };

export const nameOf = (id) => world.scene.names[id] ?? id;

const STOPPED = "The sandbox has stopped. Start it again with signoff demo.";
let fading;

export function notify(text, seconds = 5) {
  clearTimeout(fading);
  $("#notice").textContent = text;
  if (seconds) fading = setTimeout(() => notify("", 0), seconds * 1000);
}

// Gives the server's answer, or null once `tell` has told the visitor what went wrong.
export async function act(what, tell = notify) {
  try {
    const response = await fetch("/act", { method: "POST", body: JSON.stringify(what) });
    if (response.ok) return await response.json();
    tell(await response.text());
  } catch {
    tell(STOPPED, 0);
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
