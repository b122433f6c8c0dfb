"""The way from a source file to each of the things that can be made of it.

Every stage is imported when it is reached, because start-up is paid once for each file.
"""

from __future__ import annotations

from saphir.driver.limits import compiling
from saphir.frontend.c.preprocessor import list_macros, preprocess, preprocess_to_text, read_source
from saphir.ir.module import Module
from saphir.ir.ops import ASM
from saphir.ir.target import Target
from saphir.support import languages
from saphir.support.options import Context
from saphir.targets import compile_to_assembly, compile_to_object
from saphir.targets import make_target as make_target

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.driver.pool import Pool
    from saphir.objects.model import ObjectFile

# Products: where compilation stops.
PREPROCESSED = "preprocessed"
BARE_PREPROCESSED = "preprocessed, without line markers"
MACROS = "macros"
DEPENDENCIES = "dependencies"  # The headers are only noted, in `Context.files`.
PREPROCESSING = (PREPROCESSED, BARE_PREPROCESSED, MACROS, DEPENDENCIES)
NOTHING = "nothing"  # The source is only checked.
IR = "ir"
PTX = "ptx"
HSAIL = "hsail"
ASSEMBLY = "assembly"
OBJECT = "object"

LARGE_MODULE = 20_000  # Instructions. Below that, workers would cost more than they save.


def read_module(path: str, target: Target, context: Context) -> Module:
    """Turn a file of C, or of IR if its name ends in `.sir`, into an unoptimized module."""
    with compiling:
        context.timers.start("read")
        source = context.files.main = read_source(path)
        if (context.language or languages.language_of(path)) == languages.IR:
            from saphir.ir.parser import parse_module

            return parse_module(source)
        context.timers.start("import")
        from saphir.frontend.c.translate import translate

        context.timers.start("preprocess")
        tokens = preprocess(source, target, context)
        module = translate(tokens, source.name, target, context)
        if context.options.verify:
            from saphir.ir.verifier import verify_module

            context.timers.start("verify")
            verify_module(module)
        return module


def optimized_module(
    path: str, target: Target, context: Context, pool: Pool | None = None
) -> Module:
    """With a `pool`, a large module's late passes are left to the back end's workers."""
    with compiling:
        module = read_module(path, target, context)
        context.timers.start("import")
        from saphir.opt.pipeline import Optimization

        if context.options.offload and module.offload is None:
            from saphir.ir.offload import Offload

            module.offload = Offload(module.name)
        optimization = Optimization(module, target, context)
        if module.offload is not None and module.offload.kernels:
            from saphir.driver.offload import embed_kernels

            embed_kernels(module, module.offload, context)
        # `value_count` includes what has been deleted, but is much quicker than counting.
        if pool and sum([function.value_count for function in module.functions()]) > LARGE_MODULE:
            from saphir.driver.batches import Batches

            batches = Batches(module, optimization, pool, LARGE_MODULE // 4)
            if sum(batches.sizes) > LARGE_MODULE and len(batches.sizes) > 1:
                context.distribute = batches.compile
                return module
        optimization.finish()
        return module


def compile_object(
    path: str, target: Target, context: Context, pool: Pool | None = None
) -> ObjectFile:
    with compiling:
        module = optimized_module(path, target, context, pool)
        context.timers.start("import")
        return compile_to_object(module, target, context)


def compile_file(
    path: str, product: str, target: Target, context: Context, pool: Pool | None = None
) -> bytes:
    """Return the contents of the output file."""
    with compiling:
        if product == OBJECT:
            from saphir.objects.elf import write_elf

            module = optimized_module(path, target, context, pool)
            context.timers.start("import")
            if _needs_assembler(module, target):
                return _assemble(path, compile_to_assembly(module, target, context), context)
            compiled = compile_to_object(module, target, context)
            context.timers.start("write")
            return write_elf(compiled)
        text = _compile_to_text(path, product, target, context, pool)
        return text.encode("utf-8", "surrogateescape")


def _needs_assembler(module: Module, target: Target) -> bool:
    for function in module.functions():
        for block in function.blocks:
            value = block.first
            while value is not None:
                if value.op is ASM and not target.can_encode(value.aux):
                    return True
                value = value.next
    return bool(module.assembly)


def _assemble(path: str, text: str, context: Context) -> bytes:
    from saphir.driver.binutils import assemble
    from saphir.driver.toolchain import Toolchain

    context.timers.start("write")
    data = text.encode("utf-8", "surrogateescape")
    return assemble(path, context.diagnostics, Toolchain(context.options), data)


def _compile_to_text(
    path: str, product: str, target: Target, context: Context, pool: Pool | None
) -> str:
    if product in PREPROCESSING:
        context.timers.start("preprocess")
        source = context.files.main = read_source(path)
        if product == DEPENDENCIES:
            preprocess(source, target, context)
            return ""
        if product == MACROS:
            return list_macros(source, target, context)
        return preprocess_to_text(source, target, context, product == PREPROCESSED)
    if product in (PTX, HSAIL):
        from saphir.driver.offload import kernel_text

        context.options.offload = product
        return kernel_text(read_module(path, target, context), target, context)
    if product == NOTHING:
        read_module(path, target, context)
        return ""
    module = optimized_module(path, target, context, pool if product == ASSEMBLY else None)
    if product == IR:
        from saphir.ir.printer import print_module

        context.timers.start("write")
        return print_module(module)
    context.timers.start("import")
    return compile_to_assembly(module, target, context)
