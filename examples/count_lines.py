"""Count the lines of a file that match a pattern, which is compiled to machine code.

    python examples/count_lines.py 'fo+r .*;' examples/pluck.c

A pattern has bytes, `.` for any byte, and `?`, `*` or `+` after either. Each state of its
deterministic automaton becomes a block, so the state is nowhere but in the program counter.
"""

import argparse
import os
from pathlib import Path

import saphir

ANY, NEWLINE = ord("."), ord("\n")
MOST_STATES = 1000  # There can be exponentially many.


def parse(pattern):
    """Return a list of steps: a byte, whether it may be skipped, and whether it may repeat."""
    steps = []
    for byte in pattern:
        if byte not in b"?*+":
            steps.append((byte, False, False))
        elif steps:
            last, skips, repeats = steps.pop()
            steps.append((last, skips or byte in b"?*", repeats or byte in b"*+"))
        else:
            raise ValueError(f"the {chr(byte)} has nothing to repeat")
    return steps


def advance(steps, state, byte):
    """A state is the set of steps that may come next. A match may also start at any byte."""
    after = {0}
    for place in state:
        if steps[place][0] in (byte, ANY):
            after |= {place, place + 1} if steps[place][2] else {place + 1}
    for place, (_, skips, _) in enumerate(steps):
        if skips and place in after:
            after.add(place + 1)
    return frozenset(after)


def compile_pattern(pattern):
    """Return a function of a buffer and its length. The last line must end with a newline."""
    steps = parse(pattern)
    b = saphir.IRBuilder()
    text, length = b.function("count", ["ptr", "i64"], "i64")
    done, matched = b.block("i64"), frozenset([len(steps)])
    blocks, waiting = {}, []

    def block_of(state):  # Its parameters are the position and the count.
        state = matched if state >= matched else state
        if state not in blocks:
            if len(blocks) == MOST_STATES:
                raise ValueError(f"the pattern needs more than {MOST_STATES} states")
            blocks[state] = b.block("i64", "i64")
            waiting.append(state)
        return blocks[state]

    def leave_if(condition, target, arguments):
        rest = b.block()
        b.branch(condition, target, rest, arguments)
        b.enter(rest)

    start = block_of(advance(steps, (), None))
    b.jump(start, 0, 0)
    while waiting:
        state = waiting.pop()
        position, count = b.enter(blocks[state])
        leave_if(b.op("eq", position, length), done, [count])
        byte = b.op("load", b.op("ptradd", text, position), type="i8")
        position = b.op("add", position, 1)
        at_end = b.op("add", count, int(state == matched))
        leave_if(b.op("eq", byte, NEWLINE), start, [position, at_end])
        if state == matched:
            b.jump(blocks[matched], position, count)
            continue
        for wanted in sorted({steps[place][0] for place in state} - {ANY}):
            target = block_of(advance(steps, state, wanted))
            leave_if(b.op("eq", byte, wanted), target, [position, count])
        b.jump(block_of(advance(steps, state, None)), position, count)
    b.ret(*b.enter(done))
    return saphir.compile_ir(b).count


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Count the lines of a file that match a pattern.")
    parser.add_argument("pattern", type=os.fsencode)
    parser.add_argument("file", type=Path)
    options = parser.parse_args()
    try:
        count, text = compile_pattern(options.pattern), bytearray(options.file.read_bytes())
    except (ValueError, OSError) as error:
        parser.error(str(error))
    if text and not text.endswith(b"\n"):
        text += b"\n"
    print(count(text, len(text)))
