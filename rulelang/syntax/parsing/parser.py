"""A file to a `Document`. A bad line is reported and skipped, so one mistake hides no other.

What only explains an error is imported once there is one.
"""

from typing import NamedTuple

from attrs import evolve

from rulelang.diagnostics import Diagnostic, Source, Span
from rulelang.limits import Limits
from rulelang.names import name_key
from rulelang.syntax import tree
from rulelang.syntax.errors.misreadings import colour_codes, misreadings, rich_text
from rulelang.syntax.errors.words import block_sort, opener_of
from rulelang.syntax.feeder import Feeder, Unexpected
from rulelang.syntax.fixes import error, take_out
from rulelang.syntax.glossary import STARTERS
from rulelang.syntax.layout import Line, every_line, nest_lines
from rulelang.syntax.lexer import Allowance, tokenize
from rulelang.syntax.literals import Miswritten
from rulelang.syntax.parsing.cells import read_rows
from rulelang.syntax.tokens import Token

MOST_PROBLEMS = 50


class ParsedFile(NamedTuple):
    document: tree.Document
    #: With comments and line breaks. A keyword that the parser took for a name is a `NAME`.
    tokens: list[Token]
    lines: list[Line]


def parse(source: Source, limits: Limits | None = None) -> tree.Document:
    return parse_file(source, Allowance(limits or Limits())).document


def parse_file(source: Source, allowance: Allowance) -> ParsedFile:
    """Syntax errors go in the document's `problems`. Only a broken limit raises."""
    allowance.take_text(source)
    limits, whole = allowance.limits, Span(source, 0, len(source.text))
    if problem := rich_text(whole):
        return ParsedFile(tree.Document(whole, (), (problem,)), [], [])
    tokens = list(tokenize(whole, allowance))
    if problem := colour_codes(whole, tokens):
        return ParsedFile(tree.Document(whole, (), (problem,)), tokens, [])
    reader, lines = _Reader(limits), nest_lines(tokens, limits)
    reader.read_block(lines)
    nodes = tuple(_with_cells(node, allowance) for node in reader.feeder.feed_layout("$END", whole))
    document = tree.Document(whole, nodes, tuple(reader.problems), frozenset(reader.lost_names))
    return ParsedFile(document, tokens, lines)


def _with_cells(node: tree.Node, allowance: Allowance) -> tree.Node:
    if isinstance(node, tree.Change):
        return evolve(node, item=_with_cells(node.item, allowance))
    if isinstance(node, tree.Table | tree.EntryTable):
        return evolve(node, rows=read_rows(node.rows, allowance))
    return node


class _Reader:
    def __init__(self, limits: Limits) -> None:
        self.feeder = Feeder("file", limits)
        self.problems: list[Diagnostic] = []
        self.lost_names: set[str] = set()
        self._reported = 0

    def read_block(self, lines: list[Line]) -> None:
        failed: Line | None = None
        #: True among lines that were meant to be indented under an earlier one.
        orphaned = False
        pasted_end = 0
        for line in lines:
            orphaned = orphaned and line.first.word not in STARTERS[block_sort(line)]
            skipped = orphaned or self._reported >= MOST_PROBLEMS
            skipped = skipped or line.first.span.start < pasted_end
            known = len(self.problems)
            if not skipped and self._read(line, failed):
                failed = None
                continue
            if len(self.problems) > known and not line.headers:
                from rulelang.syntax.errors.rows import pasted_table

                if pasted := pasted_table(line, self.problems[known]):
                    self.problems[known:], pasted_end = [pasted[0]], pasted[1]
            self._lose([line])
            failed = line
            if line.tokens[-1].word == ":" and not line.block:
                orphaned = block_sort(line) in ("file", "procedure")

    def _report(self, problem: Diagnostic) -> None:
        """Several lines of a block may each show the same mistake in its heading."""
        self._reported += 1
        if problem not in self.problems:
            self.problems.append(problem)

    def _read(self, line: Line, failed: Line | None) -> bool:
        """`failed` is the line above, if that was a bad one."""
        feeder, saved = self.feeder, self.feeder.save()
        if line.is_uneven and failed and failed.is_uneven and failed.indent == line.indent:
            return False
        problem = line.problem or next(misreadings(line), None)
        lacks_colon = False
        try:
            if not problem:
                feeder.feed(line.tokens, "_NL")
                problem = self._read_body(line)
        except Unexpected as unexpected:
            from rulelang.syntax.errors.explain import explain, is_fallout
            from rulelang.syntax.errors.site import ErrorSite

            site = ErrorSite(line, unexpected.position, feeder, saved)
            if failed and is_fallout(site, failed):
                feeder.restore(saved)
                return False
            problem = explain(site)
            lacks_colon = bool(line.block) and site.at_end and problem == site.colon_needed()
        except Miswritten as miswritten:
            problem = miswritten.diagnostics[0]
        if not problem:
            return True
        feeder.restore(saved)
        if line.headers and problem.span and problem.span.start < line.span.start:
            self._lose_words(line.headers[0])
        self._report(problem)
        # The block under a forgotten colon is still read, for mistakes of its own.
        colon = Token("COLON", ":", line.tokens[-1].span)
        return lacks_colon and self._read(evolve(line, tokens=[*line.tokens, colon]), None)

    def _read_body(self, line: Line) -> Diagnostic | None:
        end = line.tokens[-1].span
        if self.feeder.accepts("_INDENT"):
            if not line.block:
                message = "This line ends in a colon, but nothing is indented under it."
                hint = "Start each line that belongs to it two spaces further in."
                has_procedure = any(token.word == "for" for token in line.tokens)
                is_spare = opener_of(line.tokens) == "kind" and has_procedure and end.text == ":"
                spare = take_out(end, "If it has no fields of its own, take out the colon")
                return error("missing-block", message, line.span, hint, spare if is_spare else None)
            self.feeder.feed_layout("_INDENT", end)
            self.read_block(line.block)
            self.feeder.feed_layout("_DEDENT", end)
        elif line.block:
            from rulelang.syntax.errors.explain import explain_indent

            self._report(explain_indent(line))
            self._lose(line.block)
        return None

    def _lose(self, lines: list[Line]) -> None:
        for line in every_line(lines):
            self._lose_words(line.tokens)

    def _lose_words(self, tokens: list[Token]) -> None:
        """Neighbours count too, since `chain mail` may have been meant as one name."""
        words = [name_key(token.word) for token in tokens if token.word.isidentifier()]
        for length in (1, 2, 3):
            self.lost_names.update("_".join(words[n : n + length]) for n in range(len(words)))
        for token in tokens:
            if token.type in ("ROW", "TEXT"):
                parts = token.word.strip('"').split("|") + token.word.split()
                self.lost_names.update(map(name_key, parts))
