"""`saphir validate`: check that each pass keeps the meaning of a file's functions."""

from __future__ import annotations

from importlib.util import find_spec

from saphir.cli.opt import parse_with_passes, transform
from saphir.driver.limits import compiling
from saphir.support.diagnostics import CompileError

_HELP = """\
usage: saphir validate FILE [OPTION]...

Optimize a file of C or IR (.sir), and check that the output of each pass refines its input. Each
run that changes a function is proved, refuted by a counterexample, or unknown. The exit status is
1 if there is a counterexample. This needs Z3: pip install 'saphir[prove]'

  -O0 ... -O3       the level; the default is -O2
  --passes=a,b      run these passes in place of the level's
  --function=NAME   check only this function; it may be given several times
  --unroll=N        follow each loop round N times; the default is 2
  --effort=N        multiply the limits on size and on the solver's work; the default is 1
  --verbose         list the runs that are proved too

The other flags of saphir-cc apply too, such as -march, -I, -D and -fno-PASS."""

_OWN_FLAGS = ("--function", "--unroll", "--effort", "--verbose")
_LARGEST_NUMBER = 1000


def validate(arguments: list[str]) -> int:
    if "--help" in arguments:
        print(_HELP)
        return 0
    own = [argument for argument in arguments if argument.partition("=")[0] in _OWN_FLAGS]
    usage = "`saphir validate` takes one .sir or .c file, and writes no file"
    request, passes = parse_with_passes([a for a in arguments if a not in own], usage)
    if request.output:
        raise CompileError(usage)
    if find_spec("z3") is None:
        raise CompileError("`saphir validate` needs Z3: pip install 'saphir[prove]'")
    from saphir.validate.check import PROVED, REFUTED
    from saphir.validate.observer import DEFAULT_BOUND, Run, Validator
    from saphir.validate.report import Tally, describe

    tally = Tally()

    def report(run: Run) -> None:
        tally.add(run)
        if run.verdict.answer != PROVED or "--verbose" in own:
            print(describe(run), flush=True)

    bound, effort = _number(own, "--unroll", DEFAULT_BOUND, 0), _number(own, "--effort", 1, 1)
    functions = _values(own, "--function")
    validator = Validator(report, request.options.pic, bound, effort, functions)
    with compiling:
        transform(request, passes, validator)
    for name in functions:
        if not validator.has_seen(name):
            raise CompileError(f"{request.files[0]} defines no function '{name}'")
    print(tally)
    return int(tally.answers[REFUTED] > 0)


def _values(arguments: list[str], flag: str) -> list[str]:
    pairs = [argument.partition("=") for argument in arguments]
    return [value for name, _, value in pairs if name == flag]


def _number(arguments: list[str], flag: str, default: int, lowest: int) -> int:
    for text in _values(arguments, flag):
        if text not in map(str, range(lowest, _LARGEST_NUMBER + 1)):
            raise CompileError(f"{flag}=N takes a number from {lowest} to {_LARGEST_NUMBER}")
        default = int(text)
    return default
