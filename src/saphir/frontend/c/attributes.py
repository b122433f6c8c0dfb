"""GNU attributes: which ones saphir honours, ignores and refuses."""

from __future__ import annotations

from saphir.frontend.c.words import words

# These become attributes of the IR's function, under the same name.
OF_FUNCTIONS = words(
    "always_inline cold const constructor destructor malloc no_stack_protector noinline noreturn "
    "pure returns_twice"
)
HONOURED = OF_FUNCTIONS | words(
    "alias aligned cleanup common gnu_inline may_alias mode nocommon noipa packed section target "
    "no_sanitize no_sanitize_undefined stack_protect transparent_union used vector_size "
    "visibility weak weakref"
)
# These steer warnings. Each is kept under the name on the right.
FOR_WARNINGS = {name: name for name in words("deprecated format unused warn_unused_result")} | {
    "maybe_unused": "unused",
    "nodiscard": "warn_unused_result",
}
# These only tune the code or ask for warnings, so a program means the same without them.
IGNORED = words(
    "access alloc_align alloc_size artificial assume assume_aligned cdecl cf_check deprecated "
    "designated_init error externally_visible fallthrough fastcall fd_arg fd_arg_read fd_arg_write "
    "flatten format format_arg gcc_struct hot leaf maybe_unused no_address_safety_analysis no_icf "
    "no_instrument_function no_profile_instrument_function no_reorder "
    "no_sanitize_address no_sanitize_coverage no_sanitize_thread "
    "no_split_stack no_stack_limit nocf_check noclone nodiscard nonnull "
    "nonstring noplt nothrow optimize regparm reproducible returns_nonnull sentinel simd stdcall "
    "sysv_abi target_clones tls_model unavailable uninitialized unsequenced unused "
    "warn_if_not_aligned warn_unused warn_unused_result warning"
)
# Ignoring one of these would change what the program does, or drop a protection.
UNSUPPORTED = words(
    "address_space copy ext_vector_type force_align_arg_pointer function_return hardbool ifunc "
    "indirect_branch interrupt ms_abi ms_hook_prologue ms_struct musttail naked "
    "no_caller_saved_registers noinit overloadable patchable_function_entry persistent "
    "preserve_all preserve_most regcall retain scalar_storage_order strub symver "
    "vectorcall zero_call_used_regs"
)
# C23's own, which `[[...]]` takes without a prefix.
STANDARD = words(
    "_Noreturn deprecated fallthrough maybe_unused nodiscard noreturn reproducible unsequenced"
)


def canonical_name(name: str) -> str:
    """`__packed__` is another spelling of `packed`."""
    return name[2:-2] if name.startswith("__") and name.endswith("__") else name


def is_known_attribute(name: str) -> bool:
    """Answer `__has_attribute`."""
    name = canonical_name(name)
    return name in HONOURED or name in IGNORED


def standard_version(name: str) -> int:
    """Answer `__has_c_attribute`. The name may have a prefix, as in `gnu::packed`."""
    prefix, _, name = name.rpartition("::")
    if prefix:
        return int(canonical_name(prefix) == "gnu" and is_known_attribute(name))
    return 202311 if canonical_name(name) in STANDARD else 0
