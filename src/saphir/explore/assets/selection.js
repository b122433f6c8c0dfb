// What a selection lights up. `lit` is the thing itself, and `halfLit` what merely has to do with it.
//
// Each set holds places, rows of IR and lines of assembly alike.

const FARTHEST_FOLD = 4; // How many instructions of the IR may have become one.

/** A selection is { place } or { name, place }, where the place stands in for a name that is gone. */
function lightsOf(selection, trace, version) {
  const lights = { lit: new Set(), halfLit: new Set(), name: selection?.name };
  if (!selection) return lights;
  const add = (set, items) => items.forEach((item) => item && set.add(item));
  const { name, place } = selection;
  const both = [...version.rows, ...trace.listing];
  if (!name) {
    add(lights.lit, [place, ...both.filter((row) => row.place === place)]);
  } else if (name.startsWith("b")) {
    const members = both.filter((row) => row.block === name);
    add(lights.lit, [...members, ...members.map((row) => row.place)]);
  } else {
    const { definitions, users } = version.around(name);
    const home = definitions[0]?.place || place;
    const finalName = definitions.length ? heirOf(definitions[0], trace, version) : name;
    const code = trace.listing.filter((line) => line.name === finalName);
    add(lights.lit, [home, ...definitions, ...code]);
    add(lights.halfLit, home ? users : [...users, ...users.map((row) => row.place)]);
    const onItsLine = (rows) => rows.filter((row) => home && row.place === home);
    if (!definitions.length) add(lights.halfLit, onItsLine(version.rows));
    if (!code.length) {
      const sameLine = onItsLine(trace.listing);
      const sameBlock = sameLine.filter((line) => line.block === definitions[0]?.block);
      const folded = foldedInto(finalName.startsWith("%") ? finalName : name, trace);
      add(lights.halfLit, [folded, sameBlock].find((lines) => lines.length) ?? sameLine);
    }
  }
  return lights;
}

/** If later steps replace a line's values in a block one for one, as `legalize` does, pair them up. */
function heirOf(row, trace, version) {
  const namesIn = ({ rows }) =>
    rows.filter((other) => other.block === row.block && other.place === row.place && other.change !== "removed").map((other) => other.name);
  const [now, later] = [namesIn(version), namesIn(trace.final)];
  const gone = now.filter((name) => !later.includes(name));
  const come = later.filter((name) => !now.includes(name));
  return (gone.length === come.length && come[gone.indexOf(row.name)]) || row.name;
}

/** A value with no code of its own is a parameter, or has become part of its users' operands. */
function foldedInto(name, trace) {
  let names = [name];
  for (let depth = 0; depth < FARTHEST_FOLD && names.length; depth++) {
    const users = new Set(names.flatMap((one) => trace.final.around(one).users.map((row) => row.name)));
    const code = trace.listing.filter((line) => users.has(line.name));
    if (code.length) return code;
    names = [...users].slice(0, 8);
  }
  return [];
}

function applyLights(node, key, lights) {
  node.classList.toggle("lit", lights.lit.has(key));
  node.classList.toggle("half-lit", lights.halfLit.has(key));
  markNames(node, lights.name);
}

function markNames(node, name) {
  for (const link of node.querySelectorAll("[data-name]")) link.classList.toggle("marked", link.dataset.name === name);
}
