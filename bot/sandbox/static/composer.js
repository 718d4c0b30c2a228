// The message box, and the suggestions over it.
import { $, el, redraw } from "./dom.js";
import { typed } from "./mrkdwn.js";

const MOST_ROWS = 6;

export class Composer {
  // `send(text, startsThread)` gives whether the text was sent.
  constructor(footer, { boxLabel, suggestionsLabel, leaveLabel }, { send, leaveThread, goUp }) {
    Object.assign(this, { footer, send, box: $("textarea", footer) });
    this.box.ariaLabel = boxLabel;
    $(".suggestions", footer).ariaLabel = suggestionsLabel;
    $(".replying button", footer).textContent = leaveLabel;
    $(".replying button", footer).addEventListener("click", leaveThread);
    $("form", footer).addEventListener("submit", (event) => this.submit(event));
    this.box.addEventListener("input", () => this.fit());
    this.box.addEventListener("keydown", (event) => {
      if (event.key === "ArrowUp" && !this.box.value) goUp();
      // An input method uses Enter to choose a word.
      else if (event.key === "Enter" && !event.shiftKey && !event.isComposing) this.submit(event);
    });
  }

  suggest(texts) {
    const button = (text) => el("button", { type: "button", onclick: () => this.send(text, true) }, text);
    redraw($(".suggestions", this.footer), texts.map(button));
  }

  // `thread` is the first message of the thread that is being replied in, if any.
  aim(hint, thread) {
    $(".replying", this.footer).hidden = !thread;
    if (thread) redraw($(".replying span", this.footer), "Replying to: ", typed(thread.text));
    this.box.placeholder = thread ? "Reply in this thread" : hint;
  }

  async submit(event) {
    event.preventDefault();
    const text = this.box.value.trim();
    this.box.value = "";
    this.fit();
    if (text && !(await this.send(text, false))) this.box.value ||= text;
    this.fit();
  }

  fit() {
    this.box.rows = Math.min(this.box.value.split("\n").length, MOST_ROWS);
  }
}
