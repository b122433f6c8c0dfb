"""Programs that call Debian's builds of other people's libraries, and are called back."""

import signal
from pathlib import Path

import pytest

pytestmark = [pytest.mark.projects, pytest.mark.parametrize("level", ["-O0", "-O2"])]

HOSTS = Path(__file__).parent / "hosts"
LUA_HEADERS = Path("/usr/include/lua5.4")


def needs_header(path):
    return pytest.mark.skipif(not Path(path).exists(), reason=f"{path} is not installed")


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=needs_header(f"/usr/include/{n}.h")) for n in ("uv", "ev")]
)
def test_event_loop(shell, tmp_path, level, name):
    shell(f"saphir-cc {level} {name}_loop.c -l{name} -o '{tmp_path}/loop'", HOSTS)
    assert shell("timeout 20 ./loop") == f"100 idles, 3 ticks, signal {signal.SIGUSR1:d}\n"


@needs_header(LUA_HEADERS / "lua.h")
def test_lua_module(shell, tmp_path, level):
    compile = f"saphir-cc {level} -I{LUA_HEADERS}"
    shell(f"{compile} -shared -fPIC lua_module.c -o '{tmp_path}/series.so'", HOSTS)
    shell(f"{compile} lua_host.c -llua5.4 -o '{tmp_path}/lua'", HOSTS)
    script = """
        local series = require "series"
        print(series.sum_of(function(n) return n / 2 end, 100))
        print(series.reverse(("ab"):rep(2000)) == ("ba"):rep(2000))
        print(pcall(series.sum_of, print, -3))"""
    assert shell(f"./lua '{script}'") == "2525.0\ntrue\nfalse\t-3 is below 0.0\n"
