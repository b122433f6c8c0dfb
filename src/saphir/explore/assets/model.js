// The data that page.py packs, and what the reader is looking at.
//
// A place is "file number:line". A name is that of a value, "%7", or of a block, "b2".

const NAMES = /%\d+|\bb\d+\b/g;
const MACHINE_STEPS = ["select", "allocate", "lay-out", "emit"];

const state = {
  index: null, // The files, the remarks and a summary of each function.
  number: -1, // Of the function that is shown.
  trace: null, // Its steps.
  step: 0,
  version: null, // Its IR after that step.
  selection: null,
};

async function unpack(id) {
  const bytes = Uint8Array.from(atob(document.getElementById(id).textContent), (c) => c.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(text).json();
}

function splitPlace(place) {
  const [file, line] = place.split(":").map(Number);
  return { file, line };
}

class Trace {
  constructor(data) {
    this.rows = data.rows.map(([text, place, name]) => ({ text, place, name }));
    this.listing = data.listing.map(([text, place, name, block, note]) => ({ text, place, name, block, note }));
    this.tables = data.tables.map(([topic, step, rows]) => ({ topic, step, rows }));
    this.graphs = data.graphs;
    this.steps = data.steps;
    for (const [number, step] of this.steps.entries()) {
      const edits = number ? (step.edits ?? []) : [];
      step.added = edits.reduce((sum, edit) => sum + (edit.length ?? 0), 0);
      step.removed = edits.reduce((sum, edit) => sum - (typeof edit === "number" && edit < 0 ? edit : 0), 0);
      const hasTable = this.tables.some((table) => table.step === number);
      step.isFolded = !step.edits && !hasTable && !MACHINE_STEPS.includes(step.name);
    }
    this.final = this.versionAt(this.steps.length - 1, false);
  }

  /** Replay the edits up to a step. With `withDiff`, what that step removed stays in the list. */
  versionAt(last, withDiff) {
    let numbers = [];
    let changes = new Map();
    let graph = 0;
    for (const [index, step] of this.steps.slice(0, last + 1).entries()) {
      if (!step.edits) continue;
      const isShown = withDiff && index === last && index > 0;
      const next = [];
      let done = 0;
      for (const edit of step.edits) {
        const isInsertion = Array.isArray(edit);
        const isRemoval = !isInsertion && edit < 0;
        const run = isInsertion ? edit : numbers.slice(done, (done += Math.abs(edit)));
        for (const number of isRemoval && !isShown ? [] : run) {
          if (isShown && (isInsertion || isRemoval)) changes.set(next.length, isRemoval ? "removed" : "added");
          next.push(number);
        }
      }
      [numbers, graph] = [next, step.graph];
    }
    return new Version(numbers.map((n, at) => ({ ...this.rows[n], change: changes.get(at) })), this.graphs[graph]);
  }
}

/** The IR at one moment: its rows, each with its block, and its graph. */
class Version {
  constructor(rows, graph) {
    this.rows = rows;
    this.graph = graph;
    this.blocks = new Map();
    for (const [id, parent, header, depth] of graph.blocks) {
      this.blocks.set(`b${id}`, { parent: parent < 0 ? "" : `b${parent}`, loop: header < 0 ? "" : `b${header}`, depth });
    }
    // A removed row belongs to the block that it stood in before.
    let [oldBlock, newBlock] = ["", ""];
    for (const row of rows) {
      row.isHeader = row.name.startsWith("b");
      if (row.isHeader && row.change !== "added") oldBlock = row.name;
      if (row.isHeader && row.change !== "removed") newBlock = row.name;
      row.block = row.change === "removed" ? oldBlock : newBlock;
    }
  }

  /** Find the rows that define a value, of which a diff may have two, and those that use it. */
  around(name) {
    const definitions = [];
    const users = [];
    for (const row of this.rows) {
      const isNamed = row.text.includes(name) && (row.text.match(NAMES) ?? []).includes(name);
      const defined = row.text.startsWith(" ") ? row.text.match(/^ +(%[\d%, ]+) =/)?.[1] : row.text;
      if (row.name === name || (isNamed && defined?.match(NAMES).includes(name))) definitions.push(row);
      else if (isNamed) users.push(row);
    }
    return { definitions, users };
  }

  /** List the blocks that strictly dominate one, from the entry down. */
  dominators(name) {
    const chain = [];
    while ((name = this.blocks.get(name)?.parent)) chain.push(name);
    return chain.reverse();
  }
}
