"""The one layout. It moves spaces and redraws table frames; every word stays as it was typed."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from attrs import define

from rulelang.diagnostics import LINE_BREAK, Diagnostic, RuleError, Source, Span
from rulelang.limits import Limits
from rulelang.syntax import tree
from rulelang.syntax.layout import Line, every_line
from rulelang.syntax.lexer import Allowance
from rulelang.syntax.parsing.cells import cell_spans
from rulelang.syntax.parsing.parser import ParsedFile, parse_file
from rulelang.syntax.style.alignment import align_rows
from rulelang.syntax.style.spacing import Spacing, naming_conditions
from rulelang.syntax.tokens import CLOSER_OF, Token

_INDENT = "  "
_BYTE_ORDER_MARK = "\ufeff"


def format_source(source: Source, limits: Limits | None = None) -> str:
    """The file's text in the one layout. Raises a `RuleError` if it has a syntax error."""
    limits = limits or Limits()
    file = parse_file(source, Allowance(limits))
    if file.document.problems:
        raise RuleError(file.document.problems)
    first_break = LINE_BREAK.search(source.text)
    ending = first_break.group() if first_break else "\n"
    text = _BYTE_ORDER_MARK if source.text.startswith(_BYTE_ORDER_MARK) else ""
    text += "".join(line + ending for line in _Layout(file, limits).lines())
    if text != source.text:
        formatted = parse_file(Source(source.name, text), Allowance(limits))
        if formatted.document.problems or _content(formatted) != _content(file):
            message = "Formatting this file would change what it says, so I have left it alone."
            hint = "That is a fault in rulelang, not in the file. Please report it."
            raise RuleError(Diagnostic("cannot-format", message, Span(source, 0, 0), hint))
    return text


def _content(file: ParsedFile) -> tuple[object, ...]:
    """The tree, and the text that matters although trees don't compare it."""
    nodes = list(tree.walk(file.document))
    comments = [
        token.span if token.type == "COMMENT" else cell_spans(token.span)[1]
        for token in file.tokens
        if token.type in ("COMMENT", "ROW")
    ]
    return (
        file.document,
        [comment.text.rstrip() for comment in comments if comment],
        [node.span.text for node in nodes if isinstance(node, tree.Cell)],
        [condition.text.split() for condition in naming_conditions(nodes)],
    )


@define
class _Printed:
    """One line of the new text."""

    tokens: list[Token]
    depth: int = 0
    blank_above: bool = False
    #: The logical line that begins here, if one does.
    starts: Line | None = None

    @property
    def type(self) -> str:
        return self.tokens[0].type


class _Layout:
    def __init__(self, file: ParsedFile, limits: Limits) -> None:
        nodes = list(tree.walk(file.document))
        #: Brackets can nest without end, and their indents would fill the memory.
        self.deepest = limits.depth
        self.printed = list(_physical_lines(file.tokens))
        self.spacing = Spacing(nodes, [t for t in file.tokens if t.type not in ("_NL", "COMMENT")])
        self.logical = {line.span.start: line for line in every_line(file.lines)}
        self.steps = {node.span.start for node in nodes if isinstance(node, tree.Step)}

    def lines(self) -> Iterator[str]:
        self._indent()
        self._separate()
        rows = self._rows()
        for line in self.printed:
            if line.blank_above:
                yield ""
            text = next(rows) if line.type == "ROW" else self._text(line.tokens)
            yield _INDENT * line.depth + text

    def _text(self, tokens: list[Token]) -> str:
        rest = (self.spacing.between(a, b) + b.span.text for a, b in pairwise(tokens))
        return (tokens[0].span.text + "".join(rest)).rstrip()

    def _rows(self) -> Iterator[str]:
        code = (line for line in self.printed if line.type != "COMMENT")
        for is_table, lines in groupby(code, lambda line: line.type == "ROW"):
            if is_table:
                yield from align_rows([line.tokens[0].span for line in lines])

    def _indent(self) -> None:
        #: The logical line above, after each line whose block it is in.
        nest: list[Line] = []
        #: For each open bracket, the depth of the line that opened it.
        brackets: list[int] = []
        comments: list[_Printed] = []
        above = 0
        for line in self.printed:
            line.blank_above &= not brackets
            if line.type == "COMMENT":
                if brackets:
                    line.depth = brackets[-1] + 1
                else:
                    comments.append(line)
                continue
            if brackets:
                line.depth = brackets[-1] + (line.tokens[0].word not in CLOSER_OF.values())
            elif line.type == "ROW":
                line.depth = len(nest)
            else:
                line.starts = self.logical[line.tokens[0].span.start]
                line.depth = len(line.starts.headers)
            _indent_comments(comments, nest[:above], line.depth)
            comments.clear()
            if line.starts:
                nest[line.depth :] = [line.starts]
            if not brackets:
                above = line.depth
            for token in line.tokens:
                if token.word in CLOSER_OF:
                    brackets.append(min(line.depth, self.deepest))
                elif token.word in CLOSER_OF.values():
                    brackets.pop()
        _indent_comments(comments, nest[:above], 0)

    def _separate(self) -> None:
        """A blank line sets off each top-level block and each step, and begins no block."""
        lines = self.printed
        in_block = False
        for at, line in enumerate(lines):
            if in_block and not line.depth and (line.starts or line.type == "COMMENT"):
                line.blank_above, in_block = True, False
            if line.starts and self._is_set_off(line.starts, line.depth):
                top = at
                while top and not lines[top].blank_above and _is_note_on(lines[top - 1], line):
                    top -= 1
                lines[top].blank_above = True
                in_block = True
        for above, line in pairwise(lines):
            line.blank_above &= line.depth <= above.depth
        if lines:
            lines[0].blank_above = False

    def _is_set_off(self, line: Line, depth: int) -> bool:
        has_block = bool(line.block) or line.tokens[-1].type == "ROW"
        return has_block and (not depth or any(t.span.start in self.steps for t in line.tokens[:2]))


def _physical_lines(tokens: list[Token]) -> Iterator[_Printed]:
    above = 0
    for number, group in groupby((t for t in tokens if t.type != "_NL"), lambda t: t.span.line):
        *rest, last = group
        blank_above, above = number > above + 1, number
        if rest and last.type == "ROW":  # a table's header, typed straight after the colon
            yield _Printed(rest, blank_above=blank_above)
            yield _Printed([last])
        else:
            yield _Printed([*rest, last], blank_above=blank_above)


def _indent_comments(comments: list[_Printed], headers: list[Line], below: int) -> None:
    """A comment goes with the line below, unless it was typed inside a block that ends here."""
    depth = len(headers)
    for comment in comments:
        typed = comment.tokens[0].span.column - 1
        depth = sum(typed > len(header.indent) for header in headers[:depth])
        comment.depth = max(depth, below)


def _is_note_on(above: _Printed, line: _Printed) -> bool:
    return above.type == "COMMENT" and above.depth == line.depth
