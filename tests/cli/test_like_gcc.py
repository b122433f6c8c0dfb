"""What build systems pass and ask, beyond compiling and linking."""

import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from saphir.cli.flags import parse
from saphir.cli.main import main
from tests.helpers import needs


@pytest.fixture
def write(folder):
    def write(files):
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)

    return write


@pytest.fixture
def unit(write):
    text = '#include "a.h"\n#include <s.h>\n#include "a.h"\nint a = A + S;\n'
    write({"src/a.c": text, "src/a.h": "#define A 1", "sys/s.h": "#define S 2"})


def status_of(path):
    return subprocess.run([path], check=False).returncode


@pytest.mark.parametrize(
    ("flags", "file", "rule"),
    [
        ("-M", None, "a.o: src/a.c src/a.h sys/s.h\n"),
        ("-MM -MP", None, "a.o: src/a.c src/a.h\nsrc/a.h:\n"),
        ("-MM -MT $(x) -MQ $(y)", None, "$(x) $$(y): src/a.c src/a.h\n"),
        ("-MM -o rule", "rule", "a.o: src/a.c src/a.h\n"),
        ("-MM -MG -include made.h", None, "a.o: src/a.c made.h src/a.h\n"),
        ("-c -MD", "a.d", "a.o: src/a.c src/a.h sys/s.h\n"),
        ("-c -MMD -o src/b.obj", "src/b.d", "src/b.obj: src/a.c src/a.h\n"),
        ("-S -MMD -MF rule", "rule", "a.o: src/a.c src/a.h\n"),
        ("-c -Wp,-MMD,rule", "rule", "a.o: src/a.c src/a.h\n"),
    ],
)
def test_dependencies(saphir, folder, unit, flags, file, rule):
    assert saphir(f"cc -isystem sys src/a.c {flags}") == (0, "" if file else rule, "")
    assert not file or (folder / file).read_text() == rule


def test_no_rule_is_written_after_an_error(saphir, unit):
    assert saphir("cc -c -MD src/a.c")[0] == 1
    assert not os.path.exists("a.d")


@needs("make")
@needs("ld")
@pytest.mark.parametrize("name", ["a b", "it's", 'say "x"', "$HOME", "#1", "a:b", "é€", "a\\ b"])
def test_an_odd_path_stays_intact(folder, write, capfd, name):
    source = "int puts(const char *);\nint main(void) { puts(__FILE__); }\n"
    write({f"{name}/a.c": '#include "b.h"\n', f"{name}/b.h": source})
    for flags in ("-E -o a.i", "-g -S -o a.s", "-g -c -MD -MP -o a.o"):
        assert main(["cc", f"{name}/a.c", *flags.split()]) == 0
    for made in ("a.i", "a.s", "a.o"):
        assert main(["cc", made]) == 0
        assert subprocess.check_output(["./a.out"], text=True) == f"{name}/b.h\n"
    write({"Makefile": "a.o:\n\ttouch a.o\ninclude a.d\n"})
    assert subprocess.run(["make", "-q"]).returncode == 0
    os.utime(f"{name}/b.h", (2**32, 2**32))
    assert subprocess.run(["make", "-q"], capture_output=True).returncode == 1


def test_every_file_gets_line_markers(saphir, unit):
    assert saphir("cc -E -isystem sys src/a.c")[1].splitlines() == [
        '# 1 "src/a.c"',
        *('# 1 "src/a.h" 1', '# 2 "src/a.c" 2'),
        *('# 1 "sys/s.h" 1 3', '# 3 "src/a.c" 2'),
        *('# 1 "src/a.h" 1', '# 4 "src/a.c" 2'),
        "int a = 1 + 2;",
    ]


def test_the_order_of_the_search(saphir, write):
    names = ["quote", "user", "system", "after"]
    write(
        {
            f"{name}/h": f"{name}\n#if __has_include_next(<h>)\n#include_next <h>\n#endif"
            for name in names
        }
    )
    write({"a.c": '#include "h"\n;\n#include <h>\n', "b.c": "#include <stddef.h>"})
    flags = "-idirafter after -isystem system -Isystem -Iuser -iquote quote"
    assert saphir(f"cc -E -P a.c {flags}")[1].split() == [*names, ";", *names[1:]]
    assert "cannot find the header <stddef.h>" in saphir("cc -E -nostdinc b.c")[2]


def test_forced_files(saphir, write):
    write({"a.c": "M I", "i.h": "#pragma once\n#define I 2\nM", "m.h": '#include "n.h"\nlost'})
    write({"n.h": "#define M D\nlost"})
    line = "cc -E -P -include i.h -include i.h -imacros m.h -DD=1 a.c"
    assert saphir(line)[1].split() == ["1", "1", "2"]


def test_lists_macros(saphir, write):
    write({"a.c": "#define F(a, ...) a  + 1\n#define G(rest...) rest\n#undef __ELF__\nint a;"})
    lines = saphir("cc -E -dM -Os -funsigned-char -ffreestanding a.c")[1].splitlines()
    assert {"#define F(a,...) a + 1", "#define G(rest...) rest"} < set(lines)
    assert {"#define __OPTIMIZE_SIZE__ 1", "#define __CHAR_UNSIGNED__ 1"} < set(lines)
    assert "#define __STDC_HOSTED__ 0" in lines
    assert not [line for line in lines if "__ELF__" in line or not line.startswith("#define")]


def test_preprocessed_text_is_not_expanded_again(saphir, write):
    write({"a.c": "int a;\n#define a (a + 1)\nint f(void) { return a; }", "b.c": "#define b 1\nb"})
    assert saphir("cc -E -dD a.c -o a.i")[0] == 0
    assert "#define a (a + 1)" in Path("a.i").read_text()
    assert saphir("cc -E -P -Df=g a.i")[1] == "int a;\nint f(void) { return (a + 1); }\n"
    assert saphir("cc -E -P -fpreprocessed b.c")[1] == "b\n"


def test_prefix_maps(saphir, write):
    write({"src/a.c": "__FILE__ __BASE_FILE__"})
    line = "cc -E -P -ffile-prefix-map=s=x -fmacro-prefix-map=src=. -fdebug-prefix-map=s=y src/a.c"
    assert saphir(line)[1] == '"./a.c" "./a.c"\n'


def test_response_files_keep_any_argument(folder):
    dice = random.Random(7)
    for _ in range(200):
        bodies = ["".join(dice.choices("a \t\n\\'\"$@é", k=dice.randrange(6))) for _ in range(3)]
        words = [f"-DA={body}" for body in bodies]
        quoted = [
            re.sub(r"[\s\\'\"]", r"\\\g<0>", words[0]),
            '"' + re.sub(r'[\\"]', r"\\\g<0>", words[1]) + '"',
            "'" + re.sub(r"[\\']", r"\\\g<0>", words[2]) + "'",
        ]
        (folder / "outer").write_text(f"{quoted[0]}\r\n@inner {quoted[2]}")
        (folder / "inner").write_text(quoted[1])
        assert parse(["@outer"]).options.macros == [("A", body) for body in bodies]


def test_a_response_file_that_names_itself(saphir, write):
    write({"loop": "@loop"})
    assert "too many response files" in saphir("cc @loop")[2]


@needs("ld")
def test_assembly_with_directives(saphir, write):
    text = """#include "value.h"
        #define ENTRY(name) .globl name; name:
        #define LOAD(value, \\
                     register) mov $value, %register  /* ends
                     later */
        # It's a comment, as is
        # 12 of these.
        #ifdef __ASSEMBLER__
        ENTRY(main) LOAD(VALUE,
                         eax)
            jmp 1f
        1:  add $'a' - 96, \\
                %eax
        a$b: ret
        #endif
        .section .note.GNU-stack,"",@progbits
        """
    write({"a.S": text, "value.h": "#define VALUE 41", "bad.S": "#define A 1\n\nnonsense A\n"})
    assert saphir("cc -MMD -Wa,--noexecstack a.S -o program") == (0, "", "")
    assert status_of("./program") == 42
    assert Path("program.d").read_text() == "program: a.S value.h\n"
    assert "bad.S:3: Error" in saphir("cc -c bad.S")[2]


def test_the_assemblers_flags_are_not_dropped(saphir, write):
    write({"a.c": ""})
    assert "cannot honour -Wa,--defsym" in saphir("cc -c -Wa,--defsym,a=1 a.c")[2]


@needs("ld")
@pytest.mark.parametrize(
    "flags",
    ["-static-pie", "-static-libgcc", "-nodefaultlibs -lc", "-fuse-ld=bfd -z now -u main", "-Os"],
)
def test_links_a_partial_link(saphir, write, flags):
    write({"a.c": "char c(void); int main(void) { return c(); }", "b.c": "char c() { return 7; }"})
    assert saphir("cc -r a.c b.c -o both.o") == (0, "", "")
    assert not os.access("both.o", os.X_OK)
    assert saphir(f"cc both.o {flags}") == (0, "", "")
    assert status_of("./a.out") == 7


@needs("ld")
@pytest.mark.parametrize(("flag", "status"), [("-fsigned-char", 0), ("-funsigned-char", 3)])
def test_the_sign_of_char(saphir, write, flag, status):
    text = "#include <limits.h>\nchar c = -1; int main(void) { return (c > 0) + 2 * !CHAR_MIN; }"
    write({"a.c": text})
    assert saphir(f"cc {flag} a.c")[0] == 0
    assert status_of("./a.out") == status


def test_optimizing_for_size(saphir, folder, write):
    write(
        {"a.c": "void f(int *a, int *b, int n) { for (int i = 0; i < n; i++) a[i] += b[i] / 7; }"}
    )
    lines = {level: saphir(f"cc {level} -S a.c -o -")[1].count("\n\t") for level in ("-O2", "-Os")}
    assert lines["-Os"] < lines["-O2"] / 2


@needs("ld")
def test_answers_questions(saphir, write):
    assert re.fullmatch(r"\w+-linux-gnu\n", saphir("cc -dumpmachine")[1])
    assert saphir("cc -dumpfullversion")[1].startswith(saphir("cc -dumpversion")[1].strip() + ".")
    assert os.path.isfile(saphir("cc -print-file-name=libm.so")[1].strip())
    assert os.path.isfile(saphir("cc --print-libgcc-file-name")[1].strip())
    assert saphir("cc -print-file-name=absent") == (0, "absent\n", "")
    assert shutil.which(saphir("cc -print-prog-name=ld")[1].strip())
    assert "\nlibraries: =/" in saphir("cc -print-search-dirs")[1]
    assert "GNU ld" in saphir("cc -Wl,--version")[1]
    assert saphir("cc -v -pthread")[0] == 0
    assert "no input files" in saphir("cc -shared -L. -s")[2]
    assert not os.path.exists("a.out")
    write({"inc/a.c": ""})
    assert "<...> search starts here:\n inc\n" in saphir("cc -E -v -Iinc inc/a.c")[2]


def test_exceptions_are_refused_only_with_a_cleanup(saphir, write):
    write({"a.c": "void g(int *); void f(void) { int a CLEANUP = 1; g(&a); }"})
    assert saphir("cc -c -fexceptions -DCLEANUP= a.c") == (0, "", "")
    line = "cc -c -fexceptions -DCLEANUP=__attribute__((cleanup(g))) a.c"
    assert "cannot honour -fexceptions" in saphir(line)[2]


@pytest.mark.parametrize(
    ("flag", "calls"),
    [("", []), ("-fno-builtin-abs", ["abs"]), ("-ffreestanding", ["abs", "strlen"])],
)
def test_builtins_can_be_turned_off(saphir, write, flag, calls):
    text = """int abs(int); unsigned long strlen(const char *);
        int f(int a) { return abs(a) + strlen("a") + __builtin_labs(a); }"""
    write({"a.c": text})
    assert re.findall(r"call\s+(\w+)", saphir(f"cc -O1 -S -o - {flag} a.c")[1]) == calls


def test_an_object_has_a_largest_size(saphir, write):
    write({"a.c": "char a[1L << 40] = {INDEX 1};", "b.c": "char a[1L << 40];"})
    assert "initialized data exceeds 256 MB" in saphir("cc -c -DINDEX= a.c")[2]
    assert "too large" in saphir("cc -c -DINDEX=[2000000000]= a.c")[2]
    assert saphir("cc -c b.c") == (0, "", "")
