"""The C library's headers parse, whatever features a program asks of them."""

import pytest

from saphir.frontend.c.preprocessor import preprocess, preprocess_to_text
from saphir.frontend.c.translate import translate
from saphir.support.diagnostics import CompileError
from saphir.support.location import Source
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64
from tests.frontend.c.support import lower
from tests.helpers import needs_x86_64

HEADERS = """
    alloca arpa/inet assert complex ctype dirent dlfcn errno fcntl fenv float getopt glob inttypes
    limits link locale math netdb poll pthread pwd regex sched semaphore setjmp signal stdalign
    stdarg stdbool stddef stdint stdio stdlib stdnoreturn string strings sys/ioctl sys/mman
    sys/resource sys/socket sys/stat sys/time sys/wait termios threads time uchar unistd wchar
    wctype
"""


@needs_x86_64
@pytest.mark.parametrize(
    ("standard", "level", "macros"),
    [("gnu17", 2, [("_GNU_SOURCE", "1")]), ("c11", 0, []), ("gnu89", 2, [])],
)
def test_headers_parse_and_add_only_what_is_used(standard, level, macros):
    includes = "".join(f"#include <{name}.h>\n" for name in HEADERS.split())
    code = "int f(struct sockaddr *address) { return bind(0, address, sizeof(struct stat)); }"
    context = Context(Options(level))
    module = lower(includes + code, context, standard=standard, macros=macros)
    assert list(module.symbols) == ["f", "bind"]
    assert context.diagnostics.warnings == []
    # As the user's own text, even the prototypes that nothing uses are parsed.
    text = preprocess_to_text(Source("test.c", includes + code), X86_64("x86-64"), context, False)
    assert list(lower(text, context, macros=[]).symbols) == ["f", "bind"]


def test_only_prototypes_that_nothing_could_need_are_skipped(tmp_path):
    (tmp_path / "library.h").write_text("""
        extern const char *unused(not_a_type x) __attribute__((pure)) __attribute__((cold));
        extern int first(void), second(double);
        extern long (variable);
        extern struct tag *maker(void);
        extern int taker(struct tag *);
        extern short used(short);
    """)
    code = """#include <library.h>
        struct tag { int member; } object;
        int f(void) { return second(1) + variable + taker(&object) + used(2); }
    """
    target, context = X86_64("x86-64"), Context()
    target.system_include_paths = [str(tmp_path)]
    tokens = preprocess(Source("test.c", code), target, context)
    module = translate(tokens, "test.c", target, context)
    assert set(module.symbols) == {"object", "f", "second", "variable", "taker", "used"}
    assert context.diagnostics.warnings == []
    with pytest.raises(CompileError, match="not_a_type"):
        lower(code, include_paths=[str(tmp_path)])
