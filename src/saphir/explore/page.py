"""Packs a recording and the files of `assets/` into one page.

The user's text travels only as compressed JSON in base 64, so none of it can be taken for markup.
Each function is packed by itself, and the page unpacks it when it is picked.
"""

from __future__ import annotations

import gzip
import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any

from saphir.explore import graphs
from saphir.explore.recorder import Recorder, Trace
from saphir.explore.sources import visible
from saphir.explore.summaries import pass_summary
from saphir.opt.pipeline import PASS_NAMES
from saphir.support.diagnostics import Remark

_STYLES = ("theme.css", "layout.css", "content.css")
_SCRIPTS = (
    *("dom.js", "model.js", "selection.js", "rows.js", "code.js", "passes.js", "graph.js"),
    *("findings.js", "search.js", "main.js"),
)

# The steps that are not passes of the optimizer.
_PURPOSES = {
    "input": "The IR before any pass has run.",
    "lower-abi": "Turns aggregates into the scalars that the calling convention passes.",
    "lower-calls": "Gives calls the form that a device has for them.",
    "legalize": "Expands what the target has no instruction for.",
    "lower-addresses": "Gives each access one operand: a symbol, a register and an offset.",
    "select": "Covers the IR with machine instructions.",
    "allocate": "Spills until the values fit, then gives each a register.",
    "lay-out": "Places the frame, and orders the blocks.",
    "emit": "Writes the code. Select a line, value or block to follow it, or step back with ←.",
}


def write_page(recorder: Recorder, remarks: list[Remark], title: str, facts: list[str]) -> str:
    """`facts` say how the code was compiled, as in "-O2"."""
    sources = recorder.sources
    # What headers and libraries define is of interest only where it has become code.
    traces = [t for t in recorder.traces.values() if t.listing or sources.is_users(t.place)]
    traces.sort(key=lambda trace: not trace.listing)
    numbers = {trace: number for number, trace in enumerate(traces)}
    notes = []
    for remark in remarks:
        trace, step = recorder.speakers.get(remark, (None, -1))
        if trace is None or trace in numbers:
            where = sources.place(remark.location), numbers[trace] if trace else -1, step
            notes.append((remark.kind, remark.origin, visible(remark.message), *where))
    steps = dict.fromkeys([step["name"] for trace in traces for step in trace.steps])
    # The page opens at a kernel, or else at a function with a loop.
    kernels = [n for t, n in numbers.items() if t.is_kernel]
    vectorized = [n for _, origin, _, _, n, _ in notes if origin == "vectorize" and n >= 0]
    index = {
        "title": visible(title),
        "facts": [visible(fact) for fact in facts],
        "functions": [_summary(trace) for trace in traces],
        "remarks": list(dict.fromkeys(notes)),
        "files": sources.describe(),
        "purposes": {name: _purpose(name) for name in steps},
        "first": min(kernels or vectorized, default=0),
        "canDraw": graphs.can_draw(),
    }
    packs = [_pack("index", index)]
    packs += [_pack(f"function-{number}", _details(trace)) for trace, number in numbers.items()]
    script = "\n".join(['"use strict";', *map(_asset, _SCRIPTS)])
    return Template(_asset("page.html")).substitute(
        style="\n".join(map(_asset, _STYLES)),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        data="\n".join(packs),
    )


def _purpose(step: str) -> str:
    return pass_summary(step).replace("`", "") if step in PASS_NAMES else _PURPOSES.get(step, "")


def _summary(trace: Trace) -> dict[str, Any]:
    size = sum([bool(block or value) for _, _, value, block, _ in trace.listing])
    return {"name": trace.name, "place": trace.place, "instructions": size}


def _details(trace: Trace) -> dict[str, Any]:
    return {
        "rows": trace.snapshots.rows,
        "steps": trace.steps,
        "graphs": [graphs.describe(shape) for shape in trace.shapes],
        "tables": [(topic, step, rows) for (topic, step), rows in trace.tables.items()],
        "listing": trace.listing,
    }


def _pack(name: str, data: object) -> str:
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 6, mtime=0)
    return f'<script type="text/plain" id="{name}">{b64encode(packed).decode()}</script>'


def _asset(name: str) -> str:
    return files("saphir.explore").joinpath("assets", name).read_text(encoding="utf-8")
