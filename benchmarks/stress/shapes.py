"""C programs whose shape is hard on an optimizing compiler.

Every program is deterministic, needs no header, is free of undefined behaviour and prints one
checksum. Its data comes from a volatile, so the checksum cannot be computed at compile time. The
size is linear in the scale, and scale 1 is 1,500 to 3,000 lines.
"""

from collections.abc import Callable, Iterator, Sequence

from benchmarks.stress.dice import Dice

Lines = Iterator[str]
Shape = Callable[[Dice, float], Lines]

PROLOGUE = """\
int printf(const char *, ...);
typedef unsigned int u32;
static volatile u32 opaque = 12345;
static u32 mix(u32 h, u32 x) { h = (h ^ x) * 16777619u; return h ^ (h >> 15); }
"""

# Every shape defines `u32 run(u32 x)`.
EPILOGUE = r"""
int main(void) {
  u32 h = opaque;
  for (u32 i = 0; i < 16; i++)
    h = mix(h, run(h + i));
  printf("%08x\n", h);
  return 0;
}"""


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{i}" for i in range(count)]


def rows(items: Sequence[str], width: int, separator: str = ", ") -> Lines:
    for start in range(0, len(items), width):
        yield separator.join(items[start : start + width])


def open_run(dice: Dice, variables: Sequence[str]) -> Lines:
    """Start `run` with each variable holding a different unknown value."""
    yield "u32 run(u32 x) {"
    for row in rows([f"{v} = x * {dice.odd()} + {dice.odd()}" for v in variables], 4):
        yield f"  u32 {row};"


def close_run(variables: Sequence[str]) -> Lines:
    """End `run` with a use of each variable, keeping all of them live."""
    for row in rows([f"x = x * 31u + {v};" for v in variables], 4, " "):
        yield f"  {row}"
    yield "  return x;"
    yield "}"


def update(dice: Dice, variables: Sequence[str]) -> str:
    """A statement that changes one variable reversibly, so values never decay."""
    a, b, c = dice.distinct(variables, 3)
    return dice.pick(
        [
            f"{a} += {b} ^ {dice.odd()};",
            f"{a} ^= {b} + ({c} >> {dice.between(1, 15)});",
            f"{a} -= {b} * {dice.odd()};",
            f"{a} = {a} * {dice.odd()} + {b};",
        ]
    )


def threaded(dice: Dice, scale: float) -> Lines:
    """Computed-goto bytecode interpreter with 32 live variables."""
    # 224 handlers of 3 or 4 blocks make about 800 blocks and about 50,000
    # indirect edges.  That edge count grows with the square of the scale.
    count = int(224 * scale)
    length = 8 * count
    variables = numbered("r", 32)
    yield f"static u32 code[{length + 1}];"
    yield from open_run(dice, variables)
    yield "  static void *const handlers[] = {"
    for row in rows([*numbered("&&op", count), "&&halt"], 8):
        yield f"    {row},"
    yield "  };"
    yield "  const u32 *pc = code;"
    yield f"  for (u32 i = 0; i < {length}; i++)"
    yield f"    code[i] = (x = mix(x, i)) % {count};"
    yield f"  code[{length}] = {count};"
    yield "  goto *handlers[*pc++];"
    for i in range(count):
        yield f"op{i}:"
        yield f"  {update(dice, variables)}"
        yield f"  if ({dice.pick(variables)} & {dice.bit()})"
        yield f"    {update(dice, variables)}"
        if i % 2:
            yield "  else"
            yield f"    {update(dice, variables)}"
        yield f"  {update(dice, variables)}"
        yield "  goto *handlers[*pc++];"
    yield "halt:"
    yield from close_run(variables)


def switch(dice: Dice, scale: float) -> Lines:
    """State machine: one giant switch in a loop, with some fallthrough."""
    count = int(480 * scale)
    variables = numbered("v", 16)
    # The first half of the case values is dense and the second half sparse.
    states = [str(i if i < count // 2 else 37 * i + dice.below(37)) for i in range(count)]
    yield from open_run(dice, variables)
    yield f"  u32 state = x % {count // 2};"
    yield f"  for (u32 step = 0; step < {8 * count}; step++) {{"
    yield "    switch (state) {"
    for i, state in enumerate(states):
        test = f"{dice.pick(variables)} & {dice.bit()}"
        yield f"    case {state}:"
        yield f"      {update(dice, variables)}"
        yield f"      state = {test} ? {states[(i + 1) % count]} : {dice.pick(states)};"
        yield "      break;" if dice.below(8) else "      /* fall through */"
    yield "    default:"
    yield "      x += state;"
    yield "    }"
    yield "  }"
    yield from close_run(variables)


def compares(dice: Dice, scale: float) -> Lines:
    """Chain of thousands of compare-and-goto, each pair with fresh temporaries."""
    count = int(1000 * scale)
    yield f"static u32 left[{count}], right[{count}];"
    yield "u32 compare(const u32 *p, const u32 *q) {"
    yield "  u32 last;"
    for row in rows(numbered("a", count) + numbered("b", count), 16):
        yield f"  u32 {row};"
    for i in range(count):
        key = dice.odd()
        yield f"  a{i} = p[{i}] ^ {key}; b{i} = q[{i}] ^ {key};"
        yield f"  last = a{i}; if (a{i} < b{i}) goto less; else if (a{i} > b{i}) goto greater;"
    yield "  return 0;"
    yield "less:"
    yield "  return last * 3u + 1u;"
    yield "greater:"
    yield "  return last * 5u + 2u;"
    yield "}"
    yield "u32 run(u32 x) {"
    yield f"  for (u32 i = 0; i < {count}; i++)"
    yield "    left[i] = right[i] = x = mix(x, i);"
    yield "  for (u32 i = 0; i < 32; i++) {"
    yield f"    u32 at = x % {count};"
    yield "    right[at] += i;"
    yield "    x = mix(x, compare(left, right));"
    yield "    right[at] -= i;"
    yield "  }"
    yield from close_run([])


def diamonds(dice: Dice, scale: float) -> Lines:
    """Run of if/else with partially redundant expressions over many variables."""
    # Variables and blocks both grow with the scale: their product is quadratic.
    variables = numbered("v", int(100 * scale))
    yield from open_run(dice, variables)
    for _ in range(int(330 * scale)):
        a, b, test, inside, after = dice.distinct(variables, 5)
        shared = f"({a} {dice.pick('+-*^')} {b})"
        yield f"  if ({test} & {dice.bit()}) {{"
        yield f"    {inside} += {shared};"
        yield "  } else {"
        yield f"    {update(dice, variables)}"
        yield "  }"
        yield f"  {after} ^= {shared} >> {dice.between(1, 7)};"
    yield from close_run(variables)


def straight(dice: Dice, scale: float) -> Lines:
    """Straight-line double arithmetic as computer algebra emits it."""
    # Operands come from anywhere earlier, so the number of live values grows with
    # the scale.  Each formula maps [0, 1] into [0, 1].  The checksum is over exact
    # bits: it assumes no excess precision and no fused multiply-add.
    values = numbered("in", 16)
    used: set[str] = set()
    yield "static u32 bits(double d) {"
    yield "  union { double d; unsigned long long u; } pun = { d };"
    yield "  return (u32)(pun.u ^ (pun.u >> 32));"
    yield "}"
    yield "u32 run(u32 x) {"
    for i, name in enumerate(values):
        yield f"  double {name} = mix(x, {i}) % 1000 / 1000.0;"
    for name in numbered("t", int(1500 * scale)):
        a, b = dice.distinct(values, 2)
        used.update((a, b))
        k = f"0.{dice.between(100, 499)}"
        formula = dice.pick(
            [
                f"{k} * ({a} + {b})",
                f"{a} / (1.0 + {b})",
                f"1.0 - {a} * {b}",
                f"0.5 + {k} * ({a} - {b})",
            ]
        )
        yield f"  double {name} = {formula};"
        values.append(name)
    results = [name for name in values if name not in used]
    yield from close_run([f"bits({total})" for total in rows(results, 4, " + ")])


def memory(dice: Dice, scale: float) -> Lines:
    """Thousands of loads and stores through a few pointers and globals."""
    # p and q overlap each other and `words`; r and `halves` never alias them.
    size = int(256 * scale)

    def place() -> str:
        i = dice.below(size)
        return dice.pick(
            [
                f"p[{i}]",
                f"q[{i}]",
                f"words[{i}]",
                f"r->cells[{i}]",
                f"halves[{i}]",
                f"g{i % 4}",
            ]
        )

    yield f"struct record {{ u32 tag, cells[{size}]; }} records[2];"
    yield f"u32 words[{2 * size}], g0, g1, g2, g3;"
    yield f"unsigned short halves[{size}];"
    yield "void churn(u32 *p, u32 *q, struct record *r) {"
    for _ in range(int(1500 * scale)):
        yield f"  {place()} {dice.pick(['=', '+='])} {place()} + ({place()} ^ {dice.odd()});"
    yield "}"
    yield "u32 run(u32 x) {"
    yield f"  for (u32 i = 0; i < {2 * size}; i++)"
    yield "    words[i] = x = mix(x, i);"
    yield f"  churn(words + x % {size}, words + (x >> 16) % {size}, &records[x & 1]);"
    yield f"  for (u32 i = 0; i < {size}; i++) {{"
    yield f"    x = mix(x, words[i] + words[i + {size}] + halves[i]);"
    yield "    x = mix(x, records[0].cells[i] + records[1].cells[i]);"
    yield "  }"
    yield from close_run(numbered("g", 4))


def loops(dice: Dice, scale: float) -> Lines:
    """Hundreds of sibling loops with invariants and induction variables."""
    variables = numbered("v", 16)
    arrays = numbered("array", 6)
    yield f"static u32 {', '.join(f'{array}[256]' for array in arrays)};"
    yield from open_run(dice, variables)
    yield "  int n = 16 + (int)(x % 32);"
    for _ in range(int(300 * scale)):
        total, a, b = dice.distinct(variables, 3)
        source, target = dice.distinct(arrays, 2)
        header = dice.pick(
            [
                "int i = 0; i < n; i++",
                "int i = n; i > 0; i--",
                f"int i = 1; i <= n; i += {dice.between(2, 5)}",
                f"int i = 0; i < {dice.between(4, 48)}; i++",
            ]
        )
        yield f"  for ({header}) {{"
        yield f"    u32 t = {source}[{dice.between(1, 4)} * i + {dice.below(32)}];"
        yield f"    {target}[i + {dice.below(128)}] += t ^ ({a} * {dice.odd()} + {b});"
        yield f"    {total} = {total} * {dice.odd()} + (t >> 3);"
        yield "  }"
    yield from close_run(variables)


def nest(dice: Dice, scale: float) -> Lines:
    """Towers of loops and ifs, each nested 120 deep."""
    # Compilers limit nesting (often to 256 braces), so the scale adds towers and
    # not depth.  Most loops run once, by a bound unknown at compile time.
    depth = 120
    variables = numbered("v", 16)
    yield from open_run(dice, variables)
    yield "  u32 once = opaque & 1, twice = once + 1;"
    for _ in range(int(4 * scale)):
        for level in range(depth):
            if level % 2:
                yield f"  if ({dice.pick(variables)} % {dice.between(101, 199)}) {{"
            else:
                bound = "once" if level % 20 else "twice"
                yield f"  for (u32 i{level} = 0; i{level} < {bound}; i{level}++) {{"
            yield f"  {update(dice, variables)}"
        for level in reversed(range(depth)):
            yield f"  {dice.pick(variables)} += i{2 * dice.between(0, level // 2)} + x;"
            yield "  }"
    yield from close_run(variables)


def irreducible(dice: Dice, scale: float) -> Lines:
    """Goto soup: overlapping loops with many entries."""
    labels = numbered("block", int(375 * scale))
    variables = numbered("v", 16)
    yield from open_run(dice, variables)
    yield f"  u32 fuel = {8 * len(labels)};"
    for label in labels:
        yield f"{label}:"
        yield f"  {update(dice, variables)}"
        yield "  if (--fuel == 0) goto done;"
        yield f"  if ({dice.pick(variables)} & {dice.bit()}) goto {dice.pick(labels)};"
    yield f"  goto {labels[0]};"
    yield "done:"
    yield from close_run(variables)


def functions(dice: Dice, scale: float) -> Lines:
    """Thousands of small static functions: a call chain, a tree and a ladder."""
    links, nodes, rungs = int(300 * scale), int(1600 * scale), int(100 * scale)

    def define(name: str, value: str) -> str:
        return f"static u32 {name}(u32 x) {{ return {value}; }}"

    # Each link has one caller: inlining bottom-up copies the chain again and again.
    yield define("chain0", "x")
    for i in range(1, links):
        yield define(f"chain{i}", f"chain{i - 1}(x * {dice.odd()} + 1u) ^ (x >> {i % 15 + 1})")
    for i in reversed(range(nodes)):
        if 2 * i + 2 < nodes:
            value = f"tree{2 * i + 1}(x + {dice.odd()}) * 3u + tree{2 * i + 2}(x ^ {dice.odd()})"
        elif 2 * i + 1 < nodes:
            value = f"tree{2 * i + 1}(x + {dice.odd()})"
        else:
            value = f"mix(x, {dice.odd()})"
        yield define(f"tree{i}", value)
    # Each rung has two calls and runs one: inlining them all is exponential.
    yield define("ladder0", "x")
    yield define("ladder1", "~x")
    for i in range(2, rungs):
        near, far = f"ladder{i - 1}(x * {dice.odd()} + 1u)", f"ladder{i - 2}(x + {dice.odd()})"
        yield define(f"ladder{i}", f"x & {dice.bit()} ? {near} + x : {far} ^ x")
    yield "u32 run(u32 x) {"
    yield from close_run([f"chain{links - 1}(x)", "tree0(x)", f"ladder{rungs - 1}(x)"])


def table(dice: Dice, scale: float) -> Lines:
    """Giant initializers: bytes, structs with addresses, shuffled designators."""
    size, entries, slots = int(120000 * scale), int(600 * scale), int(2400 * scale)
    yield f"static const unsigned char blob[{size}] = {{"
    for row in rows([str(dice.below(256)) for _ in range(size)], 64, ","):
        yield f"  {row},"
    yield "};"
    yield "static const struct entry {"
    yield "  const char *name; const unsigned char *at; double weight; short pair[2];"
    yield "} entries[] = {"
    for i in range(entries):
        pair = f"{{ {dice.below(999)}, -{dice.below(999)} }}"
        yield f'  {{ "{i}th", blob + {dice.below(size)}, {dice.below(9999)}.25, {pair} }},'
    yield "};"
    indices = [3 * i for i in range(slots)]
    indices.sort(key=lambda _: dice.below(2**30))
    yield f"static const u32 sparse[{3 * slots}] = {{"
    for row in rows([f"[{i}] = {dice.odd()}" for i in indices], 6):
        yield f"  {row},"
    yield "};"
    yield "u32 run(u32 x) {"
    yield f"  for (u32 i = 0; i < {size}; i++)"
    yield f"    x = mix(x, blob[i] + sparse[i % {3 * slots}]);"
    yield f"  for (const struct entry *e = entries; e < entries + {entries}; e++)"
    yield "    x = mix(x, (u32)(e->name[0] + *e->at + e->pair[x & 1]) + (u32)e->weight);"
    yield from close_run([])


def macros(dice: Dice, scale: float) -> Lines:
    """X-macro list expanded four ways through deeply nested macros."""
    # One list item always expands to the same number of tokens, so the
    # preprocessed text is linear in the scale too.
    yield "#define CAT_(a, b) a##b"
    yield "#define CAT(a, b) CAT_(a, b)"
    yield "#define STR_(a) #a"
    yield "#define STR(a) STR_(a)"
    yield "#define FIFTH(a, b, c, d, e, ...) e"
    yield "#define COUNT(...) FIFTH(__VA_ARGS__, 4, 3, 2, 1, 0)"
    yield "#define FOLD1(f, a) f(a)"
    for i in range(2, 5):
        yield f"#define FOLD{i}(f, a, ...) (f(a) + 3u * FOLD{i - 1}(f, __VA_ARGS__))"
    yield "#define FOLD(f, ...) CAT(FOLD, COUNT(__VA_ARGS__))(f, __VA_ARGS__)"
    yield "#define SCRAMBLE(a) ((a) ^ ((a) >> 3))"
    yield "#define RESCAN0(...) __VA_ARGS__"
    for i in range(1, 4):
        yield f"#define RESCAN{i}(...) RESCAN{i - 1}(RESCAN{i - 1}(__VA_ARGS__))"
    yield "#define ITEMS(X) \\"
    for i in range(int(2000 * scale)):
        arguments = ", ".join(dice.odd() for _ in range(i % 4 + 1))
        yield f"  X(item{i}, {arguments}) \\"
    yield ""
    yield "#define AS_ENUM(name, ...) CAT(ID_, name),"
    yield "#define AS_NAME(name, ...) STR(RESCAN3(name)),"
    yield "#define AS_VALUE(name, ...) [CAT(ID_, name)] = RESCAN3(FOLD(SCRAMBLE, __VA_ARGS__)),"
    yield "#define AS_CASE(name, ...) case CAT(ID_, name): return COUNT(__VA_ARGS__);"
    yield "enum { ITEMS(AS_ENUM) ITEM_COUNT };"
    yield "static const char *const names[] = { ITEMS(AS_NAME) };"
    yield "static const u32 values[] = { RESCAN2(ITEMS(AS_VALUE)) };"
    yield "static u32 arity(u32 id) { switch (id) { ITEMS(AS_CASE) } return 0; }"
    yield "u32 run(u32 x) {"
    yield "  for (u32 i = 0; i < ITEM_COUNT; i++)"
    yield "    x = mix(x, values[i] + arity(i) + (u32)names[i][4]);"
    yield from close_run([])


def elseif(dice: Dice, scale: float) -> Lines:
    """One very long else-if chain of equality and range tests."""
    count = int(1500 * scale)
    variables = numbered("v", 8)
    yield from open_run(dice, variables)
    yield "  for (u32 i = 0; i < 64; i++) {"
    yield f"    u32 key = (x = mix(x, i)) % {4 * count};"
    for i in range(count):
        test = dice.pick(
            [
                f"key == {4 * i}",
                f"key >= {4 * i} && key < {4 * i + 3}",
                f"key == {4 * i} || key == {4 * i + 2}",
            ]
        )
        yield f"    {'else if' if i else 'if'} ({test}) {update(dice, variables)}"
    yield "    else x += key;"
    yield "  }"
    yield from close_run(variables)


def expr(dice: Dice, scale: float) -> Lines:
    """One very long a + b + c + ... expression."""
    variables = numbered("v", 16)
    size = int(1000 * scale)

    def term() -> str:
        a, b = dice.distinct(variables, 2)
        cell = f"data[{dice.below(size)}]"
        return dice.pick([a, cell, f"{cell} * {a}", f"({b} ^ {dice.odd()})"])

    yield f"static u32 data[{size}];"
    yield from open_run(dice, variables)
    yield f"  for (u32 i = 0; i < {size}; i++)"
    yield "    data[i] = x = mix(x, i);"
    yield "  x = x"
    for row in rows([term() for _ in range(int(6000 * scale))], 3, " + "):
        yield f"    + {row}"
    yield "    ;"
    yield from close_run([])


# What each program prints at scale 1 and at scale 10.
CHECKSUMS: dict[Shape, tuple[str, str]] = {
    threaded: ("62dbb092", "639d79d3"),
    switch: ("f18bd807", "220477e0"),
    compares: ("d590dfe4", "7f7e86dc"),
    diamonds: ("43774695", "bf0b522c"),
    straight: ("0befad08", "48e6e042"),
    memory: ("f36ccd3b", "821cdfdf"),
    loops: ("d39707aa", "97339384"),
    nest: ("d557d107", "bc09c46c"),
    irreducible: ("6450c1e8", "ba531c1b"),
    functions: ("b6019ea5", "feb454c4"),
    table: ("7a6d407f", "8ccfcb80"),
    macros: ("5645dd3d", "4a757d54"),
    elseif: ("00b8900b", "fcab349b"),
    expr: ("24a1fba2", "ea1b601c"),
}


def generate(shape: Shape, scale: float) -> str:
    return "\n".join([PROLOGUE, *shape(Dice(), scale), EPILOGUE, ""])
