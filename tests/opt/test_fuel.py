"""The program is whole and right wherever the optimizer's fuel runs out."""

import random

from saphir.ir.interpreter import Interpreter
from saphir.ir.printer import print_module
from saphir.opt.pipeline import optimize
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64
from tests.helpers import saphir
from tests.opt.comparison import behaviour, compiled
from tools.fuzz.ir.graphs import random_module


def optimized(seed, fuel):
    options = Options(level=3, verify=True)
    options.fuel = fuel
    module, context = random_module(seed), Context(options)
    optimize(module, X86_64(), context)
    return module, context.fuel


def test_any_amount_of_fuel_is_sound():
    for seed in range(12):
        module, fuel = optimized(seed, 10**9)
        assert print_module(module) == print_module(optimized(seed, None)[0])
        for limit in random.Random(seed).sample(range(fuel.used), 3):
            partly, tank = optimized(seed, limit)
            assert tank.used == limit
            assert behaviour(partly) == behaviour(module), (seed, limit)


def test_a_refused_rule_is_not_tried_for_ever(tmp_path):
    for fuel in range(12):
        options = Options(level=1, march="x86-64", verify=True)
        options.fuel = fuel
        module = compiled("int f(int x) { return (x ^ 5) * 4; }", tmp_path, Context(options))
        assert Interpreter(module).call("f", 1) == 16


def test_the_flag_names_the_last_step(tmp_path):
    (tmp_path / "f.c").write_text("int f(int x) { return x; }\n")
    done = saphir("cc", "-O2", "--emit=ir", "-fopt-fuel=3", "f.c", "-o", "-", cwd=tmp_path)
    assert b"step 3 is the pass 'split-aggregates' on the function f" in done.stderr
    assert b"slot" in done.stdout
