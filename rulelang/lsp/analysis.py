"""What can be known of one version of a file, however many mistakes it has."""

from contextlib import suppress
from functools import cached_property

from rulelang.check.driver import check_partly
from rulelang.diagnostics import Fault, RuleError, Source
from rulelang.limits import Limits
from rulelang.loader import bundled, bundled_source, load_source
from rulelang.lsp.buffers import Buffers
from rulelang.lsp.symbols import Symbol, symbols_of
from rulelang.program.declarations import Program, Use
from rulelang.syntax import tree
from rulelang.syntax.layout import Line, nest_lines
from rulelang.syntax.lexer import Allowance, tokenize
from rulelang.syntax.parsing.parser import parse
from rulelang.syntax.tokens import Token


class Analysis:
    def __init__(self, source: Source, buffers: Buffers) -> None:
        self.source, self.buffers = source, buffers
        self.tokens: list[Token] = []
        self.lines: list[Line] = []
        self.extends: list[tree.Heading] = []
        self.symbols: list[Symbol] = []
        self.uses: list[Use] = []
        self._base: Program | None = None
        # Whatever goes past a limit is left unknown. The diagnostics say why.
        with suppress(RuleError, Fault, RecursionError):
            self._analyse(buffers.limits)

    @cached_property
    def base_symbols(self) -> list[Symbol]:
        return symbols_of(self._base) if self._base else []

    def base_at(self, line: tree.Heading) -> Source | None:
        """The file that an `extends` line names."""
        if line.text in bundled():
            return bundled_source(line.text)
        with suppress(RuleError, Fault):
            return self.buffers.find_base(line.text, self.source)
        return None

    def _analyse(self, limits: Limits) -> None:
        document = parse(self.source, Allowance(limits))
        self.tokens = list(tokenize(document.span, Allowance(limits)))
        self.lines = nest_lines(self.tokens, limits)
        headings = (node for node in document.declarations if isinstance(node, tree.Heading))
        self.extends = [line for line in headings if line.word.key == "extends"]
        if self.extends:
            with suppress(RuleError):
                self._load_base(limits)
        program = check_partly(document, self._base, limits)
        self.symbols = symbols_of(program) if program else self.base_symbols
        if program:
            self.uses = [use for use in program.uses if use.span.source is self.source]

    def _load_base(self, limits: Limits) -> None:
        """The `extends` lines alone are a file that loads whenever the bases do."""
        name, text = self.source.name, "\n".join(line.span.text for line in self.extends)
        self._base = load_source(name, Source(name, text), self.buffers.find_base, limits).program
