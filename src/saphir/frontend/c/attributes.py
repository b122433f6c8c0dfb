"""GNU attributes: which ones saphir honours, ignores and refuses."""

from __future__ import annotations

from saphir.frontend.c.words import words

# These become attributes of the IR's function, under the same name.
OF_FUNCTIONS = words(
    "always_inline cold const constructor destructor malloc noinline noreturn pure returns_twice"
)
HONOURED = OF_FUNCTIONS | words(
    "aligned gnu_inline may_alias mode noipa packed section transparent_union used visibility weak"
)
# These only tune the code or ask for warnings, so a program means the same without them.
IGNORED = words(
    "access alloc_align alloc_size artificial assume_aligned cdecl common deprecated "
    "designated_init error externally_visible fallthrough flatten format format_arg gcc_struct hot "
    "leaf maybe_unused no_icf no_instrument_function no_profile_instrument_function no_reorder "
    "no_sanitize no_sanitize_address no_sanitize_thread no_sanitize_undefined no_split_stack "
    "no_stack_protector noclone nocommon nodiscard nonnull nonstring noplt nothrow optimize retain "
    "returns_nonnull sentinel simd stack_protect sysv_abi target tls_model unavailable unused "
    "warn_if_not_aligned warn_unused_result warning"
)
# Ignoring one of these would change what the program does.
UNSUPPORTED = words(
    "alias cleanup copy ext_vector_type ifunc interrupt ms_abi ms_struct naked "
    "scalar_storage_order symver vector_size weakref"
)


def canonical_name(name: str) -> str:
    """`__packed__` is another spelling of `packed`."""
    return name[2:-2] if name.startswith("__") and name.endswith("__") else name


def is_known_attribute(name: str) -> bool:
    """Answer `__has_attribute`."""
    name = canonical_name(name)
    return name in HONOURED or name in IGNORED
