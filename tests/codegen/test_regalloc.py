"""The allocator on random machine code, judged by the independent checker."""

import random

import pytest

from saphir.analysis.frequency import Frequencies
from saphir.analysis.manager import Analyses
from saphir.codegen import machine
from saphir.codegen.checker import check_allocation
from saphir.codegen.machine import (
    FLOAT,
    FREE,
    INTEGER,
    Constraint,
    Form,
    Instruction,
    MachineBlock,
    MachineEdge,
    MachineFunction,
    RegisterFile,
)
from saphir.codegen.regalloc import allocate_registers, next_use
from saphir.ir.builder import Builder
from saphir.ir.graph import TRUE
from saphir.ir.module import Function, Module
from saphir.ir.target import Target
from saphir.ir.types import Signature
from saphir.support.options import Context

REGISTERS = RegisterFile(((0, 1, 2, 3, 4, 5, 6), (7, 8, 9, 10)), callee_saved=0b1100000)
CALLER_SAVED = 0b11110011111


class Folding(Form):
    """Its second use may be in memory."""

    def reading_memory(self, index):
        return Form("folded", self.tied) if index == 1 else None


PLAIN, CONSTANT, BRANCH = Form("plain"), Form("constant"), Form("branch")
TIED, COMMUTATIVE = Form("tied", True), Form("commutative", True, True)

# The form, the classes of its definitions and of its uses, and its constraint.
SHAPES = [
    (PLAIN, "i", "", None),
    (PLAIN, "i", "ii", None),
    (PLAIN, "f", "if", None),
    (PLAIN, "f", "fff", None),
    (PLAIN, "", "iii", None),
    (TIED, "i", "iii", None),
    (TIED, "f", "ff", None),
    (COMMUTATIVE, "i", "ii", None),
    (Folding("add", True, True), "i", "ii", None),
    (Folding("compare"), "", "ff", None),
    (TIED, "i", "ii", Constraint((FREE, 1))),
    (PLAIN, "ii", "iii", Constraint((FREE, 0, 2), (0, 2), early=True)),
    (PLAIN, "i", "ii", Constraint((FREE, 0), (2,), clobbers=0b1)),
    (PLAIN, "ii", "i", Constraint(early=True)),
    (PLAIN, "i", "iiif", Constraint((3, 2, 1, 7), (0,), CALLER_SAVED)),
    (PLAIN, "fi", "iffi", Constraint((3, 7, 8), (7, 0), CALLER_SAVED)),
    (PLAIN, "i", "i", Constraint((3,), (0,), CALLER_SAVED | REGISTERS.callee_saved)),
]


def skeleton(targets):
    """Return the analyses of a function whose block n jumps to the blocks in `targets[n]`."""
    function = Function("f", Signature(()))
    blocks = [function.new_block() for _ in targets]
    for block, successors in zip(blocks, targets, strict=True):
        builder = Builder(block)
        if not successors:
            builder.ret([])
        elif len(successors) == 1:
            builder.jump(blocks[successors[0]])
        else:
            builder.branch(TRUE, blocks[successors[0]], blocks[successors[1]])
    return Analyses(function, Module("m"), Target(), Context())


def random_function(rng):
    count = rng.randint(2, 14)
    targets = [[n + 1, rng.randrange(1, count)][: rng.randint(1, 2)] for n in range(count - 1)]
    analyses = skeleton([*targets, []])
    frequencies, idom = Frequencies(analyses), analyses.dominators().idom
    function = MachineFunction(analyses.function)

    def define(kind, pool):
        pool[kind].append(function.new_register(INTEGER if kind == "i" else FLOAT, 8))
        return pool[kind][-1]

    def pick(kind, pool):
        return rng.choice(pool[kind][-rng.choice([3, 1000]) :])

    blocks, pools, kinds = {}, {}, {}
    for id, source in enumerate(analyses.order()):
        block = MachineBlock(id, frequencies.of(source), analyses.loops().loop_of(source))
        blocks[source] = block
        function.blocks.append(block)
        inherited = pools.get(idom[source.id], {"i": [], "f": []})
        pool = pools[source] = {kind: values.copy() for kind, values in inherited.items()}
        kinds[source] = rng.choices("iif", k=rng.choice([0, 2, 9])) if id else []
        block.params = [define(kind, pool) for kind in kinds[source]]
        if not id:
            defs = [define(kind, pool) for kind in "iif"]
            entry = Instruction(PLAIN, defs, [], constraint=Constraint((), (3, 2, 7)))
            block.instructions.append(entry)
        for _ in range(rng.randint(0, 10)):
            if rng.random() < 0.1:
                recipe = Instruction(CONSTANT, [define(rng.choice("if"), pool)], [])
                function.recipes[recipe.defs[0]] = recipe
                block.instructions.append(recipe)
                continue
            form, results, operands, constraint = rng.choice(SHAPES)
            uses = [pick(kind, pool) for kind in operands]
            defs = [define(kind, pool) for kind in results]
            block.instructions.append(Instruction(form, defs, uses, constraint=constraint))
        block.instructions.append(Instruction(BRANCH, [], []))
    for source, block in blocks.items():
        for edge in source.succs:
            args = [pick(kind, pools[source]) for kind in kinds[edge.target]]
            MachineEdge(block, blocks[edge.target], args, frequencies.probability(edge))
    return function


@pytest.mark.parametrize("most_live", [6, 150])
@pytest.mark.parametrize("first_seed", range(0, 1000, 250))
def test_the_checker_accepts_random_allocations(first_seed, most_live, monkeypatch):
    monkeypatch.setattr(next_use, "_MOST_LIVE", most_live)
    forms = set()
    for seed in range(first_seed, first_seed + 250):
        print("seed", seed)
        function = random_function(random.Random(seed))
        allocate_registers(function, REGISTERS)
        check_allocation(function, REGISTERS)
        forms.update(i.form.name for block in function.blocks for i in block.instructions)
    assert {"move", "spill", "reload", "folded"} <= forms


def test_values_that_a_loop_does_not_use_are_spilled_outside_it():
    analyses = skeleton([[1], [1, 2], []])
    function = MachineFunction(analyses.function)
    entry, loop, done = function.blocks = [
        MachineBlock(id, Frequencies(analyses).of(block), analyses.loops().loop_of(block))
        for id, block in enumerate(analyses.order())
    ]
    *idle, start, counter, step, a, b, c = [function.new_register(INTEGER, 8) for _ in range(12)]
    entry.instructions = [Instruction(PLAIN, [value], []) for value in [*idle, start]]
    loop.params = [counter]
    loop.instructions = [Instruction(PLAIN, [value], [counter]) for value in (a, b, c)]
    loop.instructions += [Instruction(PLAIN, [], [a, b, c]), Instruction(TIED, [step], [counter])]
    done.instructions = [Instruction(PLAIN, [], [value]) for value in idle]
    for block in function.blocks:
        block.instructions.append(Instruction(BRANCH, [], []))
    MachineEdge(entry, loop, [start], 1.0)
    back = MachineEdge(loop, loop, [step], 0.9)
    MachineEdge(loop, done, [], 0.1)

    allocate_registers(function, REGISTERS)

    check_allocation(function, REGISTERS)
    assert [i.form for i in loop.instructions] == [PLAIN] * 4 + [TIED, BRANCH]
    assert back.moves == []
    assert [i.form for i in done.instructions].count(machine.RELOAD) == 3
