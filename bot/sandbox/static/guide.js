// The column beside the two sides: the things to try, the clock and the model.
import { $, $$, el } from "./dom.js";
import { act, world } from "./sandbox.js";
import { now, rewordMoments, timeOf } from "./time.js";

let shownSteps, shownDay;

export function openGuide() {
  $(world.scene.model ? "#agents" : "#guided").hidden = false;
  $("#model").textContent = world.scene.model;
  for (const button of $$("[data-skip]")) {
    button.addEventListener("click", () => act({ do: "skip", minutes: Number(button.dataset.skip) }));
  }
  showTime();
  setInterval(showTime, 1000);
}

export function showTime() {
  const today = now().toDateString();
  if (today !== shownDay) rewordMoments();
  shownDay = today;
  $("#now").textContent = `${now().toLocaleDateString([], { weekday: "short" })} ${timeOf(now())}`;
}

export function showTour(steps) {
  if (JSON.stringify(steps) === shownSteps) return; // or a step that the visitor has opened would close
  shownSteps = JSON.stringify(steps);
  const next = steps.find((step) => !step.is_done);
  const item = (step) => {
    const tick = el("span", { class: "tick", role: "img", "aria-label": step.is_done ? "Done:" : "To do:" }, step.is_done && "✓");
    const details = el("details", { name: "tour", open: step === next }, el("summary", {}, tick, step.title), el("p", {}, step.how));
    return el("li", { class: step.is_done && "done" }, details);
  };
  $("#tour").replaceChildren(...steps.map(item));
  for (const label of $$(".progress")) label.textContent = `${steps.filter((step) => step.is_done).length}/${steps.length}`;
}
