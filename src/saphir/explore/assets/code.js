// The three panes of code: source with its remarks, IR, and assembly.

const TYPES = String.raw`\b(?:[if](?:1|8|16|32|64|80|128)(?:x\d+)?|ptr\d*)\b`;
const NUMBER = String.raw`(?<![\w.%$])[$#]?-?\d[\w.]*`;
const irSyntax = (names) => new RegExp(
  String.raw`(?<string>"[^"]*")|(?<comment>\baccess\(.*|;.*)|(?<symbol>@[\w.$]+)|${names}` +
    String.raw`|(?<keyword>(?<=^\s*|= )[a-z_]\w*(?=\s|$))|(?<type>${TYPES})|(?<number>${NUMBER})`,
  "g",
);
const IR_SYNTAX = irSyntax(String.raw`(?<name>%\d+|\bb\d+\b)`);
const IR_SOURCE_SYNTAX = irSyntax(String.raw`(?<plain>%[\w.]+)`);
const ASSEMBLY_SYNTAX = new RegExp(String.raw`(?<keyword>(?<=^  )[a-z][\w.]*)|(?<symbol>[.$]L[\w.]+)|(?<number>${NUMBER})`, "g");

// The passes whose remarks are always shown. The others have their say at their own step.
const MAIN_SPEAKERS = {
  optimized: [
    "vectorize", "slp", "inline", "predicate", "check", "interchange", "distribute", "unroll-and-jam",
    "memory-idioms", "final-values", "unroll", "outline", "tail-recursion", "switch-tables", "thread-states",
  ],
  missed: ["vectorize", "predicate", "check", "outline"],
};

function codeRow(classes, gutter, text, tag) {
  return element("div", { class: `row ${classes}` }, span("gutter", gutter), span("text", text), tag);
}

const sourceRows = new Rows("#source", {
  keyOf: (line) => line.place,
  selectionOf: (line) => ({ place: line.place }),
  draw({ number, tokens, remarks, followsGap }) {
    const parts = [];
    for (let at = 0; at < tokens.length; at += 2) {
      const [kind, text] = tokens.slice(at, at + 2);
      parts.push(...(kind === "ir" ? coloured(text, IR_SOURCE_SYNTAX) : [kind ? span(kind, text) : text]));
    }
    return [codeRow(followsGap ? "after-gap" : "", String(number), parts), ...remarks.map(drawRemark)];
  },
});

function drawRemark({ kind, origin, message, number, step }) {
  const [fact, ...advice] = message.split("; ");
  return element(
    "button",
    { class: `remark ${kind}`, title: step < 0 ? origin : `Go to the pass ${origin}`, onclick: () => visit(number, step) },
    fact,
    advice.length > 0 && element("b", {}, advice.join("; ")),
  );
}

function remarksToShow() {
  const byPlace = new Map();
  for (const [kind, origin, message, place, number, step] of state.index.remarks) {
    const isOwn = number === state.number;
    // Cold code is mostly the copy that runs if a check fails, and would seem to contradict the hot.
    const isMain = MAIN_SPEAKERS[kind].includes(origin) && !message.endsWith("it rarely runs");
    if (isPressed("#all-remarks") || isMain || (isOwn && step === state.step)) {
      if (!byPlace.has(place)) byPlace.set(place, new Map());
      // An inlined line may get the same remark in several functions.
      if (isOwn || !byPlace.get(place).has(message)) byPlace.get(place).set(message, { kind, origin, message, number, step });
    }
  }
  return byPlace;
}

function showSource() {
  const file = Number(find("#file").value);
  const remarks = remarksToShow();
  const lines = (state.index.files[file]?.lines ?? []).map(([number, ...tokens], index, all) => {
    const place = `${file}:${number}`;
    const followsGap = index > 0 && all[index - 1][0] < number - 1;
    return { number, tokens, place, followsGap, remarks: [...(remarks.get(place)?.values() ?? [])] };
  });
  sourceRows.show(lines, "The source of this code is not available.");
}

/** Turn to the file that has one of these places, unless the present one does. */
function openFileOf(places) {
  const files = places.map((place) => String(splitPlace(place).file));
  if (files.length && !files.includes(find("#file").value)) {
    find("#file").value = files[0];
    showSource();
  }
}

const irRows = new Rows("#ir", {
  selectionOf: ({ name, place }) => (name ? { name, place } : place && { place }),
  draw({ text, name, change, isHeader }) {
    const block = isHeader && change !== "removed" && state.version.blocks.get(name);
    const tag = block && block.loop === name && span("tag", block.depth > 1 ? `loop, depth ${block.depth}` : "loop");
    const sign = { added: "+", removed: "−" }[change];
    return codeRow(`${change ?? ""} ${isHeader || !name ? "label" : ""}`, sign, coloured(text, IR_SYNTAX), tag);
  },
});

/** Go to the start of the next run of changes, and from the last to the first. */
function revealChange(after = irRows.cursor) {
  const starts = irRows.items.flatMap((row, index, all) => (row.change && !all[index - 1]?.change ? [index] : []));
  irRows.cursor = starts.find((index) => index > after) ?? starts[0] ?? -1;
  if (after < 0) irRows.reveal(irRows.cursor, 0.2);
  else irRows.revealAtTop(irRows.cursor);
}

const assemblyRows = new Rows("#assembly", {
  selectionOf: ({ name, block, place }) => (name || block ? { name: name || block, place } : place && { place }),
  draw({ text, note }) {
    const parts = coloured(text, ASSEMBLY_SYNTAX);
    return codeRow(text.startsWith(" ") ? "" : "label", "", parts, note && span("tag cost", note));
  },
});

function showAssembly() {
  const { instructions } = state.index.functions[state.number];
  find("#size").textContent = instructions ? counted(instructions, "instruction") : "";
  assemblyRows.pane.scrollTop = 0;
  assemblyRows.show(state.trace.listing, "This function has no code of its own. It was inlined everywhere, or nothing calls it.");
}
