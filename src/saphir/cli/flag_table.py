"""gcc's flags, as data. `flags.py` reads these tables, and holds the few flags that need code.

A flag that only tunes is accepted. One that changes meaning or promises protection is honoured
or refused, never ignored. A flag that is in no table is an error.
"""

from __future__ import annotations

from saphir.frontend.c.words import words

# Flags that set a field of `Options`.

# `-fNAME` sets the field to True, and `-fno-NAME` to False.
TOGGLES = {
    "associative-math": "associative_math",
    "builtin": "builtins",
    "common": "common",
    "data-sections": "data_sections",
    "exceptions": "exceptions",
    "finite-math-only": "finite_math",
    "function-sections": "function_sections",
    "gnu89-inline": "gnu89_inline",
    "hosted": "hosted",
    "math-errno": "math_errno",
    "openmp": "openmp",
    "plt": "plt",
    "preprocessed": "preprocessed",
    "signed-char": "char_is_signed",
    "strict-aliasing": "strict_aliasing",
    "wrapv": "wrap_signed",
}

# The flag gives the field this value.
SWITCHES: dict[str, tuple[str, object]] = {
    "-ansi": ("standard", "c89"),
    "-fPIC": ("pic", True),
    "-fpic": ("pic", True),
    "-fPIE": ("pic", False),
    "-fpie": ("pic", False),
    "-ffreestanding": ("hosted", False),
    "-fno-strict-overflow": ("wrap_signed", True),
    "-fstrict-overflow": ("wrap_signed", False),
    "-funsafe-math-optimizations": ("associative_math", True),
    "-funsigned-char": ("char_is_signed", False),
    "-fno-unsigned-char": ("char_is_signed", True),
    "-fomit-frame-pointer": ("frame_pointer", False),
    "-fno-omit-frame-pointer": ("frame_pointer", True),
    "-fstack-protector": ("stack_protector", "buffers"),
    "-fstack-protector-strong": ("stack_protector", "strong"),
    "-fstack-protector-all": ("stack_protector", "all"),
    "-fstack-protector-explicit": ("stack_protector", "explicit"),
    "-fno-stack-protector": ("stack_protector", ""),
    "-fcf-protection": ("branch_protection", "full"),
    "-fstats": ("statistics", True),
    "-fverify": ("verify", True),
    "-nostdinc": ("standard_headers", False),
    "-trigraphs": ("trigraphs", True),
    "-undef": ("predefines", False),
}

# `FLAG=WORD` gives the field the value of that word.
CHOICES: dict[str, tuple[str, dict[str, object]]] = {
    # "on" allows fusing only within an expression, whose bounds the optimizer does not know.
    "-ffp-contract": ("contract_floats", {"fast": True, "on": False, "off": False}),
    "-fcf-protection": (
        "branch_protection",
        {"full": "full", "branch": "branch", "return": "return", "none": ""},
    ),
    "-foffload": ("offload", {"nvptx-none": "ptx", "hsa": "hsail", "disable": ""}),
    "-fvisibility": (
        "visibility",
        {"default": "default", "hidden": "hidden", "protected": "protected", "internal": "hidden"},
    ),
    "-mprefer-vector-width": ("widest_vector", {"128": 16, "256": 32, "512": 64, "none": 64}),
}

# `FLAG=TEXT` or `FLAG TEXT` gives the field that text.
TEXTS = {
    "-march": "march",
    "--sysroot": "sysroot",
    "--target": "triple",
    "-target": "triple",
}

# The flag's value, joined to it or as the next argument, is appended to the field.
LISTS = {
    "-I": "include_paths",
    "-idirafter": "after_paths",
    "-imacros": "forced_macros",
    "-include": "forced_includes",
    "-iquote": "quote_paths",
    "-isystem": "system_paths",
    "--embed-dir": "embed_paths",
}

# `-fno-NAME` disables these passes, and `-fNAME` enables them again.
PASSES = {
    "tree-vectorize": ("vectorize", "slp"),
    "tree-loop-vectorize": ("vectorize",),
    "tree-slp-vectorize": ("slp",),
    "tree-loop-distribute-patterns": ("memory-idioms",),
    "unroll-loops": ("unroll-partly",),
    "inline": ("inline",),
}

# Flags that start so are collected in `Options.warning_flags`.
FOR_DIAGNOSTICS = (
    *("-W", "-pedantic", "-fmax-errors=", "-ferror-limit=", "-fdiagnostics-", "-fno-diagnostics-"),
    *("-fcolor-diagnostics", "-fno-color-diagnostics"),
)

# Flags for the driver.

# Their meaning does not depend on their order. `Request.modes` collects them.
MODES = words(
    """--emit=ptx --emit=hsail
    -E -fsyntax-only --emit=ir -S -c -P -dM -dD -M -MM -MD -MMD -MG -MP -H -v -w -ftime-report
    -shared -static -static-pie -r -nostdlib -nostartfiles -nodefaultlibs -nolibc -static-libgcc
    -shared-libgcc"""
)

# Each becomes these arguments of the linker.
LINKER_SWITCHES = {
    "-rdynamic": "--export-dynamic",
    "-export-dynamic": "--export-dynamic",
    "-s": "--strip-all",
    "-symbolic": "-Bsymbolic",
}

# Each is passed to the linker, with its value.
LINKER_VALUED = ("-L", "-l", "-T", "-u", "-z", "-e")

# Questions, which are answered in place of compiling. Some take `=NAME`.
QUERIES = words(
    """--help --version -dumpmachine -dumpversion -dumpfullversion -print-search-dirs
    -print-libgcc-file-name -print-file-name -print-prog-name -print-multiarch -print-multi-lib
    -print-multi-directory -print-multi-os-directory -print-sysroot"""
)

# Flags without effect.

# These ask for what saphir does anyway, or allow something without demanding it.
ACCEPTED = words(
    """-pipe -Qunused-arguments -no-canonical-prefixes -m64 -mcmodel=small -mfpmath=sse -mabi=sysv
    -masm=att -mred-zone -mno-red-zone -mvzeroupper -mieee-fp -mlong-double-80
    -momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer -maccumulate-outgoing-args
    -fno-pic -fno-PIC -fno-pie -fno-PIE -fstack-clash-protection -fno-stack-clash-protection
    -fno-signed-zeros -fno-trapping-math -fno-rounding-math -fno-signaling-nans
    -fno-non-call-exceptions -fno-trapv -fno-short-enums -fno-short-wchar
    -fno-pack-struct -fsigned-bitfields -fno-unsigned-bitfields -fdollars-in-identifiers
    -fextended-identifiers -fasm -fexcess-precision=standard -fexcess-precision=fast
    -finput-charset=UTF-8 -finput-charset=utf-8 -fexec-charset=UTF-8 -fexec-charset=utf-8
    -ftrivial-auto-var-init=uninitialized
    -fzero-call-used-regs=skip -fvisibility-inlines-hidden -fpch-preprocess -fpch-deps"""
)

# `-fNAME`, `-fno-NAME` and `-fNAME=VALUE` tune the code or the messages, and change no meaning.
TUNING = words(
    """asynchronous-unwind-tables unwind-tables dwarf2-cfi-asm delete-null-pointer-checks
    semantic-interposition ident lto fat-lto-objects use-linker-plugin whole-program openmp-simd
    reciprocal-math cx-limited-range optimize-sibling-calls optimize-strlen expensive-optimizations
    strength-reduce merge-constants merge-all-constants jump-tables crossjumping peel-loops
    unswitch-loops unroll-all-loops split-loops split-paths split-wide-types tracer web
    rename-registers prefetch-loop-arrays predictive-commoning vect-cost-model simd-cost-model
    guess-branch-probability caller-saves code-hoisting defer-pop partial-inlining early-inlining
    indirect-inlining if-conversion if-conversion2 peephole peephole2 thread-jumps ivopts
    store-merging shrink-wrap move-loop-invariants modulo-sched devirtualize conserve-stack
    tls-model strict-enums strict-flex-arrays aggressive-loop-optimizations finite-loops
    allow-store-data-races isolate-erroneous-paths-dereference random-seed working-directory
    var-tracking var-tracking-assignments debug-types-section eliminate-unused-debug-types
    eliminate-unused-debug-symbols verbose-asm record-gcc-switches message-length show-column
    tabstop track-macro-expansion permissive caret-diagnostics profile-use
    profile-correction"""
)
# The same, for every name that starts so.
TUNING_FAMILIES = (
    *("align-", "gcse", "graphite", "inline-", "ipa-", "ira-", "loop-", "lto-"),
    *("reorder-", "sched", "tree-"),
)
ACCEPTED_PREFIXES = ("-mtune=", "-mtls-dialect=")

# Flags that saphir knows and cannot honour, by what they ask for. `-fno-NAME` takes one back.
REFUSED = {
    "this defence of branches": "-mbranch-protection -mindirect-branch -mfunction-return",
    "this kind of hardening": "-fhardened -ftrivial-auto-var-init -fzero-call-used-regs",
    "traps on overflow": "-ftrapv",
    "floats that follow the rounding mode or keep every exception": (
        "-frounding-math -fsignaling-nans -ftrapping-math -mfpmath -ffloat-store"
    ),
    "another layout of types": (
        "-fshort-enums -fshort-wchar -fpack-struct -funsigned-bitfields -mms-bitfields"
    ),
    "another character set than UTF-8": "-finput-charset -fexec-charset -fwide-exec-charset",
    "profiling or coverage": (
        "-p -pg --coverage -fprofile-arcs -fprofile-generate -ftest-coverage -finstrument-functions"
    ),
    "32-bit code": "-m32 -mx32 -m16",
    "another code model or calling convention": "-mcmodel -mabi -fsplit-stack -mgeneral-regs-only",
    "traditional preprocessing": "-traditional -traditional-cpp",
    "comments in preprocessed text": "-C -CC",
}
