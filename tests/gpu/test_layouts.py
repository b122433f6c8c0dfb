"""Random records and arrays, reached by random paths in every segment, get the host's bytes."""

import ctypes
import random

import numpy as np
import pytest

from tests.gpu.support import DEVICES, aligned, load, on_host, run
from tests.helpers import needs

INTEGERS = {
    "signed char": 8,
    "unsigned char": 8,
    "short": 16,
    "int": 32,
    "unsigned": 32,
    "long": 64,
}
ROOTS = 3
INDICES = 4


class Program:
    """A type is ("scalar", name), ("array", element, count) or ("record", name, members)."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines, self.records = [], []
        self.indices = [self.random.randrange(-3, 4) for _ in range(INDICES)]
        self.root = self.record(3)

    def type(self, depth):
        kind = self.random.choice(["scalar", "scalar", "array", "record"]) if depth else "scalar"
        if kind == "array":
            return kind, self.type(depth - 1), self.random.randint(1, 3)
        if kind == "scalar":
            return kind, self.random.choice([*INTEGERS, "float", "double"])
        return self.record(depth - 1)

    def record(self, depth):
        members, texts = [], []
        for name in "abcde"[: self.random.randint(2, 5)]:
            members.append((name, type := self.type(depth)))
            while type[0] == "array":
                name, type = f"{name}[{type[2]}]", type[1]
            if type[1] in INTEGERS and len(name) == 1 and self.random.random() < 0.4:
                name += f" : {self.random.randint(1, INTEGERS[type[1]])}"
            texts.append(f"{type[1]} {name};")
        attribute = self.random.choice(["", "", "packed", "packed", "aligned(16)"])
        name = f"r{len(self.records)}"
        self.lines.append(
            f"typedef struct __attribute__(({attribute})) {{ {' '.join(texts)} }} {name};"
        )
        self.records.append(("record", name, members))
        return self.records[-1]

    def index(self, count):
        """Spell a number below `count`, with up to two variables whose parts may be negative."""
        wanted, terms = self.random.randrange(count), []
        for which in self.random.sample(range(INDICES), self.random.randrange(3)):
            scale = self.random.choice([1, 1, -1, 2, 3])
            terms.append(f"{scale} * i{which} + ")
            wanted -= scale * self.indices[which]
        return f"{''.join(terms)}{wanted}"

    def path(self, shape=None):
        """Return an lvalue and its steps: to a scalar, to a record, or by the steps of another."""
        text, type, steps = f"(p + {self.index(ROOTS)} + 1)[-1]", self.root, []
        stops = self.random.randint(0, 3) if shape == "record" else -1
        while type[0] != "scalar" and not (type[0] == "record" and 0 <= stops <= len(steps)):
            if isinstance(shape, list) and len(steps) == len(shape):
                break
            if type[0] == "array":
                steps.append(None)
                text, type = f"{text}[{self.index(type[2])}]", type[1]
            else:
                step = shape[len(steps)] if isinstance(shape, list) else self.random.choice(type[2])
                steps.append(step)
                text, type = f"{text}.{step[0]}", step[1]
        return text, type, steps

    def statement(self):
        choice = self.random.random()
        target, type, steps = self.path("record" if choice < 0.25 else None)
        if choice < 0.4:
            return f"{target} = {self.path(steps)[0]};"
        if type[1] not in INTEGERS:  # Arbitrary bytes may be NaNs, whose arithmetic is not exact.
            return f"{target} = sum & 0xffff;"
        return f"sum = sum * 31 + {target};" if choice < 0.7 else f"{target} ^= sum >> 3;"

    def source(self):
        body = "\n".join(self.statement() for _ in range(14))
        root = self.root[1]
        indices = ", ".join(f"int i{n}" for n in range(INDICES))
        passed = ", ".join(f"i{n}" for n in range(INDICES))
        return (
            "\n".join(self.lines)
            + f"""
        typedef struct {{ {root} items[{ROOTS}]; }} all;
        const int size = sizeof(all);
        {self.random.choice(["NOINLINE", "static inline __attribute__((always_inline))"])}
        unsigned long work({root} *p, {indices}) {{ unsigned long sum = 12345; {body} return sum; }}
        static all group_copy, global_copy;
        void k_each(all *data, unsigned long *sums, {indices}) {{
            all own = data[1];
            group_copy = data[2], global_copy = data[3];
            sums[0] = work(data->items, {passed});
            sums[1] = work(own.items, {passed});
            sums[2] = work(group_copy.items, {passed});
            sums[3] = work(global_copy.items, {passed});
            sums[4] = work(i0 > 0 ? own.items : i1 > 0 ? group_copy.items : data->items, {passed});
            data[1] = own, data[2] = group_copy, data[3] = global_copy;
        }}"""
        )


@needs("gcc")
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    "seed", [*range(4), *[pytest.param(n, marks=pytest.mark.stress) for n in range(4, 200)]]
)
def test_the_same_bytes_as_on_the_host(seed, device, tmp_path):
    made = Program(seed)
    source = made.source()
    host = on_host(source, tmp_path)
    size = ctypes.c_int.in_dll(host, "size").value
    data = np.random.default_rng(seed).integers(0, 256, 4 * size, np.uint8)
    expected, actual = [(aligned(data), np.zeros(5, np.uint64)) for _ in range(2)]
    host.k_each(*[ctypes.c_void_p(array.ctypes.data) for array in expected], *made.indices)
    run(
        load(source, device, tmp_path, 0 if seed % 4 == 3 else 2),
        "k_each",
        1,
        1,
        *actual,
        *made.indices,
    )
    assert [array.tobytes() for array in actual] == [array.tobytes() for array in expected]
