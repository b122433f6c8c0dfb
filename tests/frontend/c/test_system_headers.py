"""The C library's headers parse, whatever features a program asks of them."""

import pytest

from saphir.support.options import Context, Options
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
