"""What can be known of one version of a file, however many mistakes it has."""

from contextlib import suppress
from functools import cached_property

from rulelang.check.driver import check_partly
from rulelang.diagnostics import Fault, RuleError, Source, Span
from rulelang.limits import Limits
from rulelang.loader import load_source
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
        self.extends: tree.Heading | None = None
        #: The file that `extends` names.
        self.base_source: Source | None = None
        self.symbols: list[Symbol] = []
        self.uses: list[Use] = []
        self._base: Program | None = None
        # Whatever goes past a limit is left unknown. The diagnostics say why.
        with suppress(RuleError, Fault, RecursionError):
            self._analyse(buffers.limits)

    @cached_property
    def base_symbols(self) -> list[Symbol]:
        return symbols_of(self._base) if self._base else []

    def _analyse(self, limits: Limits) -> None:
        document = parse(self.source, Allowance(limits))
        self.tokens = list(tokenize(document.span, Allowance(limits)))
        self.lines = nest_lines(self.tokens, limits)
        headings = (node for node in document.declarations if isinstance(node, tree.Heading))
        self.extends = next((line for line in headings if line.word.key == "extends"), None)
        if self.extends:
            with suppress(RuleError):
                self._load_base(self.extends.span, limits)
        program = check_partly(document, self._base, limits)
        self.symbols = symbols_of(program) if program else self.base_symbols
        if program:
            self.uses = [use for use in program.uses if use.span.source is self.source]

    def _load_base(self, line: Span, limits: Limits) -> None:
        """The `extends` line alone is a file that loads whenever the base does."""
        name = self.source.name
        base = load_source(name, Source(name, line.text), self.buffers.find_base, limits)
        self._base, self.base_source = base.program, base.documents[-2].span.source
