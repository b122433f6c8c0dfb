import ctypes
import os
import pickle

import saphir
from saphir.cli.main import main
from saphir.driver import fingerprint
from saphir.driver.cache import Cache, make_key
from tests.api.support import python
from tests.helpers import IS_WINDOWS, needs_posix

SOURCE = "int f(void) { return 42; }"


def test_a_hit_imports_no_compiler(cache):
    code = """if True:
        import saphir, sys
        source = "#include <stdlib.h>\\nvoid g(void) {}"
        source += "int f(int (*h)(void)) { atexit(g); return h(); }"
        assert saphir.compile_c(source).f(lambda: 3) == 3
        compiler = ("saphir.ir", "saphir.frontend", "saphir.opt", "saphir.codegen")
        print(any(name.startswith(compiler) for name in sys.modules))"""
    assert [python(code), python(code)] == ["True\n", "False\n"]


def test_the_key_covers_options_build_and_processor(cache, builds, monkeypatch):
    variants = [{}, {"optimize": 1}, {"defines": {"A": 1}}, {"release_gil": True}, {"name": "a"}]
    for options in variants * 2:
        assert saphir.compile_c(SOURCE, **options).f() == 42
    assert len(builds) == len(variants)
    for count, part in enumerate(["_build", "_processor"], len(variants) + 1):
        assert getattr(fingerprint, part)()
        monkeypatch.setattr(fingerprint, part, list)
        monkeypatch.setattr(fingerprint, "_known", [])
        saphir.compile_c(SOURCE)
        assert len(builds) == count


def test_changed_and_newly_hiding_headers_are_noticed(cache, builds, tmp_path):
    folders = [tmp_path / "near", tmp_path / "far"]
    for folder in folders:
        folder.mkdir()
    for folder, n in [(folders[1], 1), (folders[1], 1), (folders[1], 2), (folders[0], 3)]:
        (folder / "n.h").write_text(f"int n = {n};")
        os.utime(folder / "n.h", (0, 0))
        assert saphir.compile_c("#include <n.h>", include_dirs=folders).n == n
    assert len(builds) == 3


def test_a_pickle_carries_its_headers(cache, builds, tmp_path):
    header = tmp_path / "n.h"
    header.write_text("int n = 1;")
    data = pickle.dumps(saphir.compile_c("#include <n.h>", include_dirs=[tmp_path]))
    header.write_text("int n = 2;")
    assert saphir.compile_c("#include <n.h>", include_dirs=[tmp_path]).n == 2
    header.unlink()
    assert pickle.loads(data).n == 1 and len(builds) == 3


def test_what_is_not_stored(cache, monkeypatch):
    saphir.compile_c("char now[] = __TIME__;")
    saphir.compile_c(SOURCE, cache=False)
    monkeypatch.setenv("SAPHIR_CACHE_MB", "0")
    saphir.compile_c(SOURCE)
    assert not cache.exists()


def test_a_damaged_entry_costs_a_compile(cache, builds):
    saphir.compile_c(SOURCE)
    (entry,) = cache.glob("*.saphir")
    good = entry.read_bytes()
    saphir.compile_c(SOURCE.replace("42", "43"))
    (other,) = set(cache.glob("*.saphir")) - {entry}
    flipped = good.replace(b"\x2a\0\0\0", b"\x2b\0\0\0")
    for count, data in enumerate([b"", good[:-1], flipped, other.read_bytes()], 3):
        entry.write_bytes(data)
        assert saphir.compile_c(SOURCE).f() == 42 and len(builds) == count


@needs_posix
def test_what_others_can_write_is_not_trusted(cache, builds):
    saphir.compile_c(SOURCE)
    (entry,) = cache.glob("*.saphir")
    assert (cache.stat().st_mode & 0o777, entry.stat().st_mode & 0o777) == (0o700, 0o600)
    for count, path in enumerate([entry, cache], 2):
        path.chmod(0o770)
        assert saphir.compile_c(SOURCE).f() == 42 and len(builds) == count


@needs_posix
def test_a_full_or_unusable_cache_costs_a_compile(cache):
    use = f"import saphir; print(saphir.compile_c({SOURCE!r}).f())"
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)); "
    assert python(full + use) == "42\n"
    assert [path.name for path in cache.iterdir()] == ["saphir-tally"]
    assert python(use, SAPHIR_CACHE_DIR=str(cache / "saphir-tally" / "below")) == "42\n"


def test_the_size_is_bounded_and_the_oldest_go(cache, monkeypatch):
    monkeypatch.setenv("SAPHIR_CACHE_MB", "1")
    store = Cache()
    for n in range(100):
        store.put(make_key(n), bytes(50_000))
        assert store.usage()[1] <= store.limit
    assert store.get(make_key(0)) is None and store.get(make_key(99)) == bytes(50_000)


def test_the_command(cache, capsys):
    assert main(["cache"]) == 0 and f"{cache}\nentries  0" in capsys.readouterr().out
    saphir.compile_c(SOURCE)
    (cache / "mine.saphir").touch()
    assert main(["cache"]) == 0 and "entries  1" in capsys.readouterr().out
    assert main(["cache", "clear"]) == 0 and os.listdir(cache) == ["mine.saphir"]
    if IS_WINDOWS:  # Let everyone write.
        security, text = ctypes.c_void_p(), "D:(A;;FA;;;WD)"
        parse = ctypes.windll.advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW
        assert parse(text, 1, ctypes.byref(security), None)
        assert ctypes.windll.advapi32.SetFileSecurityW(str(cache), 4, security)
    else:
        cache.chmod(0o777)
    assert main(["cache"]) == 1 and "other users can write" in capsys.readouterr().err
