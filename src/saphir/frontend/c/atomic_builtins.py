"""The names of the `__atomic` and `__sync` builtins, with what each does and takes."""

from __future__ import annotations

import re

# Each has an operation, and a letter for each argument:
#   p  the atomic object's address     v  a value of its type      i  the address of such a value
#   e  the address of the expected value                           r  the address for the result
#   o  a memory order                  x  one that only tunes      n  a size
_BUILTINS = {
    "__atomic_load_n": ("load", "po"),
    "__atomic_load": ("load", "pro"),
    "__atomic_store_n": ("store", "pvo"),
    "__atomic_store": ("store", "pio"),
    "__atomic_exchange_n": ("fetch xchg", "pvo"),
    "__atomic_exchange": ("fetch xchg", "piro"),
    "__atomic_compare_exchange_n": ("compare", "pevxoo"),
    "__atomic_compare_exchange": ("compare", "peixoo"),
    "__atomic_test_and_set": ("set", "po"),
    "__atomic_clear": ("clear", "po"),
    "__atomic_thread_fence": ("fence", "o"),
    "__atomic_signal_fence": ("barrier", "o"),
    "__atomic_always_lock_free": ("lock free", "nx"),
    "__atomic_is_lock_free": ("lock free", "nx"),
    "__sync_bool_compare_and_swap": ("swap bool", "pvv"),
    "__sync_val_compare_and_swap": ("swap value", "pvv"),
    "__sync_lock_test_and_set": ("fetch xchg", "pv"),
    "__sync_lock_release": ("release", "p"),
    "__sync_synchronize": ("fence", ""),
    # For <stdatomic.h>, whose pointers step by elements and not by bytes.
    "__saphir_atomic_fetch_add": ("step add", "pvo"),
    "__saphir_atomic_fetch_sub": ("step sub", "pvo"),
}
for _name in ("add", "sub", "and", "or", "xor", "nand"):
    _BUILTINS[f"__atomic_fetch_{_name}"] = f"fetch {_name}", "pvo"
    _BUILTINS[f"__atomic_{_name}_fetch"] = f"update {_name}", "pvo"
    _BUILTINS[f"__sync_fetch_and_{_name}"] = f"fetch {_name}", "pv"
    _BUILTINS[f"__sync_{_name}_and_fetch"] = f"update {_name}", "pv"


def find(name: str) -> tuple[str, str, int] | None:
    """Return the operation, the letters, and the size that ends a name like `__atomic_load_4`."""
    sized = re.fullmatch(r"(.*)_(1|2|4|8|16)", name)
    found = _BUILTINS.get(f"{sized[1]}_n") or _BUILTINS.get(sized[1]) if sized else None
    found = found or _BUILTINS.get(name)
    return None if found is None else (found[0], found[1], int(sized[2]) if sized else 0)
