"""Turns a call of a generated function into a whole program, which `saphir reduce` can take."""

from __future__ import annotations

from saphir.ir.module import Module
from saphir.ir.printer import print_module
from saphir.ir.types import I32, I64, PTR
from tools.fuzz.calls import Call, watched_size
from tools.fuzz.recipes import Build, Recipe

# Memory is written out as it is: the interpreter would take seconds to hash it.
_SUPPORT = """
int printf(const char *, ...);
void exit(int);
long write(int, const void *, unsigned long);
"""
_EXTERNALS = {
    "observe": 'void observe(int n) { printf("%x\\n", n); }',
    "fail": "void fail(int n) { finish(n); }",
    "stop": "void stop(int n) { if (!n) finish(n); }",
}
_C_TYPES = {PTR: "void *", I32: "unsigned", I64: "unsigned long"}


def c_program(source: str, name: str, call: Call) -> str:
    """The call is made through a pointer, so the function is compiled as it was by itself."""
    externals = [external for external in _EXTERNALS if f"{external}(" in source]
    callee = f"__typeof__({name}) *volatile callee = {name};"
    return source + _caller(call, externals, callee, f"double {name}(" in source, 0)


def ir_program(module: Module, name: str, call: Call, recipe: Recipe) -> str:
    """This adds to the module."""
    signature = next(f.signature for f in module.functions() if f.name == name)
    params = ", ".join([_C_TYPES[type] for type in signature.argument_types()])
    callee = (
        f"{_C_TYPES[signature.results[0]]} {name}({params}), (*volatile callee)({params}) = {name};"
    )
    externals = [external for external in _EXTERNALS if external in module.symbols]
    caller = Build(recipe).read(_caller(call, externals, callee, False, watched_size(module)))
    for symbol in caller.symbols.values():
        if symbol.is_defined() or symbol.name not in module.symbols:
            module.symbols[symbol.name] = symbol
    return print_module(module)


def _caller(call: Call, externals: list[str], callee: str, is_double: bool, watched: int) -> str:
    lines = [_SUPPORT]
    names = [f"buffer{index}" for index in range(len(call.buffers))]
    for name, data in zip(names, call.buffers, strict=True):
        text = "".join([f"\\{byte:o}" for byte in data])
        lines.append(f'_Alignas(8) unsigned char {name}[{len(data)}] = "{text}";')
    if watched:
        lines.append(f"extern unsigned char memory[{watched}];")
        names.append("memory")
    shown = [f"write(1, {name}, sizeof {name});" for name in names]
    type, format = ("double", "%a") if is_double else ("unsigned long", "%lx")
    ending = f'printf("{format}\\n", result); {" ".join(shown)} exit(0);'
    lines.append(f"static void finish({type} result) {{ {ending} }}")
    lines += [_EXTERNALS[name] for name in externals]
    arguments = [
        f"{a % (1 << 64)}ul" if isinstance(a, int) else f"(void *)({names[a[0]]} + {a[1]})"
        for a in call.arguments
    ]
    lines += [callee, f"int main(void) {{ finish(callee({', '.join(arguments)})); }}\n"]
    return "\n".join(lines)
