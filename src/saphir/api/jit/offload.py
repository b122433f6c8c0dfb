"""Takes the kernels out of a translation, and compiles them for a device."""

from __future__ import annotations

from saphir.driver.device import compile_device
from saphir.frontend.python.parallel.image import PROVED, Image
from saphir.frontend.python.translation import Translation
from saphir.frontend.python.types import Static
from saphir.ir import ops
from saphir.ir.graph import FALSE, TRUE, Value
from saphir.ir.module import Function, direct_callee
from saphir.ir.offload import Offload
from saphir.ir.types import Signature
from saphir.opt.parallel.extract import Extractor
from saphir.support.options import Context


def compile_kernels(translation: Translation, language: str, context: Context) -> str:
    """Fill in the image that the launches name, and return its text."""
    module, offload = translation.module, Offload(translation.module.name)
    values = [value for block in translation.entry.blocks for value in block.instructions()]
    # A loop's code may have been translated several times, and only the last is still there.
    called = {direct_callee(value) for value in values if value.op is ops.CALL}
    extractor = Extractor(offload)
    for launch, body in translation.kernels.items():
        if launch in called:
            _add_kernel(offload, extractor, body, FALSE)
            if body.entry.params[1].uses:
                _add_kernel(offload, extractor, body, TRUE)
        del module.symbols[body.name]
    extractor.finish()
    if not offload.kernels:
        return ""
    code = compile_device(offload.device, language, context)
    first = next(host for host in translation.hosts if host.function in translation.kernels)
    holder = first.arguments.items[0]
    assert isinstance(holder, Static) and isinstance(holder.value, Image)
    holder.value.text = code.text
    holder.value.symbols = {k.name: code.kernels[k.name].symbol for k in offload.kernels}
    return code.text


def _add_kernel(offload: Offload, extractor: Extractor, body: Function, is_proved: Value) -> None:
    report, _, *captured = [param.type for param in body.entry.params]
    kernel = Function(body.name + PROVED * (is_proved is TRUE), Signature((report, *captured)))
    kernel.attributes.add("kernel")
    kernel.location = body.location
    kernel.restricted = {max(index - 1, 0) for index in body.restricted}
    offload.device.add(kernel)
    offload.kernels.append(kernel)
    first, *others = kernel.new_entry().params
    extractor.copy_body(body, kernel, [first, is_proved, *others])
