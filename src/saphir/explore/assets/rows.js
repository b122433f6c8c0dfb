// A long list of lines, of which only those near the window are made into elements.

const CHUNK = 64;
const ROW_HEIGHT = 19; // As in theme.css. A chunk takes its true height once it is filled.

class Rows {
  /** `draw` makes an item's element, `keyOf` says what lights it, and `selectionOf` what it selects. */
  constructor(section, { draw, keyOf = (item) => item, selectionOf }) {
    Object.assign(this, { draw, keyOf, selectionOf, items: [], chunks: [], nodes: new Map(), cursor: -1 });
    this.pane = find(`${section} .scroller`);
    this.lights = lightsOf(null);
    this.observer = new IntersectionObserver(
      (entries) => entries.forEach((entry) => entry.isIntersecting && this.fillChunk(this.chunks.indexOf(entry.target))),
      { root: this.pane, rootMargin: "600px" },
    );
    this.pane.addEventListener("click", (event) => this.click(event));
  }

  show(items, ifEmpty) {
    this.observer.disconnect();
    Object.assign(this, { items, nodes: new Map(), chunks: [], cursor: -1 });
    for (let start = 0; start < items.length; start += CHUNK) {
      const chunk = element("div");
      chunk.style.height = `${Math.min(CHUNK, items.length - start) * ROW_HEIGHT}px`;
      this.chunks.push(chunk);
      this.observer.observe(chunk);
    }
    const top = this.pane.scrollTop;
    this.pane.replaceChildren(items.length ? element("div", { class: "sheet" }, this.chunks) : empty(ifEmpty));
    this.pane.scrollTop = top;
    this.fillWindow();
  }

  /** The observer would do this too, but a frame later, and the pane would flicker. */
  fillWindow() {
    const top = this.pane.scrollTop;
    for (const [number, chunk] of this.chunks.entries()) {
      if (!this.pane.clientHeight || chunk.offsetTop > top + this.pane.clientHeight) break;
      if (chunk.offsetTop + chunk.offsetHeight >= top) this.fillChunk(number);
    }
  }

  fillChunk(number) {
    const start = number * CHUNK;
    if (number < 0 || this.nodes.has(start)) return;
    for (const [offset, item] of this.items.slice(start, start + CHUNK).entries()) {
      const node = element("div", { "data-index": start + offset }, this.draw(item));
      this.nodes.set(start + offset, node);
      applyLights(node.firstChild, this.keyOf(item), this.lights);
      this.chunks[number].append(node);
    }
    this.chunks[number].style.height = "";
  }

  light(lights) {
    this.lights = lights;
    for (const [index, node] of this.nodes) applyLights(node.firstChild, this.keyOf(this.items[index]), lights);
  }

  reveal(index, share) {
    if (index < 0) return;
    const number = Math.floor(index / CHUNK);
    this.fillChunk(number - 1); // Or its growth would push the line away again.
    this.fillChunk(number);
    scrollTo(this.pane, this.nodes.get(index), share);
    this.fillWindow();
  }

  revealAtTop(index) {
    if (index < 0) return;
    this.reveal(index);
    this.pane.scrollTop = this.nodes.get(index).offsetTop - 2 * ROW_HEIGHT;
    this.fillWindow();
  }

  /** Bring the first lit line into view, unless one can be seen already. Say whether there is any. */
  revealLights() {
    const among = (set) => this.items.flatMap((item, index) => (set.has(this.keyOf(item)) ? [index] : []));
    const lit = among(this.lights.lit);
    const indices = lit.length ? lit : among(this.lights.halfLit);
    const { top, bottom } = this.pane.getBoundingClientRect();
    const canBeSeen = (index) => {
      const box = this.nodes.get(index)?.getBoundingClientRect();
      return box && box.top >= top && box.bottom <= bottom;
    };
    this.cursor = indices.find(canBeSeen) ?? indices[0] ?? -1;
    this.reveal(this.cursor);
    return indices.length > 0;
  }

  click(event) {
    const node = event.target.closest("[data-index]");
    if (!node || event.target.closest("button") || !getSelection().isCollapsed) return;
    this.cursor = Number(node.dataset.index);
    const { name } = event.target.dataset;
    select(name ? { name } : this.selectionOf(this.items[this.cursor]), this);
  }

  /** Select the next line up or down that can be selected. */
  move(direction) {
    let index = this.cursor < 0 ? Math.floor(this.pane.scrollTop / ROW_HEIGHT) : this.cursor + direction;
    while (this.items[index] && !this.selectionOf(this.items[index])) index += direction;
    if (!this.items[index]) return;
    this.cursor = index;
    this.reveal(index, 0.5);
    select(this.selectionOf(this.items[index]), this);
  }
}
