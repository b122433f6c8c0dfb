import pytest

from saphir.cli.flags import parse as parse_arguments
from saphir.driver import stages
from saphir.support.diagnostics import CompileError


def parse(line):
    return parse_arguments(line.split())


@pytest.mark.parametrize(
    ("line", "field", "expected"),
    [
        ("", "level", 0),
        ("-O", "level", 1),
        ("-O3 -Os", "level", 2),
        ("-Og", "level", 1),
        ("-O9", "level", 3),
        ("-Da -D b=c=d -Ua -De=", "macros", [("a", "1"), ("b", "c=d"), ("a", None), ("e", "")]),
        ("-isystem s -Ia -I b", "include_paths", ["a", "b"]),
        ("-std=c99", "standard", "c99"),
        ("-std=gnu2x", "standard", "gnu23"),
        ("-std=iso9899:1999", "standard", "c99"),
        ("-g3 -g0", "debug", False),
        ("-Os", "for_size", True),
        ("-ffast-math -fsigned-zeros", "finite_math", False),
        ("-Ofast -fno-unsafe-math-optimizations", "approximate_math", False),
        ("-fdiagnostics-color=always", "warning_flags", ["-fdiagnostics-color=always"]),
        ("-Os -O2", "for_size", False),
        ("-Wp,-DA=1,-UB -DC", "macros", [("C", "1"), ("A", "1"), ("B", None)]),
        ("-isystem s -isystemt", "system_paths", ["s", "t"]),
        ("--sysroot /a", "sysroot", "/a"),
        ("--embed-dir=e", "embed_paths", ["e"]),
        ("-funsigned-char", "char_is_signed", False),
        ("-fvisibility=internal", "visibility", "hidden"),
        ("-fcf-protection -fcf-protection=none", "branch_protection", ""),
        ("-fstack-protector-strong", "stack_protector", "strong"),
        (
            "-Wall -Wl,-a -Werror=vla -pedantic",
            "warning_flags",
            ["-Wall", "-Werror=vla", "-pedantic"],
        ),
        ("-fsanitize=address -fno-sanitize=all -ftrapv -fno-trapv -flto=auto", "level", 0),
        ("--param ssp-buffer-size=4 -falign-loops=32 -fno-tree-pre", "disabled_passes", set()),
        ("-ansi", "standard", "c89"),
        ("-march=x86-64-v3", "march", "x86-64-v3"),
        ("-mprefer-vector-width=256", "widest_vector", 32),
        ("-fPIC", "pic", True),
        ("-fpic -fPIE", "pic", False),
        ("-shared", "pic", True),
        ("-fwrapv", "wrap_signed", True),
        ("-fno-strict-aliasing", "strict_aliasing", False),
        ("-ffp-contract=fast", "contract_floats", True),
        ("-ffp-contract=fast -ffp-contract=on", "contract_floats", False),
        ("-fverify", "verify", True),
        ("-fno-tree-vectorize -fno-inline", "disabled_passes", {"vectorize", "slp", "inline"}),
        ("-fno-unroll-loops", "disabled_passes", {"unroll-partly"}),
        ("-fno-tree-loop-distribute-patterns", "disabled_passes", {"memory-idioms"}),
        ("-fno-tree-vectorize -ftree-vectorize", "disabled_passes", set()),
        ("-Wall -Wno-unused -Werror=vla -pedantic -pipe -fno-common", "disabled_passes", set()),
    ],
)
def test_options(line, field, expected):
    assert getattr(parse(line).options, field) == expected


@pytest.mark.parametrize(
    ("line", "field", "expected"),
    [
        ("a.c", "product", None),
        ("-S -c", "product", stages.ASSEMBLY),
        ("-c -P -E", "product", stages.BARE_PREPROCESSED),
        ("-o -c", "output", "-c"),
        ("-static -pie", "link_kind", "static"),
        ("-no-pie", "link_kind", "no-pie"),
        (
            "a.o -l m -Wl,-z,now b.c -L.",
            "link_arguments",
            ["a.o", "-lm", "-z", "now", "b.c", "-L."],
        ),
        ("a.o b.c -xc c.txt -x none d.a e.sir", "languages", {1: "c", 2: "c", 4: "sir"}),
        ("-fopt-info-thread-jumps-missed", "remarks", {("missed", "thread-jumps")}),
        ("-fopt-info-all", "remarks", {("missed", ""), ("optimized", "")}),
        (
            "-fopt-info -fopt-info-vec-missed",
            "remarks",
            {("optimized", ""), ("missed", "vectorize"), ("missed", "slp")},
        ),
    ],
)
def test_requests(line, field, expected):
    assert getattr(parse(line), field) == expected


@pytest.mark.parametrize(("value", "expected"), [("1", True), ("0", False), ("", False)])
def test_the_environment_can_ask_for_verification(monkeypatch, value, expected):
    monkeypatch.setenv("SAPHIR_VERIFY", value)
    assert parse("").options.verify == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-fsanitize=address", "cannot honour -fsanitize=address"),
        ("-ftrapv", "cannot honour -ftrapv"),
        ("-fshort-enums -fno-short-enums -m32", "cannot honour -m32"),
        ("-fsplit-stack", "cannot honour -fsplit-stack"),
        ("-fno-asm", "unknown option -fno-asm"),
        ("-MG -c", "-MG needs -M or -MM"),
        ("-fno-such-pass", "unknown option -fno-such-pass"),
        ("-ffp-contract=maybe", "unknown option -ffp-contract=maybe"),
        ("-fdump-ir=gvn,nothing", "unknown pass 'nothing'"),
        ("-fopt-info-nothing-missed", "unknown pass 'nothing'"),
        ("-Wp,-q", "unknown option"),
        ("-Ox", "unknown option -Ox"),
        ("a.c -o", "-o needs a value"),
        ("-std=c++17", "unknown standard 'c++17'"),
        ("-x c++", "cannot compile the language 'c++'"),
        ("-shared -static", "-shared and -static cannot be combined"),
    ],
)
def test_rejects(line, message):
    with pytest.raises(CompileError) as caught:
        parse(line)
    assert caught.value.message.startswith(message)
