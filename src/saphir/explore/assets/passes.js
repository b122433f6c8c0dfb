// The list of passes, in which those that changed nothing are folded.

const milliseconds = (time) => (time < 10 ? time.toFixed(1) : Math.round(time).toLocaleString("en"));

function changeCounts({ added, removed }) {
  return [added > 0 && span("plus", `+${added}`), removed > 0 && span("minus", `−${removed}`)];
}

function passButton(step, number) {
  const title = `${step.ms} ms of CPU time${step.shared ? ", for the whole module" : ""}`;
  return element(
    "button",
    { class: "pass", "data-step": number, title, onclick: () => pickStep(number) },
    span("name", step.name),
    changeCounts(step),
    span("time", number > 0 && milliseconds(step.ms)),
  );
}

function pickStep(number) {
  showStep(number);
  if (!irRows.pane.clientHeight) showView("ir");
}

function showPasses() {
  const { steps } = state.trace;
  const items = [];
  let folded = [];
  const endFold = () => {
    const summary = element("summary", {}, `${folded.length} unchanged`);
    if (folded.length) items.push(element("details", { class: "fold" }, summary, folded));
    folded = [];
  };
  for (const [number, step] of steps.entries()) {
    if (!step.isFolded) endFold();
    (step.isFolded ? folded : items).push(passButton(step, number));
  }
  endFold();
  find("#pass-list").replaceChildren(...items);
  find("#total").textContent = `${milliseconds(steps.reduce((sum, step) => sum + (step.shared ? 0 : step.ms), 0))} ms`;
}

function markPass() {
  const step = state.trace.steps[state.step];
  for (const button of document.querySelectorAll(".pass")) {
    button.setAttribute("aria-current", Number(button.dataset.step) === state.step);
  }
  const current = find('.pass[aria-current="true"]');
  const fold = current.closest("details");
  if (fold) fold.open = true;
  scrollTo(find("#pass-list"), current, 0.5);

  const isFinal = MACHINE_STEPS.includes(step.name) || state.step === state.trace.steps.length - 1;
  const remark = isFinal ? "final IR" : state.step > 0 && !step.edits && "no change";
  find("#step").replaceChildren();
  fill(find("#step"), {}, [element("b", {}, step.name), changeCounts(step), remark && span("aside", remark)]);
  find("#purpose").textContent = state.index.purposes[step.name] ?? "";
  find("#previous").disabled = neighbourStep(-1) < 0;
  find("#next").disabled = neighbourStep(1) < 0;
  find("#next-change").disabled = !state.version.rows.some((row) => row.change);
}

/** Return the nearest step in a direction that is not folded, or -1. */
function neighbourStep(direction) {
  const { steps } = state.trace;
  let number = state.step + direction;
  while (steps[number]?.isFolded) number += direction;
  return steps[number] ? number : -1;
}

function stepBy(direction) {
  const number = neighbourStep(direction);
  if (number >= 0) showStep(number);
}
