// What the analyses found, as tables under a few topics.

const TABLES = {
  phis: {
    topic: "φ placement",
    title: "Where φs were placed",
    about: "A φ is a block's parameter. One goes where different stores of a variable meet, and something reads the result.",
    columns: ["Variable", "Stored in", "Read in", "φs"],
  },
  sets: {
    topic: "GVN-PRE",
    title: "Anticipated and available values",
    about: "Every path from a block's top computes what is anticipated there, and every path to its end has computed what is available, which is listed nearest first. A value that is anticipated at a join, and available on only some edges into it, is partially redundant.",
    columns: ["Block", "Anticipated", "Available"],
  },
  recurrences: {
    topic: "Recurrences",
    title: "How values change in each iteration",
    about: "{a, +, b} starts at a, and each iteration adds b. In a nest, _1 marks the outermost loop. Iterations count from 0.",
    columns: ["Loop", "Value", "Recurrence"],
  },
  nests: {
    topic: "Dependences",
    title: "Dependences in loop nests",
    about: "The distance is the fewest iterations between the two, for each loop around both, outermost first. Flow is a read after a write, anti a write after a read, and output two writes.",
    columns: ["Nest", "From", "To", "Kind", "Distance"],
  },
  streams: {
    topic: "Dependences",
    title: "Accesses whose order may matter",
    about: "The vectorizer keeps each pair in order, or checks at run time that the two stay apart. Addresses are recurrences, in bytes.",
    columns: ["Loop", "First", "Second", "Distance"],
  },
  registers: {
    topic: "Registers",
    title: "Register pressure and spills",
    about: "The most values that are live at once, against the registers that there are. Vectors count as floats. Calls and fixed operands can cause spills too. Runs are estimates for one call.",
    columns: ["Block", "Runs", "Integer", "Float", "Spills", "Reloads"],
  },
  addresses: {
    topic: "GPU addresses",
    title: "The parts of each address",
    about: "An access has one operand: a symbol, a register and an offset, within a segment. Alignment is in bytes.",
    columns: ["Access", "Segment", "Symbol", "Register", "Offset", "Alignment"],
  },
};

const WHY_NOTHING = {
  "φ placement": "No variable needed a φ, or the function was in SSA form from the start. At -O0, variables stay in memory.",
  "GVN-PRE": "GVN-PRE runs from -O2 on, in functions that survive inlining and have several blocks.",
  "Recurrences": "No loop here has a value that changes by a formula. Loops are analysed from -O1 on, in functions that survive inlining.",
  "Dependences": "No loop came as far as the dependence tests, which run from -O2 on. The remarks in the source say what stopped each loop.",
  "Registers": "Registers are allocated only in functions that become code for a processor.",
  "GPU addresses": "This function has no accesses on a GPU. To see a kernel's, compile with --emit=ptx or --emit=hsail.",
};

const CELL_SYNTAX = /(?<name>%\d+|\bb\d+\b)/g;
const ROWS_AT_ONCE = 150;
let topic = "";

const tablesAbout = (name) => state.trace.tables.filter((table) => TABLES[table.topic].topic === name);

/** Follow the pass that is shown, if it found anything. */
function chooseTopic() {
  const own = state.trace.tables.filter((table) => table.step === state.step);
  if (own.some((table) => TABLES[table.topic].topic === topic)) return;
  const table = own[0] ?? (topic ? null : state.trace.tables[0]);
  topic = table ? TABLES[table.topic].topic : topic || "φ placement";
}

function pickTopic(name) {
  topic = name;
  const table = tablesAbout(name).at(-1);
  if (table) showStep(table.step);
  else showFindings();
  find('#topics [aria-pressed="true"]').focus();
}

function showFindings() {
  const buttons = Object.keys(WHY_NOTHING).map((name) => {
    const attributes = { class: tablesAbout(name).length ? "toggle" : "toggle idle", "aria-pressed": name === topic };
    return element("button", { ...attributes, onclick: () => pickTopic(name) }, name);
  });
  find("#topics").replaceChildren(...buttons);
  const current = find('#topics [aria-pressed="true"]');
  find("#topics").scrollLeft += current.getBoundingClientRect().right + 40 - find("#topics").getBoundingClientRect().right;
  const tables = tablesAbout(topic).sort((a, b) => (b.step === state.step) - (a.step === state.step));
  find("#tables").replaceChildren(...(tables.length ? tables.map(drawTable) : [empty(WHY_NOTHING[topic])]));
  find("#tables").scrollTop = 0;
}

function drawTable({ topic: kind, step, rows }) {
  const { title, about, columns } = TABLES[kind];
  const names = [...columns, "Line"];
  const body = element("tbody");
  const more = element("button", { class: "toggle", onclick: () => extend() });
  const extend = () => {
    body.append(...rows.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE).map((row) => drawTableRow(row, names)));
    more.hidden = body.rows.length === rows.length;
    more.textContent = `Show more of ${counted(rows.length, "row")}`;
  };
  extend();
  const pass = element(
    "button",
    { class: "toggle", "aria-pressed": step === state.step, title: "Show the IR at this pass", onclick: () => showStep(step) },
    state.trace.steps[step].name,
  );
  const head = element("thead", {}, element("tr", {}, names.map((name) => element("th", {}, name))));
  return element(
    "article",
    { class: `finding ${kind}` },
    element("header", {}, element("h3", {}, title), pass),
    element("p", {}, about),
    element("table", {}, head, body),
    more,
  );
}

function drawTableRow([place, ...cells], names) {
  const onclick = ({ target }) => select(target.dataset.name ? { name: target.dataset.name, place } : place && { place });
  const line = element("td", {}, place && String(splitPlace(place).line));
  const named = [...cells.map(drawCell), line].map((cell, at) => fill(cell, { "data-column": names[at] }, []));
  return element("tr", { "data-place": place, onclick }, named);
}

function drawCell(cell) {
  if (!Array.isArray(cell)) return element("td", {}, coloured(cell, CELL_SYNTAX));
  const [amount, limit] = cell;
  const bar = span(amount > limit ? "bar over" : "bar", element("i", { style: `width: ${(100 * amount) / limit}%` }));
  return element("td", { class: "amount" }, bar, element("span", {}, `${amount} of ${limit}`));
}

function lightFindings(lights) {
  markNames(find("#tables"), lights.name);
  for (const row of document.querySelectorAll("#tables tbody tr")) {
    row.classList.toggle("half-lit", lights.name ? !!row.querySelector(".marked") : lights.lit.has(row.dataset.place));
  }
}
