"""Code that a pass transforms, and the near misses that one of its guards must stop.

Each file of `guards/` has cases in C or in the IR. A case is a function `f`, or just its body.

    ## A title that states the guard
    passes: rotate > hoist        Those after `>` are under test. It holds until the next such line.
    params: int *p, int a         Of a body. It too holds until the next.
    calls: a=0,-1 q=p,p+4         Each combination is called. `2..5` and `ends` stand for several.
    with: march=x86-64 pic=1      Options. `every=1` combines all choices.
    return a `/|%` 3;             A choice. Choices that are spelled alike go together.

The passes must change the case with its first choices. Then one choice at a time is varied, and the
interpreter must see the same before and after, in every call that is defined. A choice that starts
with `~` must be left alone, for a reason that the interpreter cannot see.
"""

import itertools
import random
import re
import struct
from pathlib import Path

import pytest

from saphir.driver.stages import preprocess
from saphir.frontend.c.translate import translate
from saphir.ir.interpreter import Interpreter, RunError, UndefinedBehaviour
from saphir.ir.parser import parse_module
from saphir.ir.printer import print_module
from saphir.ir.verifier import verify_module
from saphir.opt.pipeline import run_passes
from saphir.support.location import Source
from saphir.support.options import Context, Options
from tests.helpers import target_for

CHOICE = re.compile(r"`([^`]*)`")
SIZE, STEPS = 512, 20_000
ENDS = "0,1,-1,0x7fffffff,-0x80000000"
GROUPS = {
    "tidy": "simplify dead-code clean-cfg",
    "loops": "rotate simplify dead-code clean-cfg widen hoist simplify dead-code clean-cfg",
}
# What a case may name without declaring it. Each function that has no body is in `World`.
DECLARATIONS = {
    "c": {
        "g": "int g[4] = {1, 2, 3, 4};",
        "fixed": "const int fixed[4] = {5, 6, 7, 8};",
        "h": "static int *volatile h;",
        "observe": "void observe(int);",
        "stop": "void stop(int);",
        "keep": "void keep(int *);",
        "poke": "void poke(void);",
        "memset": "void *memset(void *, int, unsigned long);",
        "memcpy": "void *memcpy(void *, const void *, unsigned long);",
        "u8": "typedef unsigned char u8;",
        "u32": "typedef unsigned u32;",
        "any16": "typedef unsigned short __attribute__((may_alias, aligned(1))) any16;",
        "any32": "typedef unsigned __attribute__((may_alias, aligned(1))) any32;",
        "any64": "typedef long __attribute__((may_alias, aligned(1))) any64;",
    },
    "sir": {
        "@g": "var @g align 4 = i32 1, i32 2, i32 3, i32 4",
        "@observe": "func @observe(i32)",
        "@stop": "func @stop(i32)",
        "@keep": "func @keep(ptr)",
        "@poke": "func @poke()",
    },
}


def contents(name):
    """Fill the array of a pointer parameter: q has small indices, x and y have floats with ties."""
    rng = random.Random(name)
    if name == "q":
        return struct.pack(f"{SIZE // 4}i", *rng.choices(range(4), k=SIZE // 4))
    if name in "xy":
        floats = [0.0, -0.0, 1.0, -1.0, 0.1, 3.0, -2.5, 1e8]
        return struct.pack(f"{SIZE // 4}f", *rng.choices(floats, k=SIZE // 4))
    return bytes(rng.choice([0, 1, 0x7F, 0x80, 0xFF, rng.randrange(256)]) for _ in range(SIZE))


ARRAYS = {name: contents(name) for name in "cdpqrstxy"}
USUAL = {"a": "3", "b": "5", "n": "9"}


class Stopped(Exception):
    pass


class World:
    """One call in a fresh interpreter, and all that can be seen of it."""

    def __init__(self, module, call, steps):
        self.seen, self.kept = [], []
        externals = {"observe": self.seen.append, "keep": self.kept.append}
        externals |= {"stop": self.stop, "poke": self.poke}
        self.machine = Interpreter(module, externals, max_steps=steps)
        self.places = {n: (self.machine.allocate(ARRAYS[n]), SIZE) for n in call if n in ARRAYS}
        for variable in module.variables():
            if variable.name in ("g", "fixed", "m"):
                self.places[variable.name] = (self.machine.address_of(variable.name), variable.size)
        try:
            self.ending = self.machine.call("f", *map(self.argument, call.values()))
        except Stopped:
            self.ending = "stopped"
        except UndefinedBehaviour as error:
            self.ending = f"undefined: {error.message}"
        except RunError:
            if self.machine.steps < steps:
                raise
            self.ending = "endless"

    def argument(self, text):
        name, _, offset = text.partition("+")
        return self.places[name][0] + int(offset or 0) if name in self.places else int(text, 0)

    def stop(self, number):
        """End the call if the number is zero."""
        if not number:
            raise Stopped

    def poke(self):
        """Read and change the first byte of `g`, and of whatever `keep` has been given."""
        for address in self.kept + ([self.places["g"][0]] if "g" in self.places else []):
            self.seen.append(self.machine.read(address, 4))
            self.machine.write(address, bytes([self.seen[-1][0] + 1 & 255]))

    def outcome(self):
        return self.ending, self.seen, [self.machine.read(*at) for at in self.places.values()]


def values_of(text):
    for part in text.replace("ends", ENDS).split(","):
        first, is_range, last = part.partition("..")
        yield from map(str, range(int(first, 0), int(last, 0) + 1)) if is_range else [part]


class Case:
    def __init__(self, language, text, lasting):
        self.language = language
        self.title, _, text = text.partition("\n")
        setting = re.compile(r"^(passes|params|calls|with): (.*)\n", re.MULTILINE)
        settings = lasting | dict(setting.findall(text))
        lasting.update({name: settings[name] for name in ("passes", "params")})
        self.earlier, self.tested = (
            [name for word in part.split() for name in GROUPS.get(word, word).split()]
            for part in settings["passes"].split(">")
        )
        self.given, self.options = (
            dict(pair.split("=") for pair in settings.get(name, "").split())
            for name in ("calls", "with")
        )
        self.is_product = self.options.pop("every", False)
        self.endless = int(self.options.pop("endless", 0))  # So many steps count as for ever.
        self.text, params = setting.sub("", text), settings["params"]
        if language == "c":
            self.earlier[:0] = ["build-ssa", *GROUPS["tidy"].split()]
        if not re.search(r"\bf\(", self.text):
            start = f"long f({params})" if language == "c" else f"func @f({params}) -> i32"
            self.text = f"{start} {{\n{self.text}}}\n"

    def variants(self):
        """Yield each text, and whether it must be left alone."""
        choices = {c: re.split(r"(?<!\\)\|", c) for c in CHOICE.findall(self.text)}
        first = {choice: options[0] for choice, options in choices.items()}
        picks = [first] + [first | {c: other} for c in choices for other in choices[c][1:]]
        if self.is_product:
            picks = [
                dict(zip(choices, p, strict=True)) for p in itertools.product(*choices.values())
            ]
        for pick in picks:
            parts = CHOICE.split(self.text)
            parts[1::2] = [pick[c].removeprefix("~").replace("\\|", "|") for c in parts[1::2]]
            yield "".join(parts), any(option.startswith("~") for option in pick.values())

    def calls(self, text):
        names = re.findall(r"(\w+)[,)]", re.search(r"\bf\(.*?\)", text)[0])
        pools = [values_of(self.given.get(name, USUAL.get(name, name))) for name in names]
        return [dict(zip(names, call, strict=True)) for call in itertools.product(*pools)]

    def read(self, text, target, context):
        words = set(re.findall(r"@?\w+", " ".join([text, *self.given.values()])))
        lines = [line for name, line in DECLARATIONS[self.language].items() if name in words]
        lines = [line for line in lines if not line.startswith("func") or line not in text]
        if self.language == "sir":
            return parse_module(Source("case.sir", "\n".join(["sir 1", *lines, text])))
        tokens = preprocess(Source("case.c", "\n".join([*lines, text])), target, context)
        return translate(tokens, "case.c", target, context)

    def check(self, text):
        """Compare the calls of one variant, and say whether the passes changed it."""
        options = Options(2, self.options.get("march", "x86-64-v3"))
        options.predefines = False
        for name in self.options.keys() - {"march"}:
            setattr(options, name, bool(int(self.options[name])))
        target, context = target_for(options.march), Context(options)
        module = self.read(text, target, context)
        run_passes(module, self.earlier, target, context)
        before, calls = print_module(module), self.calls(text)
        wanted = [World(module, call, self.endless or STEPS).outcome() for call in calls]
        run_passes(module, self.tested, target, context)
        verify_module(module)
        after = print_module(module)
        unknown = ("undefined",) if self.endless else ("undefined", "endless")
        pairs = zip(calls, wanted, strict=True)
        defined = [(call, want) for call, want in pairs if not str(want[0]).startswith(unknown)]
        assert defined, f"no call is defined: {wanted[0][0]}\n{text}"
        for call, want in defined if after != before else ():
            got = World(module, call, self.endless or 2 * STEPS).outcome()
            if got != want:
                pytest.fail(
                    f"{call}: {want[:2]} became {got[:2]}, or memory differs\n{text}{after}"
                )
        return after != before


def cases():
    for path in sorted((Path(__file__).parent / "guards").iterdir()):
        topic, language, _ = path.name.split(".")
        lasting = {}
        for text in path.read_text(encoding="utf-8").split("## ")[1:]:
            case = Case(language, text, lasting)
            yield pytest.param(case, id=f"{topic}: {case.title}")


@pytest.mark.parametrize("case", list(cases()))
def test_guard(case):
    for index, (text, must_stay) in enumerate(case.variants()):
        changed = case.check(text)
        assert changed or index, f"the passes find nothing to do\n{text}"
        assert not (changed and must_stay), f"the passes must leave this alone\n{text}"
