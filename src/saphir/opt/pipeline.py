"""The passes, and the order in which each optimization level runs them.

A schedule is a sequence of stages. A stage is the name of a module pass, or a tuple of function
passes that each function goes through in turn, callees before their callers.
"""

from __future__ import annotations

from importlib import import_module

from saphir.analysis.call_graph import CallGraph
from saphir.analysis.convergence import mark_convergent
from saphir.analysis.manager import Analyses
from saphir.ir.module import Function, Module
from saphir.ir.target import Target
from saphir.opt.inline import Inliner
from saphir.support.diagnostics import CompileError, InternalError
from saphir.support.options import Context
from saphir.transform.unreachable import remove_unreachable_blocks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

# Kinds of pass.
_PLAIN = "plain"
_CLEAN_UP = "clean-up"  # Finds nothing new in its own output, so it waits for another's change.
_LOOP = "loop"  # Needs no loop forms. If they held, they are restored around the loops it makes.
_IN_FORM = "in form"  # A loop pass that is given the loop forms, and must keep them.
_INLINER = "inliner"  # A method of the module's `Inliner`.
_MODULE = "module"  # Returns the functions that now deserve another clean-up.

# Name: kind, and where it lives. A pass is imported when it first runs, to keep start-up short.
_PASSES = {
    "unreachable": (_PLAIN, "transform.unreachable.remove_unreachable_blocks"),
    "split-aggregates": (_CLEAN_UP, "opt.split_aggregates.split_aggregates"),
    "build-ssa": (_CLEAN_UP, "opt.build_ssa.build_ssa"),
    "simplify": (_CLEAN_UP, "opt.simplify.simplify"),
    "dead-code": (_CLEAN_UP, "opt.dead_code.remove_dead_code"),
    "clean-cfg": (_CLEAN_UP, "opt.clean_cfg.clean_cfg"),
    "flatten-cfg": (_PLAIN, "opt.clean_cfg.flatten_cfg"),
    "gvn": (_CLEAN_UP, "opt.gvn.number_values"),
    "sccp": (_CLEAN_UP, "opt.sccp.propagate_constants"),
    "ranges": (_PLAIN, "opt.ranges.simplify_by_ranges"),
    "reassociate": (_PLAIN, "opt.reassociate.reassociate"),
    "combine-bytes": (_PLAIN, "opt.combine_bytes.combine_bytes"),
    "merge-stores": (_PLAIN, "opt.merge_stores.merge_stores"),
    "pre": (_PLAIN, "opt.pre.eliminate_partial_redundancies"),
    "dead-stores": (_CLEAN_UP, "opt.dead_stores.remove_dead_stores"),
    "thread-jumps": (_CLEAN_UP, "opt.thread_jumps.thread_jumps"),
    "thread-states": (_LOOP, "opt.thread_jumps.thread_state_machines"),
    "switch-tables": (_PLAIN, "opt.switch_tables.convert_switches"),
    "small-copies": (_PLAIN, "opt.small_copies.expand_small_copies"),
    "tail-recursion": (_PLAIN, "opt.tail_recursion.remove_tail_recursion"),
    "infer-attributes": (_PLAIN, "opt.infer_attributes.infer_attributes"),
    "if-convert": (_CLEAN_UP, "opt.if_convert.convert_ifs"),
    "division": (_PLAIN, "opt.division.expand_division"),
    "split-conditions": (_PLAIN, "opt.split_conditions.split_conditions"),
    "sink": (_PLAIN, "opt.sink.sink"),
    "contract": (_PLAIN, "opt.contract.contract_products"),
    "delay-updates": (_PLAIN, "opt.delay_updates.delay_updates"),
    "unroll": (_LOOP, "opt.unroll.unroll_tiny_loops"),
    "rotate": (_LOOP, "opt.rotate.rotate_loops"),
    "loop-forms": (_LOOP, "transform.loop_forms.establish_forms"),
    "widen": (_IN_FORM, "opt.widen.widen_counters"),
    "hoist": (_IN_FORM, "opt.hoist.hoist_invariants"),
    "nests": (_LOOP, "opt.nests.rearrange_nests"),
    "predicate": (_IN_FORM, "opt.predicate.predicate_loops"),
    "unswitch": (_IN_FORM, "opt.unswitch.unswitch_loops"),
    "peel": (_IN_FORM, "opt.peel.peel_loops"),
    "final-values": (_LOOP, "opt.final_values.replace_final_values"),
    # The steps of "nests", which runs those that are not disabled.
    "interchange": (_LOOP, "opt.nests.interchange_loops"),
    "distribute": (_LOOP, "opt.nests.distribute_loops"),
    "unroll-and-jam": (_LOOP, "opt.nests.jam_loops"),
    "memory-idioms": (_LOOP, "opt.memory_idioms.recognize_idioms"),
    "promote": (_LOOP, "opt.promote.promote_cells"),
    "vectorize": (_LOOP, "opt.vectorize.vectorize_loops"),
    "slp": (_PLAIN, "opt.slp.vectorize_blocks"),
    "vector-math": (_PLAIN, "opt.vector_math.expand_vector_math"),
    "unroll-partly": (_LOOP, "opt.unroll_partly.unroll_counted_loops"),
    "describe-loops": (_LOOP, "opt.describe_loops.describe_loops"),
    "reduce-strength": (_LOOP, "opt.reduce_strength.reduce_strength"),
    "always-inline": (_INLINER, "inline_forced_calls"),
    "inline": (_INLINER, "inline_calls"),
    "dead-symbols": (_MODULE, "opt.symbols.remove_dead_symbols"),
    "constant-arguments": (_MODULE, "opt.constant_arguments.propagate_arguments"),
    "drop-inline-only": (_MODULE, "opt.symbols.drop_inline_only_bodies"),
    "pass-captures": (_MODULE, "opt.parallel.captures.pass_captures_by_value"),
    "outline": (_MODULE, "opt.parallel.outline.outline_parallel_loops"),
    "readonly": (_MODULE, "opt.symbols.mark_readonly_variables"),
}

PASS_NAMES = tuple(_PASSES)

# These cannot be disabled: the program might not link, or other passes rely on them.
_REQUIRED = (
    "unreachable",
    "always-inline",
    "drop-inline-only",
    "loop-forms",
    "vector-math",
    "outline",
)
# These buy speed with more code, so `-Os` leaves them out.
_GROWING = (
    *("unroll", "rotate", "predicate", "unswitch", "peel", "nests", "vectorize", "pre"),
    *("unroll-partly", "thread-states", "division", "reduce-strength"),
)
# Only a module that launches a parallel loop pays for importing these.
_PARALLEL = ("pass-captures", "outline")

_TO_SSA = ("split-aggregates", "build-ssa")
_TIDY = ("simplify", "dead-code", "clean-cfg")

# A function is simplified before its callers see it, so that they judge its true size.
_BOTTOM_UP = (
    *_TIDY,
    "always-inline",
    "inline",
    *_TO_SSA,
    "clean-cfg",
    "simplify",
    "inline",  # Inlining may have turned calls through pointers into direct ones.
    *_TO_SSA,
    "sccp",
    "gvn",
    *_TIDY,
    "thread-jumps",
    "switch-tables",
    "tail-recursion",
    "infer-attributes",
    "clean-cfg",
)

# Only the functions that survive inlining get this far.
_LOOPS = (
    "unroll",
    "clean-cfg",
    "simplify",
    *_TO_SSA,
    "small-copies",
    "if-convert",
    "clean-cfg",  # A bound such as `a < b ? a : b` joins its header, which can then be rotated.
    "final-values",  # Ahead of rotation, whose guards would hide an inner loop's result.
    "rotate",
    *_TIDY,
    "widen",
    "ranges",
    "reassociate",  # After the counters have used their flags, and in time for hoisting.
    "hoist",
    "predicate",  # It and the next hoist again after each change.
    "unswitch",
    "peel",
    "gvn",
    *_TIDY,
    "nests",  # Ahead of promotion, which would put a load and a store between the loops.
    "memory-idioms",
    "promote",
    "if-convert",
    "final-values",
    *_TIDY,
)
_LAST = ("flatten-cfg", "contract", "delay-updates")
# Simplification would undo strength reduction, and hoisting would undo sinking.
_LATE_1 = (*_LOOPS, "combine-bytes", "division", "dead-stores", *_TIDY, "sink", *_LAST)
# PRE makes values flow around loops, which would defeat the vectorizer.
_FAST_LOOPS = (
    "combine-bytes",
    "dead-stores",
    "vectorize",
    "vector-math",
    "division",  # The vectorizer has its own way to divide.
    *_TIDY,
    "slp",
    "dead-code",
    "pre",
    *_TIDY,
    "unroll-partly",
    *_TIDY,
    "merge-stores",
    "reduce-strength",
    "dead-code",
)
_LATE_2 = (*_LOOPS, *_FAST_LOOPS, "split-conditions", "sink", "thread-states", "dead-code", *_LAST)


def _optimizing(late: tuple[str, ...]) -> tuple[str | tuple[str, ...], ...]:
    return (
        "dead-symbols",
        "readonly",
        "pass-captures",
        _TO_SSA,
        "constant-arguments",
        _BOTTOM_UP,
        "drop-inline-only",
        "dead-symbols",
        "constant-arguments",  # Inlining has shown more constants, and removed callers.
        "outline",
        "readonly",
        late,
        "dead-symbols",
    )


# Level 3 runs the passes of level 2, and they read the level to be bolder.
_SCHEDULES: tuple[tuple[str | tuple[str, ...], ...], ...] = (
    ("pass-captures", ("always-inline",), "drop-inline-only", "outline", "dead-symbols"),
    _optimizing(_LATE_1),
    _optimizing(_LATE_2),
    _optimizing(_LATE_2),
)

_AFTER_LOWERING = (*_TO_SSA, "simplify", "dead-code")


def optimize(module: Module, target: Target, context: Context) -> None:
    """Run the schedule of `context.options.level`."""
    Optimization(module, target, context).finish()


class Optimization:
    """The schedule, run up to its late stage. That stage sees each function by itself."""

    __slots__ = ("_late", "_runner")

    def __init__(self, module: Module, target: Target, context: Context) -> None:
        stages = _SCHEDULES[min(context.options.level, 3)]
        if "saphir.parallel" not in module.symbols:
            stages = tuple([stage for stage in stages if stage not in _PARALLEL])
        self._late: tuple[str, ...] = ()
        if isinstance(stages[-2], tuple):
            self._late, stages = stages[-2], stages[:-2]
        self._runner = _Runner(module, target, context)
        self._runner.run(stages)

    def finish(self) -> None:
        if self._late:
            self._runner.run_stages((self._late, "dead-symbols"))

    def run_late(self, functions: list[Function]) -> None:
        """Finish only these functions, and leave the symbols that die to the caller."""
        for function in functions:
            self._runner.run_on_function(function, self._runner.analyses(function), self._late)

    def import_late_passes(self) -> None:
        """Spare each forked worker from doing so."""
        for name in self._late:
            _load(name)


def run_passes(module: Module, names: Iterable[str], target: Target, context: Context) -> None:
    """Run each named pass over the whole module, one after the other."""
    stages: list[str | tuple[str, ...]] = []
    for name in names:
        check_pass_name(name)
        stages.append(name if _PASSES[name][0] == _MODULE else (name,))
    _Runner(module, target, context).run(stages)


def check_pass_name(name: str) -> None:
    if name not in _PASSES:
        raise CompileError(f"unknown pass '{name}'; the passes are {', '.join(PASS_NAMES)}")


def pass_home(name: str) -> tuple[str, str]:
    """Return the module that holds a pass, and the name of its function there."""
    kind, place = _PASSES[name]
    module, _, entry = (f"opt.inline.{place}" if kind == _INLINER else place).rpartition(".")
    return f"saphir.{module}", entry


def clean_up_after_lowering(function: Function, analyses: Analyses) -> None:
    """Turn the slots and copies that a calling convention introduced back into values."""
    runner = _Runner(analyses.module, analyses.target, analyses.context)
    runner.run_on_function(function, analyses, _AFTER_LOWERING)


class _Runner:
    __slots__ = ("_clean", "_context", "_inliner", "_module", "_target")

    def __init__(self, module: Module, target: Target, context: Context) -> None:
        self._module = module
        self._target = target
        self._context = context
        self._inliner: Inliner | None = None
        # For each function, the clean-up passes that have run since it last changed.
        self._clean: dict[Function, set[str]] = {}

    def run(self, stages: Sequence[str | tuple[str, ...]]) -> None:
        self._context.timers.start("unreachable")
        self._observe("unreachable", has_run=False)
        for function in self._module.functions():
            remove_unreachable_blocks(function, self.analyses(function))
        mark_convergent(self._module)
        self._observe("unreachable", has_run=True)
        self.run_stages(stages)

    def run_stages(self, stages: Sequence[str | tuple[str, ...]]) -> None:
        for stage in stages:
            if not isinstance(stage, str):
                self._run_on_functions(stage)
            elif self._is_enabled(stage) and self._has_fuel(stage, None):
                self._context.timers.start(stage)
                self._context.timers.function = ""
                run = _load(stage)
                self._observe(stage, has_run=False)
                for function in run(self._module, self._context.diagnostics):
                    self._clean.pop(function, None)
                self._observe(stage, has_run=True)
                self._dump(stage, None)
                self._verify(stage, None)

    def _run_on_functions(self, names: tuple[str, ...]) -> None:
        functions = self._module.functions()
        self._inliner = None
        if any(_PASSES[name][0] == _INLINER for name in names):
            self._context.timers.start("inline")
            graph = CallGraph(self._module)
            self._inliner = Inliner(graph, self._context.options, self._target)
            functions = graph.bottom_up
        for function in functions:
            analyses = self.analyses(function)
            self.run_on_function(function, analyses, names)
            if self._inliner is not None:
                self._context.timers.start("inline")
                self._inliner.offer(function, analyses)

    def run_on_function(self, function: Function, analyses: Analyses, names: Sequence[str]) -> None:
        self._context.timers.function = function.name
        clean, observer = self._clean.setdefault(function, set()), self._context.observer
        fuel = self._context.fuel
        for name in names:
            kind, place = _PASSES[name]
            if name in clean or not self._is_enabled(name):
                continue
            self._context.timers.start(name)
            if kind in (_LOOP, _IN_FORM) and not analyses.loops().all:
                continue
            if kind == _IN_FORM:
                self.run_on_function(function, analyses, ("loop-forms",))
                self._context.timers.start(name)
            if fuel is not None and not self._has_fuel(name, function):
                continue
            run = getattr(self._inliner, place) if kind == _INLINER else _load(name)
            keeps_forms = name == "loop-forms" or kind == _IN_FORM
            restores_forms = kind == _LOOP and "loop-forms" in clean
            if observer is not None:
                observer.begin(name, [analyses])
            changed = run(function, analyses)
            if changed and restores_forms:
                _load("loop-forms")(function, analyses)
            if observer is not None:
                observer.end(name, [analyses], changed)
            if changed:
                clean.clear()
                self._context.diagnostics.count(name, "runs that changed a function")
                self._dump(name, function)
                self._verify(name, analyses, keeps_forms or restores_forms)
            if kind == _CLEAN_UP:
                clean.add(name)
            elif keeps_forms or restores_forms:
                clean.add("loop-forms")

    def analyses(self, function: Function) -> Analyses:
        return Analyses(function, self._module, self._target, self._context)

    def _is_enabled(self, name: str) -> bool:
        options = self._context.options
        if options.for_size and name in _GROWING:
            return False
        return name not in options.disabled_passes or name in _REQUIRED

    def _has_fuel(self, name: str, function: Function | None) -> bool:
        fuel = self._context.fuel
        if fuel is None or name in _REQUIRED:
            return True
        if function is None:
            return fuel.start(name, "the module")
        return fuel.start(name, f"the function {function.name}", function.location)

    def _observe(self, name: str, has_run: bool) -> None:
        """Tell the observer, if there is one, of a pass over the whole module."""
        observer = self._context.observer
        if observer is not None:
            subjects = [self.analyses(function) for function in self._module.functions()]
            if has_run:
                observer.end(name, subjects)
            else:
                observer.begin(name, subjects)

    def _dump(self, name: str, function: Function | None) -> None:
        if name not in self._context.options.dumped_passes:
            return
        from saphir.ir.printer import print_function, print_module

        self._context.timers.start("dump")
        text = print_module(self._module) if function is None else print_function(function)
        self._context.diagnostics.dumps.append((name, f"; after {name}\n{text.rstrip()}\n"))

    def _verify(self, name: str, analyses: Analyses | None, has_forms: bool = False) -> None:
        """Check a function and what is cached about it, or else the whole module."""
        if not self._context.options.verify:
            return
        from saphir.ir.verifier import VerifyError, verify_function, verify_module

        self._context.timers.start("verify")
        try:
            if analyses is None:
                verify_module(self._module)
                return
            verify_function(analyses.function)
            analyses.verify()
        except (VerifyError, InternalError) as error:
            raise InternalError(f"after the pass '{name}': {error}") from error
        if len(analyses.order()) < len(analyses.function.blocks):
            raise InternalError(f"the pass '{name}' left unreachable blocks in {analyses.function}")

        if has_forms:
            from saphir.transform.loop_forms import missing_form

            fault = missing_form(analyses)
            if fault is not None:
                raise InternalError(f"after the pass '{name}', in {analyses.function}: {fault}")


_loaded: dict[str, Any] = {}


def _load(name: str) -> Any:
    if name not in _loaded:
        module, entry = pass_home(name)
        _loaded[name] = getattr(import_module(module), entry)
    return _loaded[name]
