"""Holds our C library's headers against the system's, as gcc reads them."""

import ctypes
import re
import subprocess
from pathlib import Path

import pytest

import saphir
from saphir.driver.headers import STANDARD_HEADERS
from saphir.frontend.c import entities, types
from saphir.frontend.c.checker.state import Checker
from saphir.frontend.c.preprocessor import preprocess
from saphir.frontend.c.translate import translate_with
from saphir.support.location import Source
from saphir.support.options import Context, Options
from saphir.targets import make_target
from tests.helpers import GCC, RUNNER, needs

FOLDER = Path(STANDARD_HEADERS)
NAMES = sorted(str(p.relative_to(FOLDER)) for p in FOLDER.rglob("*.h") if "saphir_" not in p.name)
INCLUDES = "#define _GNU_SOURCE\n" + "".join(f"#include <{n}>\n" for n in NAMES if n != "tgmath.h")


@pytest.mark.parametrize("name", NAMES)
def test_each_header_stands_alone(name):
    assert saphir.compile_c(f"#include <{name}>\n#include <{name}>\nint x = 1;").x == 1


def declarations():
    target, context = make_target(Options()), Context()
    target.system_include_paths = [STANDARD_HEADERS]
    checker = Checker(target, context)
    translate_with(checker, preprocess(Source("all.c", INCLUDES), target, context), "all.c")
    return [e for e in checker.scopes.visible.values() if not e.name.startswith("__")]


def probes(entity):
    """Return C that prints a type's layout."""
    name = entity.type.name if isinstance(entity, entities.Tag) else entity.name
    if not entity.type.is_complete():
        return []
    values = [f"sizeof({name})", f"_Alignof({name})"]
    if entity.type.is_arithmetic:
        values += [f"({name})-1", f"({name})0.5"]
    for member in entity.type.record.paths if isinstance(entity.type, types.RecordType) else ():
        if not member.startswith("__"):
            values += [f"__builtin_offsetof({name}, {member})", f"sizeof((({name} *)0)->{member})"]
    return [f'printf("{value} %La\\n", (long double)({value}));' for value in values]


@needs(GCC)
def test_sizes_layouts_constants_and_prototypes_match_the_systems(tmp_path, capfd):
    found = declarations()
    lines = [p for e in found if isinstance(e, (entities.Tag, entities.Typedef)) for p in probes(e)]
    text = "".join(path.read_text() for path in FOLDER.rglob("*.h"))
    macros = set(re.findall(r"^#define (_?[A-Z]\w*) (.)", text, re.MULTILINE))
    for name, start in sorted(macros):
        if start == '"' or name.startswith(("PRI", "SCN")):
            lines.append(f'puts("{name} " {name});')
        elif name != "MB_CUR_MAX":  # It depends on the process's locale.
            number = f"(long){name}" if name.startswith(("SIG_", "FE_DFL")) else name
            lines.append(f'printf("{name} %zu %La\\n", sizeof({name}), (long double){number});')
    source = INCLUDES + "int main(void) {\n" + "\n".join(lines) + "\nreturn fflush(stdout); }\n"

    # Names that differ only in the tag or the opaque contents of a structure cannot be spelled.
    linked = [e for e in found if isinstance(e, entities.Addressable)]
    spelled = [(e.name, str(e.type)) for e in linked if not re.search("<anon|__va", str(e.type))]
    same = '_Static_assert(__builtin_types_compatible_p(__typeof__({0}), {1}), "{0}");\n'
    (tmp_path / "all.c").write_text(source + "".join(same.format(*pair) for pair in spelled))
    subprocess.run([GCC, "all.c", "-o", "all"], cwd=tmp_path, check=True)
    expected = subprocess.check_output([*RUNNER, tmp_path / "all"], text=True)

    table = f"void *all[] = {{{', '.join('&' + e.name for e in linked)}}};"
    lib = saphir.compile_c(source + table, optimize=0)
    capfd.readouterr()
    assert lib.main() == 0 and lib.all.all()
    assert capfd.readouterr().out == expected and len(lines) > 400 and len(spelled) > 400


def test_macros_that_stand_for_functions():
    lib = saphir.compile_c("""
        #include <assert.h>
        #include <errno.h>
        #include <setjmp.h>
        #include <tgmath.h>
        int sizes[] = {sizeof sqrt(1.f), sizeof sqrt(1), sizeof pow(1.f, 1), sizeof fma(1, 1, 1.L)};
        int fails(double x) { errno = 0; return isnan(log(x)) && errno == EDOM; }
        int jumps(int n) { jmp_buf to; assert(n); if (setjmp(to)) return n; longjmp(to, 1); }
    """)
    assert list(lib.sizes) == [4, 8, 8, ctypes.sizeof(ctypes.c_longdouble)]
    assert (lib.fails(-1), lib.fails(1), lib.jumps(5)) == (1, 0, 5)
