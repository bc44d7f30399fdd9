"""`length` where `count` is meant."""

from rulelang.diagnostics import Diagnostic, Edit, Fix, write
from rulelang.names import one_line
from rulelang.syntax import tree
from rulelang.syntax.fixes import across, end_of, error, start_of


def length_of_tests(node: tree.Call) -> Diagnostic:
    message = "`length` counts every item of this list, whether it is yes or no."
    fix = write(node.name.span, "count", "For how many are yes, write {}")
    return error("length-of-tests", message, node.span, fix, _length_regardless(node))


def _length_regardless(node: tree.Call) -> Fix:
    """The tests stay, unless they plainly can't roll, fail, or be all that reads some value."""
    (items,) = node.arguments
    kept, before, after = items.span, "[1 for each flag in ", "]"
    if isinstance(items, tree.Conditional):
        before, after = f"{before}(", f"){after}"
    replaced = start_of(kept), end_of(kept)
    match items:
        case tree.Comprehension(
            item=test, clauses=[tree.Clause(name=tree.Name() as name) as only]
        ) if _reads_only(test, name) and "#" not in items.span.text:
            kept, before, after = only.value.span, "", ""
            replaced = across(replaced[0], start_of(kept)), across(end_of(kept), replaced[1])
        case tree.Comprehension(item=test):
            kept, before, after = test.span, "if ", " then 1 else 0"
            replaced = start_of(kept), end_of(kept)
    edits = Edit(replaced[0], before), Edit(replaced[1], after)
    text = node.span.source.text
    start, end = text[node.span.start : replaced[0].start], text[replaced[1].end : node.span.end]
    shown = one_line(f"{start}{before}{kept.brief}{after}{end}", 80)
    return Fix(f"For how many there are in all, write `{shown}`", edits, keeps_figures=True)


def _reads_only(test: tree.Node, name: tree.Name) -> bool:
    return all(
        part == name
        or isinstance(part, tree.Literal | tree.Unary)
        or (isinstance(part, tree.Binary) and part.operator != "/")
        for part in tree.walk(test)
    )
