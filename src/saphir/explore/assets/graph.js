// The control-flow graph and the dominator tree. graphs.py has placed the blocks.

const NODE = { width: 72, height: 34 };
const MARGIN = 40;
const BACK_SHIFT = 20; // Keeps a back edge clear of the edge that it returns along.

const picture = { layout: null, nodes: new Map(), edges: [], box: null, zoom: 1 };

function edgePath([from, to, ...lanes], points) {
  const half = NODE.height / 2;
  const [upperX, upperY] = points[Math.min(from, to)];
  const [lowerX, lowerY] = points[Math.max(from, to)];
  if (from === to) return `M${upperX + NODE.width / 2},${upperY + 8} c22,10 22,-26 1,-16`;
  const shift = to < from ? BACK_SHIFT : 0;
  // Edges fan out a little towards where they go.
  const lean = (x, toward) => x + (shift || Math.max(-14, Math.min(14, ((toward ?? x) - x) / 6)));
  const stops = [[lean(upperX, lanes[0] ?? lowerX), upperY + half + (shift ? 2 : 0)]];
  for (let at = 0; at < lanes.length; at += 3) {
    const [x, top, bottom] = lanes.slice(at, at + 3);
    stops.push([x + shift / 5, top - half], [x + shift / 5, bottom + half]);
  }
  stops.push([lean(lowerX, lanes.at(-3) ?? upperX), lowerY - half - (shift ? 0 : 2)]);
  if (shift) stops.reverse();
  const curves = stops.slice(1).map(([x, y], index) => {
    const [lastX, lastY] = stops[index];
    const bend = (y - lastY) * 0.6;
    return `C${lastX},${lastY + bend} ${x},${y - bend} ${x},${y}`;
  });
  return `M${stops[0]} ${curves.join(" ")}`;
}

function drawNode(name, [x, y], place) {
  const { loop, depth } = state.version.blocks.get(name);
  const detail = name === state.version.blocks.keys().next().value ? "entry" : place && `line ${splitPlace(place).line}`;
  return shape(
    "g",
    {
      class: loop === name ? "node head" : "node",
      style: `--depth: ${depth}`,
      transform: `translate(${x} ${y})`,
      "data-block": name,
      onclick: () => select({ name }, picture),
    },
    shape("rect", { x: -NODE.width / 2, y: -NODE.height / 2, ...NODE, rx: 7 }),
    shape("text", { y: detail ? -2 : 4 }, name),
    shape("text", { class: "detail", y: 11 }, detail),
  );
}

function showGraph() {
  const { graph, rows } = state.version;
  const layout = isPressed("#tree") ? graph.tree : graph.flow;
  if (layout && layout === picture.layout) return;
  Object.assign(picture, { layout, nodes: new Map(), edges: [] });
  if (!layout) {
    const cause = state.index.canDraw
      ? `With ${counted(graph.blocks.length, "block")}, this graph is too large to draw.`
      : "To draw graphs, run “pip install fast-sugiyama” and write this page again.";
    find("#canvas").replaceChildren(empty(cause));
    return;
  }
  const names = graph.blocks.map(([id]) => `b${id}`);
  const places = new Map(rows.filter((row) => row.place && row.change !== "removed").reverse().map((row) => [row.block, row.place]));
  for (const [index, name] of names.entries()) picture.nodes.set(name, drawNode(name, layout.points[index], places.get(name)));
  picture.edges = layout.routes.map((route) => ({
    ends: [names[route[0]], names[route[1]]],
    path: shape("path", { class: route[1] <= route[0] ? "edge back" : "edge", d: edgePath(route, layout.points), "marker-end": "url(#arrow)" }),
  }));
  const arrow = shape(
    "marker",
    { id: "arrow", viewBox: "0 0 8 8", refX: 6, refY: 4, markerWidth: 7, markerHeight: 7, markerUnits: "userSpaceOnUse", orient: "auto" },
    shape("path", { d: "M0,0.5 8,4 0,7.5z" }),
  );
  const drawing = shape("svg", { role: "img", "aria-label": counted(names.length, "block") }, arrow, picture.edges.map((edge) => edge.path), [...picture.nodes.values()]);
  find("#canvas").replaceChildren(drawing);
  const { x, y, width, height } = drawing.getBBox();
  picture.box = [x - MARGIN / 2, y - MARGIN / 2, width + MARGIN, height + MARGIN];
  drawing.setAttribute("viewBox", picture.box.join(" "));
  const { clientWidth, clientHeight } = find("#canvas");
  picture.zoom = Math.max(0.75, Math.min(1.15, clientWidth / picture.box[2], clientHeight / picture.box[3]));
  zoomGraph(1);
  revealNode(picture.nodes.get(names[0]));
}

function zoomGraph(factor) {
  if (!picture.layout) return;
  const canvas = find("#canvas");
  const zoom = Math.max(0.05, Math.min(2.5, picture.zoom * factor));
  const growth = zoom / picture.zoom;
  const left = (canvas.scrollLeft + canvas.clientWidth / 2) * growth - canvas.clientWidth / 2;
  const top = (canvas.scrollTop + canvas.clientHeight / 2) * growth - canvas.clientHeight / 2;
  picture.zoom = zoom;
  fill(canvas.firstChild, { width: Math.floor(picture.box[2] * zoom), height: Math.floor(picture.box[3] * zoom) }, []);
  canvas.scrollTo(left, top);
}

function revealNode(node) {
  const canvas = find("#canvas");
  const [outer, inner] = [canvas.getBoundingClientRect(), node.getBoundingClientRect()];
  if (inner.left < outer.left || inner.right > outer.right) canvas.scrollLeft += inner.left - outer.left - outer.width / 2;
  scrollTo(canvas, node, 0.4);
}

function lightGraph(lights, reveals) {
  const { version } = state;
  const chosen = version.blocks.has(lights.name) ? lights.name : "";
  const dominators = version.dominators(chosen);
  const touched = new Set(version.rows.filter((row) => lights.lit.has(row)).map((row) => row.block));
  for (const [name, node] of picture.nodes) {
    node.classList.toggle("lit", name === chosen);
    node.classList.toggle("half-lit", touched.has(name));
    node.classList.toggle("dominator", dominators.includes(name));
  }
  for (const { ends, path } of picture.edges) path.classList.toggle("lit", ends.includes(chosen));
  const first = find("#canvas .node.half-lit");
  if (reveals && first) revealNode(first);
  find("#caption").textContent = caption(chosen, dominators);
}

function caption(name, dominators) {
  const { blocks } = state.version;
  if (!name) {
    const loops = [...blocks].filter(([own, { loop }]) => own === loop).length;
    const step = state.trace.steps[state.step].name;
    return `${counted(blocks.size, "block")} and ${counted(loops, "loop")} at ${step}. Select a block to see its dominators.`;
  }
  const { loop, depth } = blocks.get(name);
  const where = !loop ? "is in no loop" : `${loop === name ? "heads a loop" : `is in the loop of ${loop}`}, at depth ${depth}`;
  const chain = [...(dominators.length > 6 ? ["…"] : []), ...dominators.slice(-6)].join(" › ");
  return `${name} ${where}. ${chain ? `Dominators: ${chain}` : "It dominates every block."}`;
}
