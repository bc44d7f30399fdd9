"""What can be known of one version of a file, however many mistakes it has."""

from contextlib import suppress
from functools import cached_property

from rulelang.analysis.editing.symbols import Symbol, symbols_of
from rulelang.check.driver import check_partly
from rulelang.diagnostics import Fault, RuleError, Source
from rulelang.limits import Limits
from rulelang.loader import FindBase, load_bases
from rulelang.program.declarations import Program, Use
from rulelang.syntax import tree
from rulelang.syntax.layout import Line
from rulelang.syntax.lexer import Allowance
from rulelang.syntax.parsing.parser import parse_file
from rulelang.syntax.tokens import Token


class Analysis:
    def __init__(self, source: Source, find_base: FindBase, limits: Limits) -> None:
        self.source = source
        self.tokens: list[Token] = []
        self.lines: list[Line] = []
        #: Each `extends` line, and the file that it names.
        self.bases: list[tuple[tree.Heading, Source]] = []
        self.symbols: list[Symbol] = []
        self.uses: list[Use] = []
        self._base: Program | None = None
        # Whatever goes past a limit is left unknown. The diagnostics say why.
        with suppress(RuleError, Fault, RecursionError):
            self._analyse(find_base, limits)

    @cached_property
    def base_symbols(self) -> list[Symbol]:
        return symbols_of(self._base) if self._base else []

    def _analyse(self, find_base: FindBase, limits: Limits) -> None:
        document, self.tokens, self.lines = parse_file(self.source, Allowance(limits))
        with suppress(RuleError):
            self._base, named = load_bases(document, find_base, limits)
            self.bases = [(line, named[line.text]) for line in document.headings("extends")]
        program = check_partly(document, self._base, limits)
        self.symbols = symbols_of(program) if program else self.base_symbols
        if program:
            # A battle's own values, such as `goblin_2.hp`, are better found by name.
            ports = (port for battle in program.battles.values() for port in battle.ports.values())
            seats = {port.name.span for port in ports if "." in port.key}
            own = (use for use in program.uses if use.span.source is self.source)
            self.uses = [use for use in own if use.declared.span not in seats]
