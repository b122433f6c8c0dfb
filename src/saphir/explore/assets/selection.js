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
    const code = trace.listing.filter((line) => line.name === (definitions[0]?.name || name));
    add(lights.lit, [home, ...definitions, ...code]);
    add(lights.halfLit, home ? users : [...users, ...users.map((row) => row.place)]);
    const onItsLine = (rows) => rows.filter((row) => home && row.place === home);
    if (!definitions.length) add(lights.halfLit, onItsLine(version.rows));
    if (!code.length) {
      const folded = foldedInto(name, trace);
      add(lights.halfLit, folded.length ? folded : onItsLine(trace.listing));
    }
  }
  return lights;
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
