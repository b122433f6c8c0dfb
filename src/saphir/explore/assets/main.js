// Moving between functions, steps and views, and the start of the page.

const CODE_PANES = [sourceRows, irRows, assemblyRows];

async function showFunction(number, place) {
  find("#function").value = number;
  const trace = new Trace(await unpack(`function-${number}`));
  if (Number(find("#function").value) !== number) return; // Another has been picked meanwhile.
  Object.assign(state, { number, trace, selection: place ? { place } : null });
  const home = place ?? state.index.functions[number].place;
  if (home) find("#file").value = splitPlace(home).file;
  irRows.pane.scrollTop = 0;
  showPasses();
  showAssembly();
  showStep(trace.steps.length - 1);
  if (!place) sourceRows.revealAtTop(sourceRows.items.findIndex((line) => line.place === home));
  document.body.dataset.function = number;
}

function showStep(number) {
  state.step = number;
  state.version = state.trace.versionAt(number, isPressed("#diff"));
  markPass();
  showSource();
  irRows.show(state.version.rows);
  chooseTopic();
  showSidePane();
  light();
  if (!irRows.revealLights()) revealChange(-1);
}

/** Go to a step of some function. Either is -1 where a remark does not know it. */
async function visit(number, step) {
  if (number >= 0 && number !== state.number) await showFunction(number);
  if (step >= 0 && number === state.number) showStep(step);
}

function showView(view) {
  document.body.dataset.view = view;
  markView();
  if (!state.trace) return;
  showSidePane();
  CODE_PANES.forEach((rows) => rows.fillWindow());
  light();
}

/** On a wide screen, one button stands for all three panes of code. */
function markView() {
  const buttons = [...document.querySelectorAll("#views button")];
  const own = buttons.find((button) => button.dataset.view === document.body.dataset.view);
  const current = own.offsetWidth ? own : find('#views [data-view="ir"]');
  for (const button of buttons) button.setAttribute("aria-current", button === current);
}

function showSidePane() {
  if (document.body.dataset.view === "graph") showGraph();
  if (document.body.dataset.view === "findings") showFindings();
}

/** `origin` is the pane in which the reader has selected, and which must not move. */
function select(selection, origin) {
  state.selection = selection || null;
  const owner = selection && !selection.name ? ownerOf(selection.place) : state.number;
  if (owner !== state.number) showFunction(owner, selection.place);
  else light(origin);
}

/** A line that gave this function no code belongs to the function that starts last before it. */
function ownerOf(place) {
  if (state.trace.rows.some((row) => row.place === place)) return state.number;
  const { file, line } = splitPlace(place);
  let [owner, nearest] = [state.number, 0];
  for (const [number, summary] of state.index.functions.entries()) {
    const start = splitPlace(summary.place);
    if (start.file === file && start.line <= line && start.line > nearest) [owner, nearest] = [number, start.line];
  }
  return owner;
}

function light(origin) {
  const lights = lightsOf(state.selection, state.trace, state.version);
  openFileOf([...lights.lit, ...lights.halfLit].filter((key) => typeof key === "string"));
  for (const rows of CODE_PANES) {
    rows.light(lights);
    if (rows !== origin) rows.revealLights();
  }
  if (document.body.dataset.view === "graph") lightGraph(lights, origin !== picture);
  if (document.body.dataset.view === "findings") lightFindings(lights);
}

function switchTheme() {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = isDark ? "light" : "dark";
}

function moveSelection(direction) {
  const shown = CODE_PANES.filter((rows) => rows.pane.clientHeight);
  const focused = shown.find((rows) => rows.pane.contains(document.activeElement));
  (focused ?? (shown.includes(irRows) ? irRows : shown[0]))?.move(direction);
}

const KEYS = {
  ArrowLeft: () => stepBy(-1),
  ArrowRight: () => stepBy(1),
  ArrowUp: () => moveSelection(-1),
  ArrowDown: () => moveSelection(1),
  Escape: () => select(null),
  n: () => revealChange(),
  d: () => find("#diff").click(),
  r: () => find("#all-remarks").click(),
  c: () => showView("ir"),
  g: () => showView("graph"),
  a: () => showView("findings"),
  f: () => find("#function").focus(),
  t: switchTheme,
  "/": () => find("#search").select(),
  "?": () => find("#keys").showModal(),
};

function pressKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || find("#keys").open || !state.trace) return;
  if (event.target.matches("input, select")) {
    if (event.key === "Escape") event.target.blur();
  } else if (Object.hasOwn(KEYS, event.key)) {
    const scrolls = event.key.startsWith("Arrow") && (event.shiftKey || event.target.matches("#canvas, #tables"));
    if (scrolls && (event.shiftKey || /Up|Down/.test(event.key))) return;
    event.preventDefault();
    KEYS[event.key]();
  }
}

function listen() {
  const on = (selector, type, action) => find(selector).addEventListener(type, action);
  const toggle = (selector, action) => on(selector, "click", () => {
    find(selector).setAttribute("aria-pressed", !isPressed(selector));
    action();
  });
  on("#function", "change", ({ target }) => showFunction(Number(target.value)));
  on("#file", "change", showSource);
  on("#views", "click", ({ target }) => target.closest("button") && showView(target.closest("button").dataset.view));
  on("#previous", "click", () => stepBy(-1));
  on("#next", "click", () => stepBy(1));
  on("#next-change", "click", () => revealChange());
  on("#zoom-in", "click", () => zoomGraph(1.3));
  on("#zoom-out", "click", () => zoomGraph(1 / 1.3));
  on("#show-keys", "click", () => find("#keys").showModal());
  on("#close-keys", "click", () => find("#keys").close());
  on("#search", "input", search);
  on("#search", "focus", search);
  on("#search", "blur", closeSearch);
  on("#search", "keydown", searchKey);
  toggle("#diff", () => showStep(state.step));
  toggle("#all-remarks", showSource);
  toggle("#tree", () => showView("graph"));
  document.addEventListener("keydown", pressKey);
  addEventListener("resize", markView);
}

function listChoices({ functions, files }) {
  const group = (label, hasCode) => {
    const options = functions.flatMap(({ name, instructions }, value) =>
      instructions > 0 === hasCode ? [element("option", { value }, name)] : [],
    );
    return options.length > 0 && element("optgroup", { label }, options);
  };
  fill(find("#function"), {}, [group("Compiled", true), group("Inlined or unused", false)]);
  fill(find("#file"), {}, files.map(({ name }, value) => element("option", { value, title: name }, name.split(/[\\/](?!x[\da-f]{2}|u[\da-f]{4})/).at(-1))));
  find("#file").hidden = files.length < 2;
}

async function start() {
  find("#theme").addEventListener("click", switchTheme);
  const index = (state.index = await unpack("index"));
  document.title = `${index.title} · saphir`;
  find("#title").textContent = find("#title").title = index.title;
  find("#facts").textContent = index.facts.join(" · ");
  if (!index.functions.length) {
    find("#notice").textContent = "This source defines no function, so there is nothing to show.";
    for (const control of ["#function", "#views", "#finder", "#show-keys"]) find(control).hidden = true;
    return;
  }
  listChoices(index);
  find("#notice").hidden = true;
  find("main").hidden = false;
  listen();
  showView(matchMedia("(max-width: 759px)").matches ? "source" : "ir");
  await showFunction(index.first);
}

start().catch((error) => {
  find("#notice").hidden = false;
  find("#notice").textContent = `This page cannot be shown: ${error.message}. It needs a browser from 2024 or later.`;
  throw error;
});
