"""Source as editors save it."""

import pytest

SOURCE = """/* café */
#define SUM(a, b) \\
    a + b
#if SUM(1, 1) == 2 // naïve
SUM(2, 3) __LINE__
#endif
#include "b.h"
__LINE__
"""
SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 3).encode(),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "no final newline": lambda text: text.rstrip().encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
    "Ctrl-Z": lambda text: text.encode() + b"\x1a",
}


@pytest.mark.parametrize("form", SAVED)
def test_reads_the_same(saphir, folder, form):
    (folder / "a.c").write_bytes(SAVED[form](SOURCE))
    (folder / "b.h").write_bytes(SAVED[form]("#if 1\nb\n#endif // à\n"))
    status, text, messages = saphir("cc -E -P a.c")
    assert (status, text.split(), messages) == (0, ["2", "+", "3", "5", "b", "8"], "")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("int\xa0a;".encode(), "1:4: error: stray character U+00A0"),
        (b"int a;\0", "1:7: error: stray character U+0000"),
        ("int café;".encode("latin-1"), "1:8: error: stray byte 0xe9, which is not UTF-8"),
        ("int a;".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_names_what_it_cannot_read(saphir, folder, data, message):
    (folder / "a.c").write_bytes(data)
    assert message in saphir("cc -fsyntax-only a.c")[2]
