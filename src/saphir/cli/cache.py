"""`saphir cache`: show or empty the cache that `compile_c` and `compile_ir` fill."""

from __future__ import annotations

from saphir.driver.cache import Cache
from saphir.support.diagnostics import CompileError

_HELP = """\
usage: saphir cache [clear]

Show the folder and the size of the cache of code that was compiled from Python, or empty it.

  SAPHIR_CACHE_DIR   the folder
  SAPHIR_CACHE_MB    the limit in MiB; 0 turns the cache off"""


def cache(arguments: list[str]) -> int:
    if "--help" in arguments:
        print(_HELP)
        return 0
    if arguments not in ([], ["clear"]):
        raise CompileError(f"`saphir cache` takes only 'clear', not '{' '.join(arguments)}'")
    store = Cache()
    try:
        if arguments:
            store.clear()
        entries, size = store.usage()
    except FileNotFoundError:
        entries = size = 0
    except OSError as error:
        raise CompileError(f"cannot use the cache {store.folder}: {error.strerror}") from None
    print(f"folder   {store.folder}")
    print(f"entries  {entries}")
    print(f"size     {size / (1 << 20):.1f} of {store.limit >> 20} MiB")
    return 0
