"""Input that would never end. The limits are lowered, so that reaching them is quick."""

import pytest

from saphir.cli.version import is_compiled
from saphir.driver.limits import compiling
from saphir.frontend.c.preprocessor import limits
from saphir.support import files
from tests.frontend.c.preprocessor.support import error_of

DOUBLING = "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(60))
STEPS = "macro expansion takes more than"
ENDLESS = {
    "tokens doubled": (DOUBLING + "A60", STEPS),
    "nothing doubled": (DOUBLING + "#define A0\nA60", STEPS),
    "in a condition": (DOUBLING + "#if A60\n#endif", STEPS),
    "arguments doubled": ("#define D(x) x x\n" + "D(" * 60 + "a" + ")" * 60, STEPS),
    "pasting": ("#define P(x) x##x\n#define D(x) P(x)\n" + "D(" * 60 + "a" + ")" * 60, STEPS),
    "quoting": ("#define P(x) #x\n#define D(x) P(x)\n" + "D(" * 60 + "a" + ")" * 60, STEPS),
    "deep arguments": (
        "#define F(x) x\n" + "".join(f"#define B{n} F(B{n + 1})\n" for n in range(2100)) + "B0",
        "macro arguments nest more than 2000 deep",
    ),
    "parentheses": ("#define F(x)\nF" + "(" * 11_000, "parentheses nest more than 10,000 deep"),
    "deep condition": ("#if " + "!" * 3000 + "1\n#endif", "#if nests more than 2000 deep"),
    "many tokens": ("1," * 11_000, "more than 20,000 tokens"),
    "endless resource": ('#embed "/dev/zero"', "more than 20,000 tokens"),
    "endless header": ('#include "/dev/zero"', "/dev/zero is larger than 1 MB"),
    "headers doubled": ('#include "twice.h"', "more than 100 files are included"),
}


@pytest.mark.parametrize("name", ENDLESS)
def test_refuses(tmp_path, monkeypatch, name):
    text, message = ENDLESS[name]
    if is_compiled() and "nest" not in message:
        pytest.skip("the compiled build's limits cannot be lowered")
    for limit, value in {
        "_MOST_STEPS": 100_000,
        "MOST_TOKENS": 20_000,
        "MOST_INCLUDES": 100,
    }.items():
        monkeypatch.setattr(limits, limit, value)
    monkeypatch.setattr(files, "LARGEST_SOURCE", 1)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "twice.h").write_text(
        "#if __INCLUDE_LEVEL__ < 50\n" + "#include __FILE__\n" * 2 + "#endif"
    )
    with compiling:
        assert message in error_of(text)
