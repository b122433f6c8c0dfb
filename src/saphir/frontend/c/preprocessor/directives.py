"""The preprocessor's main loop, which obeys directives and hands on the text between them."""

from __future__ import annotations

import re

from saphir.frontend.c.literals import string_value
from saphir.frontend.c.preprocessor.computed import ComputedMacros
from saphir.frontend.c.preprocessor.conditions import evaluate
from saphir.frontend.c.preprocessor.expander import Builtin, Expander
from saphir.frontend.c.preprocessor.includes import Header, HeaderSearch, header_name
from saphir.frontend.c.preprocessor.lexer import PAINTED, Lexer, PPToken, unquote
from saphir.frontend.c.preprocessor.limits import DEEPEST_INCLUDE
from saphir.frontend.c.preprocessor.macros import Macro, read_definition
from saphir.frontend.c.preprocessor.predefined import is_strict, predefined_macros
from saphir.frontend.c.preprocessor.source import (
    ASSEMBLY,
    C17,
    C23,
    ENTERING,
    RETURNING,
    LogicalSource,
)
from saphir.frontend.c.tokens import IDENTIFIER, NUMBER, PRAGMA, STRING
from saphir.ir.target import Target
from saphir.support import languages
from saphir.support.diagnostics import CompileError, FatalError
from saphir.support.location import Location, Source
from saphir.support.options import Context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.frontend.c.preprocessor.embed import Resource
    from saphir.frontend.c.preprocessor.printer import Note
    from saphir.frontend.c.warnings.pragmas import WarningPragmas

_HASH = r"\n[ \t\f\v\r]*+(?:\#(?!\#)|%:(?!%:))[ \t\f\v\r]*+"
_DIRECTIVE = re.compile(_HASH + r"(\w*)[ \t\f\v\r]*+(.*)")
_CONDITIONAL = re.compile(_HASH + r"(?:(if|elif)(?:n?def)?|(else|endif))\b")
_HEADER_NAME = re.compile(r'<[^>]*>|"[^"]*"')
_STRING_PRAGMA = r'(push_macro|pop_macro|GCC warning|GCC error) ?\(? ?(".*") ?\)?'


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
    __slots__ = ("conditionals", "first", "header", "is_silent", "last", "position", "source")

    def __init__(self, header: Header, source: LogicalSource) -> None:
        self.header = header
        self.source = source
        self.position = 0
        self.is_silent = False  # Only its macros count, as for `-imacros`.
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
        self.options = options
        self._target = target
        self._context = context
        self._is_strict = is_strict(options)
        dialect = C23 if options.is_c23() else C17
        self._lexer = Lexer(
            ASSEMBLY if context.language == languages.ASSEMBLER_WITH_CPP else dialect
        )
        self._has_trigraphs = options.trigraphs or (self._is_strict and dialect != C23)
        self._obeys_definitions = True
        self._output: list[PPToken] = []
        self._notes: list[Note] | None = None  # Only for text output.
        self._expander = Expander(self._lexer, self._read_text, self._is_strict)
        self._macros = self._expander.macros
        self._macros["_Pragma"] = Builtin("_Pragma", self._pragma_operator)
        self._computed = ComputedMacros(self, self._expander)
        self._search = HeaderSearch(self.files, options, target)
        self._files: list[_OpenFile] = []
        # What `-include` and `-imacros` still have to open, last first, and whether it is silent.
        self._forced: list[tuple[str, bool]] = []
        self._expanded: dict[str, list[Macro]] = {}
        self._has_failed = False
        self._warning_pragmas: WarningPragmas | None = None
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
        """After an error, the rest is still searched for more, but the parser gets none of it."""
        diagnostics = self._context.diagnostics
        try:
            self._start(source)
            tokens: list[PPToken] = []
            while self._files:
                try:
                    while tokens or (tokens := self._read_text()):
                        self._expander.expand_text(tokens, self._output)
                except CompileError as error:
                    self._recover(error)
                    self._macros.pop("defined", None)
                    self._expander.abandon(tokens)
        except CompileError as error:
            raise diagnostics.failure(error) from None
        if self._has_failed:
            raise diagnostics.failure()
        return self._output

    def _recover(self, error: CompileError) -> None:
        if isinstance(error, FatalError):
            raise error
        self._has_failed = True
        self._context.diagnostics.error(error)

    def run_to_text(self, source: Source, has_markers: bool) -> str:
        from saphir.frontend.c.preprocessor.printer import Printer

        printer = Printer(self._lexer, source.name, has_markers)
        notes = self._notes = []
        if self._lexer.dialect != ASSEMBLY:
            printer.write(self.run(source), notes)
            return printer.text()
        self._start(source)
        while tokens := self._read_text():
            printer.write([], notes)
            notes.clear()
            first = tokens[0]
            line: list[PPToken] = []
            self._expander.expand_text(tokens, line)
            printer.write_line(line, first)
        printer.write([], notes)
        return printer.text()

    def definitions(self) -> list[str]:
        macros = self._macros.values()
        return [m.definition(self._lexer) for m in macros if not isinstance(m, Builtin)]

    def include_level(self) -> int:
        return len(self._files) - 1

    def find_header(self, name: str, is_next: bool) -> Header | None:
        return self._search.find(name, self._files[-1].header, is_next)

    def _start(self, source: Source) -> None:
        options = self.options
        self.main_name = source.name
        language = self._context.language or languages.language_of(source.name)
        if options.preprocessed or language == languages.PREPROCESSED_C:
            # A name that survived is not a macro, whatever definitions `-dD` has left in the text.
            self._obeys_definitions = not (options.preprocessed or re.match(r"# \d", source.text))
            self._has_trigraphs = False
            self._open(Header(source.name), source)
            return
        self._open(Header(source.name), source)
        self._forced = [(name, True) for name in options.forced_macros]
        self._forced += [(name, False) for name in options.forced_includes]
        self._forced.reverse()
        self._open_predefinitions()

    def _open(self, header: Header, source: Source, includer: Location | None = None) -> None:
        logical = LogicalSource(source, self._has_trigraphs, self._lexer.dialect, includer)
        logical.is_system, logical.expanded = header.is_system, self._expanded
        self._files.append(_OpenFile(header, logical))

    def _open_predefinitions(self) -> None:
        """Put definitions on top of the stack of files, so that they are read first."""
        for name, body in reversed(self.options.macros):
            line = f"#undef {name}" if body is None else f"#define {name} {body}"
            self._open(Header(""), Source("<command-line>", line.partition("\n")[0]))
        macros = predefined_macros(self._target, self.options)
        if self._lexer.dialect == ASSEMBLY:
            macros["__ASSEMBLER__"] = "1"
            macros.pop("__STDC_VERSION__", None)
        text = "\n".join([f"#define {name} {body}" for name, body in macros.items()])
        self._open(Header("", is_system=True), Source("<built-in>", text))

    def _close(self) -> None:
        file = self._files.pop()
        if file.conditionals:
            opening = file.conditionals[-1].opening
            raise CompileError(f"unterminated #{opening.name}", opening)
        if file.header.path and self._files:
            self._note_return()
        while len(self._files) == 1 and self._forced:
            name, is_silent = self._forced.pop()
            self._enter(f'"{name}"', self._search.find(f'"{name}"', Header(""), False), None)
            self._files[-1].is_silent = is_silent and len(self._files) > 1

    def _note(self, location: Location, flag: str = "", text: str = "") -> None:
        if self._notes is not None:
            from saphir.frontend.c.preprocessor.printer import Note

            self._notes.append(Note(len(self._output), location, flag, text))

    def _note_return(self) -> None:
        file = self._files[-1]
        self._note(Location(file.source, file.position + 1), RETURNING)

    def _read_text(self) -> list[PPToken]:
        """Obey directives up to the next run of tokens, and return it. It is empty at the end."""
        while self._files:
            file = self._files[-1]
            source = file.source
            if self._lexer.dialect == ASSEMBLY:
                match, end = _next_line(source.text, file.position)
            else:
                match = _DIRECTIVE.search(source.text, file.position)
                end = len(source.text) if match is None else match.start()
            if end > file.position and not source.text[file.position : end].isspace():
                start, file.position = file.position, end
                try:
                    tokens = self._lexer.tokenize(source, start, end)
                except CompileError as error:  # The next line may be sound.
                    rest = source.text.find("\n", error.location.offset if error.location else end)
                    file.position = rest if start < rest < end else end
                    raise
                if tokens and not file.is_silent:
                    return tokens
            if match is None:
                file.position = end
                if end == len(source.text):
                    self._close()
                continue
            file.position = match.end()
            directive = _Directive(source, match)
            handler = self._handlers.get(directive.name)
            if handler is not None:
                handler(file, directive)
            elif (tokens := self._obey_rare_directive(file, directive)) and not file.is_silent:
                return tokens
        return []

    def _obey_rare_directive(self, file: _OpenFile, directive: _Directive) -> list[PPToken]:
        if directive.name == "pragma":
            return self._pragma(directive.operands, directive)
        if directive.name == "embed":
            return self._embed(file, directive)
        if self._lexer.dialect == ASSEMBLY:
            return []  # To an assembler, it is a comment.
        if directive.name.isdigit():
            self._line_marker(file, directive)
        elif directive.name not in ("ident", "sccs") and (directive.name or directive.operands):
            from saphir.frontend.c.warnings.hints import did_you_mean

            name = directive.name or directive.operands
            hint = did_you_mean(name, [*self._handlers, "embed", "pragma"], "#")
            raise CompileError(f"invalid preprocessing directive #{name}{hint}", directive)
        return []

    def _operands(self, file: _OpenFile, directive: _Directive) -> list[PPToken]:
        return self._lexer.tokenize(file.source, directive.start, directive.end)

    def _warn(
        self, message: str, location: Location, name: str = "", earlier: Macro | None = None
    ) -> None:
        """A system header may still speak for itself, with `#warning`."""
        if name == "cpp" or not location.source.is_system:
            place = None if earlier is None else Location(earlier.source, earlier.start)
            pragmas = None if self._warning_pragmas is None else self._warning_pragmas.current
            self._context.diagnostics.warn(
                message,
                location,
                name,
                [("the previous definition is here", place)] if place else None,
                pragmas,
            )

    # Macros.

    def _define(self, file: _OpenFile, directive: _Directive) -> None:
        if not self._obeys_definitions:
            return
        macro = read_definition(file.source, directive.start, directive.end, self._lexer)
        if not file.header.is_system:
            # Only a body with an operator in it can be wrong, used or not.
            if "#" in directive.operands or "__VA_OPT__" in directive.operands:
                macro.read_body(self._lexer)
            old = self._macros.get(macro.name)
            if old is not None and not macro.is_same_as(old, self._lexer):
                self._warn(
                    f"'{macro.name}' redefined", directive.at_operands(), "macro-redefined", old
                )
        self._macros[macro.name] = macro
        if self.options.keeps_definitions:
            self._note(directive, text=macro.definition(self._lexer))

    def _undef(self, file: _OpenFile, directive: _Directive) -> None:
        name = self._macro_name(file, directive)
        self._macros.pop(name, None)
        if self.options.keeps_definitions:
            self._note(directive, text=f"#undef {name}")

    def _macro_name(self, file: _OpenFile, directive: _Directive) -> str:
        if directive.operands.isidentifier():
            return directive.operands
        tokens = self._operands(file, directive)
        if not tokens or tokens[0].kind != IDENTIFIER:
            raise CompileError(f"#{directive.name} needs a macro name", directive.at_operands())
        if len(tokens) > 1:
            self._warn(f"extra tokens after #{directive.name}", tokens[1])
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
        try:
            is_chosen = not conditional.is_taken and self._holds(file, directive)
        except CompileError:  # There is no telling which group was meant, so none is read.
            conditional.is_taken = True
            file.position = _end_of_group(file.source.text, file.position)
            raise
        if is_chosen:
            conditional.is_taken = True
        else:
            file.position = _end_of_group(file.source.text, file.position)

    def _holds(self, file: _OpenFile, directive: _Directive) -> bool:
        name = directive.name
        if name == "else":
            return True
        if name.endswith("def"):
            return (self._macro_name(file, directive) in self._macros) != name.endswith("ndef")
        end = Location(file.source, directive.start + len(directive.operands))
        return self._evaluate(self._operands(file, directive), end) != 0

    def _evaluate(self, tokens: list[PPToken], end: Location) -> int:
        is_outermost = "defined" not in self._macros  # `__has_embed` may hold expressions too.
        self._macros["defined"] = self._computed.defined
        tokens = self._expander.expand(tokens)
        if is_outermost:
            del self._macros["defined"]
        if self._lexer.dialect == C23:
            one = PPToken(NUMBER, "1", end.source, end.offset, 0)
            tokens = [one if token.text == "true" else token for token in tokens]
        return evaluate(tokens, end, self._target.char_is_signed)

    # Headers.

    def _include(self, file: _OpenFile, directive: _Directive) -> None:
        location = directive.at_operands()
        if match := _HEADER_NAME.match(directive.operands):
            name = match[0]
            if name != directive.operands:
                self._warn(f"extra tokens after #{directive.name}", location)
        else:
            name = header_name(self._expander.expand(self._operands(file, directive)), location)
        self._enter(name, self.find_header(name, directive.name == "include_next"), location)

    def _enter(self, name: str, header: Header | None, location: Location | None) -> None:
        depth = len(self._files)
        if header is None:
            if not self.options.assumes_headers:
                raise FatalError(f"cannot find the header {name}", location)
            self.files.included.append((name[1:-1], depth, False))
            return
        if header.guard in self._macros or self._search.is_included_once(header):
            return
        if depth > DEEPEST_INCLUDE:
            raise FatalError(f"#include nested more than {DEEPEST_INCLUDE} deep", location)
        self.files.included.append((header.path, depth, header.is_system))
        source = self.files.read(header.path, location)
        self._lexer.budget.spend_file(len(source.text), location or Location(source, 0))
        self._open(header, source, location)
        self._files[-1].is_silent = self._files[-2].is_silent
        self._note(Location(self._files[-1].source, 1), ENTERING)

    # Binary resources.

    def _embed(self, file: _OpenFile, directive: _Directive) -> list[PPToken]:
        location = directive.at_operands()
        resource = self._resource(self._operands(file, directive), location)
        if unknown := resource.unknown_parameter():
            raise CompileError(f"unknown parameter '{unknown}' of #embed", location)
        path = self._search.find_resource(resource.name, file.header)
        if path is None:
            if not self.options.assumes_headers:
                raise CompileError(f"cannot find the file {resource.name}", location)
            self.files.included.append((resource.name[1:-1], len(self._files), False))
            return []
        self.files.included.append((path, len(self._files), file.header.is_system))
        self._note(Location(Source(path, ""), 0), ENTERING)
        self._note(directive, RETURNING)
        budget = self._lexer.budget
        data = resource.read(self.files, path, budget.tokens // 2 + 1, self._evaluate)
        budget.spend_tokens(2 * len(data), location)
        return resource.replacement(data, directive)

    def probe_resource(self, operand: list[PPToken], location: Location) -> int:
        """Answer `__has_embed`: 0 if it would fail, 2 if it is empty, and else 1."""
        resource = self._resource(operand, location)
        path = self._search.find_resource(resource.name, self._files[-1].header)
        if path is None or resource.unknown_parameter():
            return 0
        return 1 if resource.read(self.files, path, 1, self._evaluate) else 2

    def _resource(self, tokens: list[PPToken], location: Location) -> Resource:
        from saphir.frontend.c.preprocessor.embed import Resource

        is_named = bool(tokens) and (tokens[0].kind == STRING or tokens[0].text == "<")
        return Resource(tokens if is_named else self._expander.expand(tokens), location)

    # Line numbers and messages.

    def _line_marker(self, file: _OpenFile, directive: _Directive) -> None:
        """Obey `# 12 "name.c" 1 3`, which is what `-E` writes. The flag 3 is a system header's."""
        tokens = self._lexer.tokenize(file.source, directive.offset, directive.end)
        self._renumber(file, directive, tokens[:2])
        is_system = file.header.is_system or any(token.text == "3" for token in tokens[2:])
        if is_system != file.source.is_system:
            file.source = file.source.twin(is_system)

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
        self._warn(message, directive, "cpp")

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
            file = self._files[-1]
            file.header.is_system = True
            file.source = file.source.twin(True) if len(self._files) > 1 else file.source
        elif match := re.fullmatch(_STRING_PRAGMA, words):
            self._obey_string_pragma(match[1], unquote(match[2]), location)
        elif text:
            if words.startswith("GCC diagnostic"):
                from saphir.frontend.c.warnings.pragmas import WarningPragmas

                self._warning_pragmas = self._warning_pragmas or WarningPragmas()
                self._warning_pragmas.obey(words, 0)
            if self._context.options.openmp:
                from saphir.frontend.c.openmp.pragmas import expand_macros

                text = expand_macros(text, location, self._expander)
            return [PPToken(PRAGMA, text, location.source, location.offset, PAINTED)]
        return []

    def _obey_string_pragma(self, pragma: str, operand: str, location: Location) -> None:
        if pragma == "GCC error":
            raise CompileError(operand, location)
        if pragma == "GCC warning":
            self._warn(operand, location, "cpp")
        elif pragma == "push_macro":
            self._pushed_macros.setdefault(operand, []).append(self._macros.get(operand))
        elif self._pushed_macros.get(operand):
            self._macros.pop(operand, None)
            macro = self._pushed_macros[operand].pop()
            if macro is not None:
                self._macros[operand] = macro


def _next_line(text: str, position: int) -> tuple[re.Match[str] | None, int]:
    """Match the line after `position` if it is a directive, and say where the text before ends."""
    match = _DIRECTIVE.match(text, position)
    end = position if match else text.find("\n", position + 1)
    return match, len(text) if end < 0 else end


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
