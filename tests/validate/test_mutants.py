"""Nothing is proved that the interpreter can tell apart. Random functions get one random change."""

import os
import random
import re
from collections import Counter

import pytest

from saphir.ir.interpreter import Interpreter, RunError, UndefinedBehaviour
from saphir.ir.parser import parse_module
from saphir.support.location import Source
from saphir.validate.check import PROVED, REFUTED, Change, Checker

HEAD = """sir 1
var @g size 16 align 8 = zeros
func @effect(ptr, i32) -> i32
func @f(ptr %p, ptr %q, i32 %v0, i32 %v1) -> i32 {
%s = slot 16, align 8
%t = slot 16, align 8
memset %s, 0, 16
memset %t, 0, 16
"""
OBJECTS = ["%p", "%q", "%s", "%t", "@g"]
BINARY = ["add", "add nsw", "sub", "sub nuw", "and", "xor", "shl", "smin", "udiv"]


def random_statement(rng, n, values):
    """Return lines of IR. Most define the value `%v{n}`."""
    a, b = rng.choice(values), rng.choice([*values, "1", "4"])
    here, there = rng.choice(OBJECTS), rng.choice(OBJECTS)
    address = f"%a{n} = ptradd {here}, {rng.choice([0, 0, 2, 4, 8])}"
    if rng.random() < 0.2:
        address = f"%c{n} = slt i32 {a}, 1\n%a{n} = select ptr %c{n}, {here}, {there}"
    narrow = f"%w{n} = trunc i16 {a}\nstore i16 %a{n}, %w{n}"
    write = rng.choice([f"store i32 %a{n}, {a}", narrow, f"memcpy %a{n}, {there}, 4"])
    call = f"call @effect(ptr {rng.choice(['null', here])}, i32 {a}) -> i32"
    test = f"%t{n} = ult i32 {a}, {b}"
    return rng.choice(
        [
            f"%v{n} = {rng.choice(BINARY)} i32 {a}, {b}",
            f"{address}\n%v{n} = load i32 %a{n}",
            f"{address}\n%v{n} = load i32 %a{n}",
            f"{address}\n{write}",
            f"{address}\n{write}",
            f"%v{n} = {call}",
            f"{test}\nbranch %t{n}, then{n}, end{n}({b})\nthen{n}:\n{address}\n{write}\n"
            f"jump end{n}({a})\nend{n}(i32 %v{n}):",
            f"jump loop{n}(0)\nloop{n}(i32 %v{n}):\n{address}\n{write}\n%i{n} = add i32 %v{n}, 1\n"
            f"%m{n} = and i32 {a}, 3\n%t{n} = ult i32 %i{n}, %m{n}\n"
            f"branch %t{n}, loop{n}(%i{n}), end{n}\nend{n}:",
        ]
    )


def random_pair(rng):
    values, statements = ["%v0", "%v1"], []
    for n in range(2, 8):
        statements.append(random_statement(rng, n, values))
        values += re.findall(rf"%v{n}\b", statements[-1])[:1]
    statements.append(f"return {rng.choice(values[-2:])}")
    mutant, n = statements.copy(), rng.randrange(len(statements) - 2)
    is_used = f"%v{n + 2}" in statements[n]
    if rng.random() < 0.4 and not (is_used and f"%v{n + 2}" in statements[n + 1]):
        mutant[n : n + 2] = statements[n + 1], statements[n]
    elif rng.random() < 0.5:
        mutant[n] = f"%v{n + 2} = add i32 0, {rng.choice(['0', '%v0'])}"
    else:
        pattern, choices = rng.choice([(r"%[pqst]\b|@g", OBJECTS), (r"%v[01]\b", ["%v0", "%v1"])])
        mutant[n] = re.sub(pattern, rng.choice(choices), statements[n], count=1)
    return [HEAD + "\n".join(lines) + "\n}\n" for lines in (statements, mutant)]


def behaviour(module, seed):
    """List what the callee sees, which also scribbles over all it has been told of."""
    rng, seen = random.Random(seed), []

    def look():
        return [machine.read(address, size) for address, size in known.items()]

    def effect(pointer, number):
        if pointer and not buffer <= pointer < buffer + 32:
            known.setdefault(pointer, 16)
        seen.append(
            (number, pointer and [pointer - a for a in known if 0 <= pointer - a < 32], look())
        )
        for address, size in known.items():
            machine.write(address, bytes(rng.choices([0, 0, 1, 3], k=size)))
        return rng.randrange(3)

    machine = Interpreter(module, externals={"effect": effect})
    buffer = machine.allocate(bytes(rng.choices([0, 0, 1, 255], k=32)))
    known = {buffer: 32, machine.address_of("g"): 16}
    pointers = [buffer + rng.choice([0, 2, 4, 16]) for _ in "pq"]
    try:
        result = machine.call("f", *pointers, *rng.choices([0, 1, 2, 3, -1, 2**31 - 1], k=2))
    except (UndefinedBehaviour, RunError):
        return seen
    known = dict(list(known.items())[:2])
    return [*seen, (result, look())]


@pytest.mark.parametrize("batch", range(int(os.environ.get("SAPHIR_BATCHES", "1"))))
def test_mutants(batch):
    answers = Counter()
    for seed in range(60 * batch, 60 * batch + 60):
        texts = random_pair(random.Random(seed))
        before, after = [parse_module(Source("random.sir", text)) for text in texts]
        answer = Checker(2, 1, False).check(Change(before.symbols["f"], after.symbols["f"])).answer
        answers[answer] += texts[0] != texts[1]
        for run in range(12 * (answer == PROVED and texts[0] != texts[1])):
            expected = behaviour(before, run)
            assert behaviour(after, run)[: len(expected)] == expected, (seed, run, *texts)
    assert min(answers[PROVED], answers[REFUTED]) >= 5, answers
