"""What a lint is given."""

from typing import NamedTuple

from rulelang.check.resolution.context import Context
from rulelang.program.declarations import Program
from rulelang.syntax import tree


class Unit(NamedTuple):
    """One file, checked over its base."""

    #: If there are errors, it has only the parts that are sound.
    program: Program
    document: tree.Document
    base: Program | None
    context: Context

    @property
    def is_sound(self) -> bool:
        """False after any error, even one that goes unsaid."""
        return not (self.document.problems or self.context.found)

    def owns(self, node: tree.Node) -> bool:
        """Whether this is written in the file itself, and not in a base."""
        return node.span.source is self.document.span.source
