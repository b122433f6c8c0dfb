"""Which modules are compiled: those that hold nearly all the time of compiling Lua and SQLite.

Each further thousand lines adds about five seconds to an install.
"""

from __future__ import annotations

from pathlib import Path

# From the lowest layer up.
_HOT = {
    "support": "location timers",
    "ir": "builder graph module ops types",
    "analysis": """
        address alias bits bounds byte_sources call_graph cold counters dominators edge_facts
        frequency loops manager memory order origins phi_placement pressure ranges recurrences
        scev sums""",
    "transform": "clone edges loop_forms splice ssa unreachable",
    "opt": """
        build_ssa clean_cfg combine_bytes constant_arguments dead_code dead_stores delay_updates
        folding gvn/* hoist if_convert infer_attributes inline merge_stores pipeline pre/* ranges
        reassociate rotate sccp simplify sink split_aggregates/* symbols thread_jumps/*""",
    "frontend/c": "entities operations syntax tokens tree types",
    "frontend/c/preprocessor": """
        directives expander lexer limits macros source substitution""",
    "frontend/c/parser": """
        cursor declarations declarators expressions pragmas specifiers statements""",
    "frontend/c/checker": """
        conversions declarations declarators operands operators state statements""",
    "frontend/c/lowering": """
        arithmetic calls conditions expressions memory signatures state statements symbols""",
    "codegen": """
        copies frame jumps layout machine object_output output regalloc/* select
        legalize/wide/__init__""",
    "objects": "unwind",
    "targets/x86_64": "assembler emit encoder output relaxation stack vectors/select",
    "targets/x86_64/select": "calls comparisons dispatch idioms operands special x87",
}


def hot_files(package: Path) -> list[Path]:
    patterns = [f"{folder}/{name}.py" for folder, names in _HOT.items() for name in names.split()]
    files = []
    for pattern in patterns:
        found = sorted(package.glob(pattern))
        if not found:
            raise FileNotFoundError(f"{__file__} lists {pattern}, which does not exist")
        files += found
    return files


def module_name(path: Path, package: Path) -> str:
    parts = path.relative_to(package.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")
