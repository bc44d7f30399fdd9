"""A file to a `Document`. A bad line is reported and skipped, so one slip hides no other."""

from attrs import evolve

from rulelang.diagnostics import Diagnostic, Source, Span
from rulelang.limits import Limits, OverLimit
from rulelang.names import name_key
from rulelang.syntax import mistakes, tree
from rulelang.syntax.cells import read_rows
from rulelang.syntax.feeder import Feeder, Unexpected, check_depth
from rulelang.syntax.layout import Line, nest_lines
from rulelang.syntax.slips import Slip, check_table_heading, explain
from rulelang.syntax.tokens import Allowance, tokenize

MOST_PROBLEMS = 50


def parse(source: Source, allowance: Allowance | None = None) -> tree.Document:
    """Syntax errors go in the document's `problems`. Only a broken limit raises."""
    allowance = allowance or Allowance(Limits())
    limits = allowance.limits
    allowance.characters -= len(source.text)
    if allowance.characters < 0:
        raise OverLimit(limits, "file_size").at(Span(source, 0, 0))
    whole = Span(source, 0, len(source.text))
    reader = _Reader(limits)
    reader.read_block(nest_lines(list(tokenize(whole, allowance)), limits), ())
    declarations = reader.feeder.feed_layout("$END", whole).value
    for declaration in declarations:
        check_depth(declaration, limits)
    return tree.Document(
        whole,
        tuple(_with_cells(declaration, allowance) for declaration in declarations),
        tuple(reader.problems),
        frozenset(reader.lost_names),
    )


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

    def read_block(self, lines: list[Line], parents: tuple[Line, ...]) -> None:
        above_failed = False
        for line in lines:
            if len(self.problems) >= MOST_PROBLEMS or not self._read(line, parents, above_failed):
                self._lose(line)
                above_failed = True
            else:
                above_failed = False

    def _read(self, line: Line, parents: tuple[Line, ...], above_failed: bool) -> bool:
        feeder, saved = self.feeder, self.feeder.save()
        problem = line.problem or check_table_heading(line)
        try:
            if not problem:
                feeder.feed(line.tokens, "_NL")
                problem = self._read_body(line, parents)
        except Unexpected as unexpected:
            problem = explain(Slip(line, unexpected.position, parents, feeder))
            # A line that can't start here, just after a bad one, is most likely its fallout.
            if above_failed and unexpected.position == 0:
                feeder.restore(saved)
                return False
        except mistakes.Miswritten as error:
            problem = error.diagnostics[0]
        if problem:
            self.problems.append(problem)
            feeder.restore(saved)
        return not problem

    def _read_body(self, line: Line, parents: tuple[Line, ...]) -> Diagnostic | None:
        end = line.tokens[-1].span
        if self.feeder.accepts("_INDENT"):
            if not line.block:
                return mistakes.missing_block(line.span)
            self.feeder.feed_layout("_INDENT", end)
            self.read_block(line.block, (*parents, line))
            self.feeder.feed_layout("_DEDENT", end)
        elif line.block:
            self.problems.append(mistakes.needless_indent(line.block[0].first.span))
            for extra in line.block:
                self._lose(extra)
        return None

    def _lose(self, line: Line) -> None:
        for token in line.tokens:
            if token.type == "ROW":
                self.lost_names.update(map(name_key, token.word.split("|")))
            elif token.word.isidentifier():
                self.lost_names.add(name_key(token.word))
        for inner in line.block:
            self._lose(inner)
