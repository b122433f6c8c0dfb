"""The preprocessor's main loop, which obeys directives and hands on the text between them."""

from __future__ import annotations

import re

from saphir.frontend.c.literals import string_value
from saphir.frontend.c.preprocessor.computed import ComputedMacros
from saphir.frontend.c.preprocessor.conditions import evaluate_condition
from saphir.frontend.c.preprocessor.expander import Builtin, Expander
from saphir.frontend.c.preprocessor.includes import Header, HeaderSearch, header_name
from saphir.frontend.c.preprocessor.lexer import PAINTED, Lexer, PPToken, unquote
from saphir.frontend.c.preprocessor.macros import Macro, read_definition
from saphir.frontend.c.preprocessor.predefined import is_strict, predefined_macros
from saphir.frontend.c.preprocessor.source import LogicalSource
from saphir.frontend.c.tokens import IDENTIFIER, PRAGMA, STRING
from saphir.ir.target import Target
from saphir.support.diagnostics import CompileError
from saphir.support.location import Location, Source
from saphir.support.options import Context

_HASH = r"\n[ \t\f\v\r]*+(?:\#(?!\#)|%:(?!%:))[ \t\f\v\r]*+"
_DIRECTIVE = re.compile(_HASH + r"(\w*)[ \t\f\v\r]*+(.*)")
_CONDITIONAL = re.compile(_HASH + r"(?:(if|elif)(?:n?def)?|(else|endif))\b")
_HEADER_NAME = re.compile(r'<[^>]*>|"[^"]*"')
_STRING_PRAGMA = re.compile(r'(push_macro|pop_macro|GCC warning|GCC error) ?\(? ?(".*") ?\)?')

_DEEPEST_INCLUDE = 200


class _Directive(Location):
    """One directive, placed at its name. Its operands run from `start` to `end`."""

    __slots__ = ("end", "name", "operands", "start")

    def __init__(self, source: Source, match: re.Match[str]) -> None:
        self.source = source
        self.offset = match.start(1)
        self.name: str = match[1]
        self.operands: str = match[2].rstrip()
        self.start, self.end = match.span(2)

    def at_operands(self) -> Location:
        return Location(self.source, self.start)


class _Conditional:
    """An `#if` that has not met its `#endif`."""

    __slots__ = ("guard", "has_else", "is_taken", "opening")

    def __init__(self, opening: _Directive) -> None:
        self.opening = opening
        self.is_taken = False  # One of its groups has been chosen.
        self.has_else = False
        self.guard = ""  # Its macro, while it looks like an include guard.


class _OpenFile:
    __slots__ = ("conditionals", "first", "header", "last", "position", "source")

    def __init__(self, header: Header, source: LogicalSource) -> None:
        self.header = header
        self.source = source
        self.position = 0
        self.conditionals: list[_Conditional] = []
        # Where the file's text starts and ends, white space aside.
        self.first = len(source.text) - len(source.text.lstrip())
        self.last = len(source.text.rstrip())


class Preprocessor:
    """Preprocesses one translation unit."""

    def __init__(self, target: Target, context: Context) -> None:
        options = context.options
        self.main_name = ""
        self.files = context.files
        self._target = target
        self._context = context
        self._is_strict = is_strict(options)
        self._lexer = Lexer()
        self._expander = Expander(self._lexer, self._read_text, self._is_strict)
        self._macros = self._expander.macros
        self._macros["_Pragma"] = Builtin("_Pragma", self._pragma_operator)
        self._computed = ComputedMacros(self, self._expander)
        self._search = HeaderSearch(self.files, options.include_paths, target.system_include_paths)
        self._files: list[_OpenFile] = []
        self._pushed_macros: dict[str, list[Macro | None]] = {}
        self._handlers = {
            name: handler
            for names, handler in (
                ("define", self._define),
                ("undef", self._undef),
                ("if ifdef ifndef", self._if),
                ("elif elifdef elifndef else", self._else),
                ("endif", self._endif),
                ("include include_next", self._include),
                ("line", self._line),
                ("error warning", self._report),
            )
            for name in names.split()
        }

    def run(self, source: Source) -> list[PPToken]:
        self.main_name = source.name
        self._open(Header(source.name), source)
        # A `.i` file has been preprocessed already: a name that survived is not a macro.
        if not source.name.endswith(".i"):
            self._open_predefinitions()
        return self._expander.expand_file()

    def include_level(self) -> int:
        return len(self._files) - 1

    def find_header(self, name: str, is_next: bool) -> Header | None:
        return self._search.find(name, self._files[-1].header, is_next)

    def _open(self, header: Header, source: Source) -> None:
        logical = LogicalSource(source, self._is_strict)
        logical.is_system = header.is_system
        self._files.append(_OpenFile(header, logical))

    def _open_predefinitions(self) -> None:
        """Put definitions on top of the stack of files, so that they are read first."""
        options = self._context.options
        for name, body in reversed(options.macros):
            line = f"#undef {name}" if body is None else f"#define {name} {body}"
            self._open(Header(""), Source("<command-line>", line.partition("\n")[0]))
        macros = predefined_macros(self._target, options)
        text = "\n".join([f"#define {name} {body}" for name, body in macros.items()])
        self._open(Header("", is_system=True), Source("<built-in>", text))

    def _read_text(self) -> list[PPToken]:
        """Obey directives up to the next run of tokens, and return it. It is empty at the end."""
        while self._files:
            file = self._files[-1]
            source = file.source
            match = _DIRECTIVE.search(source.text, file.position)
            end = len(source.text) if match is None else match.start()
            if end > file.position and not source.text[file.position : end].isspace():
                tokens = self._lexer.tokenize(source, file.position, end)
                file.position = end
                if tokens:
                    return tokens
            if match is None:
                if file.conditionals:
                    opening = file.conditionals[-1].opening
                    raise CompileError(f"unterminated #{opening.name}", opening)
                self._files.pop()
                continue
            file.position = match.end()
            directive = _Directive(source, match)
            handler = self._handlers.get(directive.name)
            if handler is not None:
                handler(file, directive)
            elif tokens := self._obey_rare_directive(file, directive):
                return tokens
        return []

    def _obey_rare_directive(self, file: _OpenFile, directive: _Directive) -> list[PPToken]:
        if directive.name == "pragma":
            return self._pragma(directive.operands, directive)
        if directive.name.isdigit():
            # `# 12 "name.c" 1` is what `-E` writes, and may end in flags.
            tokens = self._lexer.tokenize(file.source, directive.offset, directive.end)
            self._renumber(file, directive, tokens[:2])
        elif directive.name not in ("ident", "sccs") and (directive.name or directive.operands):
            name = directive.name or directive.operands
            raise CompileError(f"invalid preprocessing directive #{name}", directive)
        return []

    def _operands(self, file: _OpenFile, directive: _Directive) -> list[PPToken]:
        return self._lexer.tokenize(file.source, directive.start, directive.end)

    def _warn(self, file: _OpenFile, message: str, location: Location) -> None:
        if not file.header.is_system:
            self._context.diagnostics.warn(message, location)

    # Macros.

    def _define(self, file: _OpenFile, directive: _Directive) -> None:
        macro = read_definition(file.source, directive.start, directive.end, self._lexer)
        if not file.header.is_system:
            # Only a body with an operator in it can be wrong, used or not.
            if "#" in directive.operands or "__VA_OPT__" in directive.operands:
                macro.read_body(self._lexer)
            old = self._macros.get(macro.name)
            if old is not None and not macro.is_same_as(old, self._lexer):
                self._warn(file, f"'{macro.name}' redefined", directive.at_operands())
        self._macros[macro.name] = macro

    def _undef(self, file: _OpenFile, directive: _Directive) -> None:
        self._macros.pop(self._macro_name(file, directive), None)

    def _macro_name(self, file: _OpenFile, directive: _Directive) -> str:
        if directive.operands.isidentifier():
            return directive.operands
        tokens = self._operands(file, directive)
        if not tokens or tokens[0].kind != IDENTIFIER:
            raise CompileError(f"#{directive.name} needs a macro name", directive.at_operands())
        if len(tokens) > 1:
            self._warn(file, f"extra tokens after #{directive.name}", tokens[1])
        return tokens[0].text

    # Conditional inclusion.

    def _if(self, file: _OpenFile, directive: _Directive) -> None:
        conditional = _Conditional(directive)
        if directive.name == "ifndef" and directive.offset == file.first + 1:
            conditional.guard = directive.operands
        file.conditionals.append(conditional)
        self._enter_group(file, directive, conditional)

    def _else(self, file: _OpenFile, directive: _Directive) -> None:
        conditional = self._innermost(file, directive)
        if conditional.has_else:
            raise CompileError(f"#{directive.name} after #else", directive)
        conditional.has_else = directive.name == "else"
        conditional.guard = ""
        self._enter_group(file, directive, conditional)

    def _endif(self, file: _OpenFile, directive: _Directive) -> None:
        guard = self._innermost(file, directive).guard
        file.conditionals.pop()
        if directive.end >= file.last and guard:
            file.header.guard = guard

    def _innermost(self, file: _OpenFile, directive: _Directive) -> _Conditional:
        if not file.conditionals:
            raise CompileError(f"#{directive.name} without #if", directive)
        return file.conditionals[-1]

    def _enter_group(
        self, file: _OpenFile, directive: _Directive, conditional: _Conditional
    ) -> None:
        if not conditional.is_taken and self._holds(file, directive):
            conditional.is_taken = True
        else:
            file.position = _end_of_group(file.source.text, file.position)

    def _holds(self, file: _OpenFile, directive: _Directive) -> bool:
        name = directive.name
        if name == "else":
            return True
        if name.endswith("def"):
            return (self._macro_name(file, directive) in self._macros) != name.endswith("ndef")
        self._macros["defined"] = self._computed.defined
        tokens = self._expander.expand(self._operands(file, directive))
        del self._macros["defined"]
        end = Location(file.source, directive.start + len(directive.operands))
        return evaluate_condition(tokens, end, self._target.char_is_signed)

    # Headers.

    def _include(self, file: _OpenFile, directive: _Directive) -> None:
        location = directive.at_operands()
        if match := _HEADER_NAME.match(directive.operands):
            name = match[0]
            if name != directive.operands:
                self._warn(file, f"extra tokens after #{directive.name}", location)
        else:
            name = header_name(self._expander.expand(self._operands(file, directive)), location)
        header = self.find_header(name, directive.name == "include_next")
        if header is None:
            raise CompileError(f"cannot find the header {name}", location)
        if header.guard in self._macros or self._search.is_included_once(header):
            return
        if len(self._files) > _DEEPEST_INCLUDE:
            raise CompileError(f"#include nested more than {_DEEPEST_INCLUDE} deep", location)
        self._open(header, self.files.read(header.path, location))

    # Line numbers and messages.

    def _line(self, file: _OpenFile, directive: _Directive) -> None:
        self._renumber(file, directive, self._expander.expand(self._operands(file, directive)))

    def _renumber(self, file: _OpenFile, directive: _Directive, tokens: list[PPToken]) -> None:
        if not tokens or not re.fullmatch("0*[0-9]{1,10}", tokens[0].text):
            raise CompileError("#line needs a line number", directive.at_operands())
        name = None
        if len(tokens) > 1:
            if len(tokens) > 2 or tokens[1].text[0] != '"':
                raise CompileError("expected a file name in quotes after #line", tokens[1])
            name = string_value([tokens[1]])[0].decode("utf-8", "surrogateescape")
        file.source.renumber(directive.end, name, int(tokens[0].text[-10:]))

    def _report(self, file: _OpenFile, directive: _Directive) -> None:
        message = " ".join([f"#{directive.name}", *directive.operands.split()])
        if directive.name == "error":
            raise CompileError(message, directive)
        self._context.diagnostics.warn(message, directive)

    # Pragmas.

    def _pragma_operator(self, name: PPToken, stack: list[PPToken]) -> list[PPToken]:
        if self._expander.depth:
            return [name]  # Within an argument, it waits until the replacement is rescanned.
        operand = self._expander.expand(self._expander.read_operand(name, stack))
        if len(operand) != 1 or operand[0].kind != STRING:
            raise CompileError("'_Pragma' takes one string literal", name)
        return self._pragma(unquote(operand[0].text), name)

    def _pragma(self, text: str, location: Location) -> list[PPToken]:
        """Obey a pragma that is meant for the preprocessor, or make a token of any other."""
        text = text.strip()
        words = " ".join(text.split())
        if words == "once":
            self._search.include_once(self._files[-1].header)
        elif words == "GCC system_header":
            self._files[-1].header.is_system = True
        elif match := _STRING_PRAGMA.fullmatch(words):
            self._obey_string_pragma(match[1], unquote(match[2]), location)
        elif text:
            return [PPToken(PRAGMA, text, location.source, location.offset, PAINTED)]
        return []

    def _obey_string_pragma(self, pragma: str, operand: str, location: Location) -> None:
        if pragma == "GCC error":
            raise CompileError(operand, location)
        if pragma == "GCC warning":
            self._context.diagnostics.warn(operand, location)
        elif pragma == "push_macro":
            self._pushed_macros.setdefault(operand, []).append(self._macros.get(operand))
        elif self._pushed_macros.get(operand):
            self._macros.pop(operand, None)
            macro = self._pushed_macros[operand].pop()
            if macro is not None:
                self._macros[operand] = macro


def _end_of_group(text: str, position: int) -> int:
    """Find the `#elif`, `#else` or `#endif` that ends the group which starts at `position`."""
    nesting = 0
    for match in _CONDITIONAL.finditer(text, position):
        name = match[1] or match[2]
        if name == "if":
            nesting += 1
        elif nesting == 0:
            return match.start()
        elif name == "endif":
            nesting -= 1
    return len(text)
