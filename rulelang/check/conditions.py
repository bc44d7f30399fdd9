"""The condition that a caller asks a question under, as in `--when hit`."""

from collections.abc import Iterable

from rulelang.check.declarations.checker import DeclarationChecker
from rulelang.check.declarations.entries import Entries
from rulelang.check.declarations.goals import check_labels
from rulelang.check.expressions.dispatch import ExpressionChecker
from rulelang.check.resolution.context import Context
from rulelang.diagnostics import Diagnostic, RuleError, Source, Span
from rulelang.limits import Limits
from rulelang.names import choices, name_key, shorten
from rulelang.program.declarations import Program
from rulelang.program.nodes import Const, Constant, Expr, Procedure, Slot, Table, Var
from rulelang.program.types import TEXT
from rulelang.syntax import tree
from rulelang.syntax.lexer import Allowance
from rulelang.syntax.parsing.cells import read_cell


def check_condition(
    text: str, procedure: Procedure, ending: Var, program: Program, limits: Limits
) -> Expr:
    """It reads the procedure's ports, and through `ending` the label of the `until` that holds."""
    limits.check("file_size", len(text))
    span = Span(Source("when", text), 0, len(text))
    parts = read_cell(span, Allowance(limits)).parts
    if len(parts) != 1:
        hint = "Give one condition, such as `hit and taken > 2`."
        raise RuleError(Diagnostic("bad-condition", "This isn't a condition.", span, hint))
    formula = isinstance(parts[0], tree.Name) and parts[0].formula
    symbols = _Checked(program, context := Context(limits))
    with context.checking(span):
        found = _PortChecker(symbols, procedure, ending).condition(formula or parts[0])
        symbols.measured((), found, span)
        check_labels(context, found, ending, [until.label for until in procedure.endings])
        if not context.problems:
            return found
    raise RuleError(context.problems)


class _Checked(DeclarationChecker):
    """Gives the declarations as they were checked, since those are what have values."""

    def __init__(self, program: Program, context: Context) -> None:
        super().__init__(program.declared, program.vocabulary, context)
        self._program, self.entries = program, _CheckedEntries(self, program)

    def value(self, key: str) -> Constant:
        return self._program.values[key]

    def table(self, key: str) -> Table:
        return self._program.tables[key]


class _CheckedEntries(Entries):
    def __init__(self, symbols: _Checked, program: Program) -> None:
        super().__init__(symbols)
        self._kinds = program.kinds

    def field(self, kind: str, key: str) -> Slot:
        return self._kinds[kind].fields[key]

    def value(self, kind: str, position: int, key: str) -> Constant:
        return self._kinds[kind].entries[position][self._field_positions[kind][key]]


class _PortChecker(ExpressionChecker):
    is_fixed = False

    def __init__(self, symbols: _Checked, procedure: Procedure, ending: Var) -> None:
        super().__init__(symbols)
        self._values: dict[str, Expr] = {}
        if procedure.endings:
            # A shell takes the quotes off `ending is "heroes"`.
            labels = {name_key(each.label): Const(TEXT, each.label) for each in procedure.endings}
            self._values = {key: label for key, label in labels.items() if not self.is_known(key)}
            self._values["ending"] = ending
        self._values |= {key: port.var for key, port in procedure.ports.items()}

    def own_names(self) -> Iterable[str]:
        return self._values

    def owns(self, key: str) -> bool:
        return key in self._values

    def own_value(self, name: tree.Name) -> Expr:
        return self._values[name.key]

    def explain_unknown(self, name: tree.Name) -> None:
        if name.key == "rounds":
            hint = "For the chance of a long fight, ask for one such as `--stat at-least=3`."
            self.fail(
                Diagnostic("bad-condition", "A condition can't read `rounds`.", name.span, hint)
            )
        super().explain_unknown(name)

    def own_field(self, node: tree.FieldAccess) -> Expr | None:
        """In a battle, `aldric.hp` is one name."""
        if not isinstance(node.owner, tree.Name) or node.owner.key in self.bound:
            return None
        prefix = f"{node.owner.key}."
        found = self._values.get(key := prefix + node.name.key)
        own = [each for each in self._values if each.startswith(prefix)]
        if own and not found:
            message = f"There is no output or track called `{shorten(key)}`."
            self.fail(Diagnostic("unknown-output", message, node.span, choices(key, own, "It has")))
        return found
