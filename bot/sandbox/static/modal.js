// Pressing a button, and the modal that may open.
import { drawBlocks } from "./blocks.js";
import { $, $$, el } from "./dom.js";
import { act } from "./sandbox.js";

export async function press(user, { type, action_id, value }, under) {
  const answer = await act({ do: "press", user, type, action_id, value, under });
  if (answer?.modal) open(user, answer.modal);
}

function open(user, view) {
  const dialog = $("dialog");
  const failure = el("p", { class: "error", role: "alert" });

  async function submit(event) {
    event.preventDefault();
    const form = event.target;
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    failure.textContent = "";
    const entered = Object.fromEntries(new FormData(form));
    const answer = await act({ do: "submit", user, modal: view.id, entered }, (why) => (failure.textContent = why));
    form.ariaBusy = null;
    if (!answer) return; // it stays open, with all that was typed
    if (!answer.errors) return dialog.close();
    for (const field of $$("[name]", form)) {
      field.ariaInvalid = field.name in answer.errors;
      $(".error", field.parentNode).textContent = answer.errors[field.name] ?? "";
    }
    $("[aria-invalid=true]", form)?.focus();
  }

  dialog.replaceChildren(
    el(
      "form",
      { onsubmit: submit },
      el("h2", { id: "modal-title" }, view.title.text),
      el("div", { class: "blocks" }, drawBlocks(view.blocks, (button) => press(user, button))),
      failure,
      el(
        "footer",
        {},
        el("button", { type: "button", onclick: () => dialog.close() }, view.close?.text ?? "Close"),
        view.submit && el("button", { class: "primary" }, view.submit.text),
      ),
    ),
  );
  dialog.showModal();
  $$("[name]", dialog).find((field) => !field.value)?.focus();
}
