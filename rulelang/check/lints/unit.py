"""What a lint is given."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rulelang.diagnostics import Diagnostic, Span
from rulelang.limits import Limits
from rulelang.program.declarations import Program
from rulelang.syntax import tree


class Unit(NamedTuple):
    """One file, checked over its base."""

    #: If there are errors, it has only the parts that are sound.
    program: Program
    document: tree.Document
    base: Program | None
    limits: Limits
    #: Counts a step of work against the limit on the file's size.
    spend: Callable[[Span], None]
    #: False after any error, even one that goes unsaid.
    is_sound: bool
    errors: Sequence[Diagnostic]

    def owns(self, node: tree.Node) -> bool:
        """Whether this is written in the file itself, and not in a base."""
        return node.span.source is self.document.span.source
