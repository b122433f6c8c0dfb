"""Compares generated code with its unoptimized form, by the fuzzer's ways of calling it."""

from saphir.driver.stages import optimized_module
from saphir.support.options import Context, Options
from saphir.targets import compile_to_object
from tests.helpers import target_for
from tools.fuzz.calls import interpret
from tools.fuzz.ir.graphs import CALLS
from tools.fuzz.recipes import machine_for
from tools.fuzz.runner import Entry, runner_for


def checking(level=2, march="x86-64-v3", wrap_signed=False):
    options = Options(level, march, verify=True)
    options.statistics, options.wrap_signed = True, wrap_signed
    return Context(options)


def compiled(text, folder, context):
    path = folder / "generated.c"
    path.write_text(text)
    return optimized_module(str(path), target_for(context.options.march), context)


def compare(subjects, folder, context, interpreted=None):
    """Make every call natively, or else those of `interpreted(subject)` in the interpreter."""
    march, text = context.options.march, "".join(subject.source for subject in subjects)
    sizes = interpreted or (lambda subject: subject.sizes)
    calls = [(subject, subject.call(size)) for subject in subjects for size in sizes(subject)]
    outcomes = []
    for own in (Context(Options(0, march)), context):
        own.options.wrap_signed = context.options.wrap_signed
        module = compiled(text, folder, own)
        if interpreted:
            outcomes.append([interpret(module, subject.name, call) for subject, call in calls])
            continue
        entries = {subject: Entry.of(module, subject.name) for subject in subjects}
        runner = runner_for(machine_for(march))
        runner.load(compile_to_object(module, target_for(march), own))
        outcomes.append([runner.call(entries[subject], call) for subject, call in calls])
    for (subject, call), wanted, got in zip(calls, *outcomes, strict=True):
        problem = "" if wanted.made_nan else got.difference(wanted)
        assert wanted.is_defined and not problem, f"{problem}: {call.arguments}\n{subject.source}"


def behaviour(module):
    """Return all that a caller can see of several runs of a module from `random_module`."""
    outcomes = [interpret(module, "f", call) for call in CALLS]
    assert all(outcome.is_defined for outcome in outcomes), outcomes
    return outcomes
