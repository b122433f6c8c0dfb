"""`CC=saphir-cc pip install --no-binary`. These download from the package index.

Some packages fall back to pure Python in silence, so each check names the compiled module.
"""

import shlex
import shutil
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.projects

# By requirement: a compiled module, and a check of it as `module`.
CHECKS = {
    "markupsafe==3.0.2": (
        "markupsafe._speedups",
        "assert module._escape_inner('<é&€>😀' * 9) == '&lt;é&amp;€&gt;😀' * 9",
    ),
    "simplejson==3.20.1": (
        "simplejson._speedups",
        """import json, simplejson
assert simplejson.scanner.make_scanner is module.make_scanner
assert simplejson.encoder.c_make_encoder is module.make_encoder
value = {'a': [1, -2.5e-7, None, 10**30], 'é\\n😀': {'b': True}}
assert simplejson.dumps(value) == json.dumps(value)
assert simplejson.loads(json.dumps(value)) == value""",
    ),
    "bitarray==3.0.0": (
        "bitarray._bitarray",
        "import bitarray, bitarray._util; assert bitarray.test(verbosity=0).wasSuccessful()",
    ),
    "lz4==4.4.4": (
        "lz4.frame._frame",
        """import lz4.block, lz4.frame
for level in (0, 9):
    packed = lz4.frame.compress(data, compression_level=level, content_checksum=True)
    assert len(packed) < len(data) * 0.9 and lz4.frame.decompress(packed) == data
assert lz4.block.decompress(lz4.block.compress(data)) == data""",
    ),
    "zstd==1.5.7.2": (
        "zstd",
        """for level in (1, 3, 9, 19):
    packed = module.compress(data, level)
    assert len(packed) < len(data) / 2 and module.decompress(packed) == data""",
    ),
    "./cython": (
        "sieve",
        """assert sum(module.Sieve(1000).primes()) == 76127
import unittest
unittest.TestCase().assertRaisesRegex(ValueError, '1 is below', module.Sieve, 1)""",
    ),
}


@pytest.mark.parametrize("requirement", CHECKS, ids=lambda text: text.strip("./").split("=")[0])
def test_builds_a_working_extension(shell, tmp_path, requirement):
    name, check = CHECKS[requirement]
    shutil.copytree(Path(__file__).parent / "cython", tmp_path / "cython")
    python, package = shlex.quote(sys.executable), name.partition(".")[0]
    install = f"install --no-cache-dir --no-deps --no-binary {package} --target site"
    shell(f"{python} -m pip {install} {requirement}", LDSHARED="saphir-cc -shared")
    (tmp_path / "site" / "check.py").write_text(
        f"import {name} as module\n"
        "assert module.__file__.endswith('.so')\n"
        "data = b' '.join(b'%d' % (n * n % 977) for n in range(100_000))\n"
        f"{check}\nprint('\\n' + module.__file__)\n"
    )
    compiled = shell(f"{python} site/check.py").splitlines()[-1]
    assert compiled.startswith(str(tmp_path))
    # With `-g`, which Python's own flags have, the compiler signs its work.
    assert b"saphir" in Path(compiled).read_bytes()
