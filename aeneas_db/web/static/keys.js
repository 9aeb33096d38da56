// Shortcuts. They press the controls of the question that has the focus, and none has it at first.

function move(step) {
  const questions = [...document.querySelectorAll(".question[id]")];
  const current = questions.indexOf(document.activeElement.closest(".question"));
  const next = questions[current < 0 ? 0 : current + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "center" });
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const question = event.target.closest(".question[id]");
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") question?.focus();
    return;
  }
  const control = question?.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (event.key === "j" || event.key === "k") {
    move(event.key === "j" ? 1 : -1);
  } else if (event.key === "/") {
    document.querySelector("[type=search]")?.focus();
  } else if (control && !event.repeat) {
    control.closest("details")?.setAttribute("open", "");
    control.focus();
    control.click();
  } else {
    return;
  }
  event.preventDefault();
});

// A second press would be refused as a conflict with the first.
let sent = false;
document.addEventListener("submit", (event) => {
  if (!event.target.matches("[action='/decide']")) return;
  if (sent) event.preventDefault();
  sent = true;
});
window.addEventListener("pageshow", () => (sent = false));
