"""The optimizer neither copies a barrier nor moves memory accesses across one."""

import pytest

from saphir.ir.parser import parse_module
from saphir.ir.printer import print_function, print_module
from saphir.ir.target import Target
from saphir.opt.pipeline import optimize
from saphir.support.location import Source
from saphir.support.options import Context, Options

HEAD = """sir 1
var @tile size 64 align 4 internal group = zeros
func @__saphir_barrier()
func @other()
func @wait() internal noinline {
  call @__saphir_barrier()
  return
}
"""

THREADED = """func @k(ptr %p, i32 %n) kernel {
entry:
  %c = slt i32 %n, 5
  branch %c, one, join(false)
one:
  volatile_store i32 %p, 1
  jump join(true)
join(i1 %again):
  call @CALLEE()
  branch %again, two, done
two:
  volatile_store i32 %p, 2
  jump done
done:
  return
}
"""

ROTATED = """func @k(ptr %p, i32 %n) kernel {
entry:
  jump loop(0)
loop(i32 %i):
  call @CALLEE()
  %more = slt i32 %i, %n
  branch %more, body, done
body:
  volatile_store i32 %p, %i
  %j = add nsw i32 %i, 1
  jump loop(%j)
done:
  return
}
"""


def optimized(text):
    module = parse_module(Source("k.sir", HEAD + text))
    optimize(module, Target(), Context(Options(3, verify=True)))
    return print_function(module.symbols["k"])


@pytest.mark.parametrize("text", [THREADED, ROTATED], ids=["threading", "rotation"])
@pytest.mark.parametrize("callee", ["__saphir_barrier", "wait", "other"])
def test_only_ordinary_calls_are_copied(text, callee):
    calls = optimized(text.replace("CALLEE", callee)).count(f"call @{callee}")
    assert calls > 1 if callee == "other" else calls == 1


@pytest.mark.parametrize("place", ["@tile", "%p"])
def test_a_load_is_repeated_after_a_barrier(place):
    text = optimized(f"""func @k(ptr restrict %p, ptr %out) kernel {{
      store i32 {place}, 1
      call @wait()
      %x = load i32 {place}
      store i32 {place}, 2
      store i32 %out, %x
      return
    }}""")
    steps = [word for word in text.split() if word in ("load", "store", "call")]
    assert steps == ["store", "call", "load", "store", "store"]


def test_the_text_form_keeps_kernels_groups_and_alignment():
    body = "func @k(ptr %p) kernel {\n  %x = load i32 %p access(i32) align 16\n  return\n}\n"
    text = print_module(parse_module(Source("k.sir", HEAD + body)))
    assert all(words in text for words in ("internal group", ") kernel {", "(i32) align 16"))
    assert print_module(parse_module(Source("k.sir", text))) == text
