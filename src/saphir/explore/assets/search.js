// Search: functions, passes, remarks, source, and the IR and assembly that are shown.

const MATCHES_OF_A_KIND = 8;
const finder = { matches: [], current: 0 };

function showLine(view, rows, item) {
  if (!rows.pane.clientHeight) showView(view);
  select(rows.selectionOf(item), rows);
  rows.cursor = rows.items.indexOf(item);
  rows.reveal(rows.cursor);
}

function showPlace(place) {
  if (!sourceRows.pane.clientHeight) showView("source");
  select({ place });
}

/** List, for each kind, pairs of a text and what it takes to go there. */
function searchable() {
  const { functions, files, remarks } = state.index;
  const source = files.flatMap(({ lines }, file) =>
    lines.map(([number, ...tokens]) => [tokens.filter((_, at) => at % 2).join(""), () => showPlace(`${file}:${number}`)]),
  );
  return {
    Function: functions.map(({ name }, number) => [name, () => showFunction(number)]),
    Pass: state.trace.steps.flatMap(({ name, isFolded }, number) => (isFolded ? [] : [[name, () => pickStep(number)]])),
    Remark: remarks.flatMap(([, , message, place, number, step]) =>
      place ? [[message, () => visit(number, step).then(() => showPlace(place))]] : [],
    ),
    Source: source,
    IR: irRows.items.map((row) => [row.text, () => showLine("ir", irRows, row)]),
    Assembly: assemblyRows.items.map((line) => [line.text, () => showLine("assembly", assemblyRows, line)]),
  };
}

function search() {
  const query = find("#search").value.trim().toLowerCase();
  if (!query) return closeSearch();
  finder.matches = Object.entries(searchable()).flatMap(([kind, entries]) =>
    entries.filter(([text]) => text.toLowerCase().includes(query)).slice(0, MATCHES_OF_A_KIND).map(([text, go]) => ({ kind, text, go })),
  );
  const options = finder.matches.map(({ kind, text }, index) =>
    // On the press, since the field loses its focus before a click is complete.
    element("div", { class: "match", role: "option", onmousedown: () => takeMatch(index) }, span("aside", kind), element("code", {}, text.trim())),
  );
  find("#matches").replaceChildren(...(options.length ? options : [empty("Nothing matches.")]));
  find("#matches").hidden = false;
  find("#search").setAttribute("aria-expanded", true);
  markMatch(0);
}

function markMatch(index) {
  const options = [...document.querySelectorAll(".match")];
  if (!options.length) return;
  finder.current = (index + options.length) % options.length;
  options.forEach((option, at) => option.setAttribute("aria-selected", at === finder.current));
  scrollTo(find("#matches"), options[finder.current]);
}

function takeMatch(index) {
  const match = finder.matches[index];
  find("#search").blur();
  match?.go();
}

function closeSearch() {
  finder.matches = [];
  find("#matches").hidden = true;
  find("#search").setAttribute("aria-expanded", false);
}

function searchKey(event) {
  const action = {
    ArrowDown: () => markMatch(finder.current + 1),
    ArrowUp: () => markMatch(finder.current - 1),
    Enter: () => takeMatch(finder.current),
    Escape: () => event.target.blur(),
  }[event.key];
  if (action) event.preventDefault();
  action?.();
}
