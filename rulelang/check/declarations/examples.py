"""Examples: what they give, what they fix, and what they expect."""

from functools import partial
from typing import Literal

from rulelang.check import messages
from rulelang.check.declarations.fixed import decision_names, fixed_paths, roll_names
from rulelang.check.declarations.goals import check_labels, check_playing
from rulelang.check.expressions import collections, slots
from rulelang.check.expressions.dispatch import ExpressionChecker
from rulelang.check.messages.base import located
from rulelang.check.resolution.symbols import SymbolTable
from rulelang.check.statements.locals import LocalChecker
from rulelang.diagnostics import Fault, Span
from rulelang.program import types
from rulelang.program.decisions import CHOSEN, decisions_named
from rulelang.program.declarations import Example, Expectation, Playing, Probe
from rulelang.program.info import Local
from rulelang.program.nodes import Const, Expr, Known, Op, Procedure, Slot, Var
from rulelang.program.opcodes import COMPARISONS
from rulelang.program.paths import whole_key
from rulelang.program.traversal import unwrapped, walk
from rulelang.program.types import FLAG, NUMBER, TEXT, WHOLE
from rulelang.syntax import tree
from rulelang.syntax.fixes import across
from rulelang.syntax.lexer import tokenize


class _ExpectChecker(LocalChecker):
    """Reads the procedure's values as they stand at its end."""

    def __init__(
        self,
        symbols: SymbolTable,
        procedure: Procedure,
        example: tree.Example,
        fight: tuple[Var, Var] | None,
    ) -> None:
        super().__init__(symbols)
        self.procedure, self.example, self.fight = procedure, example, fight
        self.probes: list[Probe] = []
        self._probing = False
        if not fight:
            ended = symbols.procedure(procedure.name.key)
            self.locals, self.assigned = dict(ended.locals), ended.set_at_end
            self.loop_items = dict(ended.loop_items)

    def read_unset(self, local: Local, name: tree.Name, var: Var) -> Expr:
        return Known(var.type, (var,), name.span, var.name)

    def explain_unknown(self, name: tree.Name) -> None:
        if self.fight and (name.key in ("rounds", "ending") or name.key in self.procedure.ports):
            self.fail(messages.examples.fight_expectation(name.span))
        if name.key in ("rounds", "ending"):
            colon = next(token.span for token in tokenize(self.example.span) if token.word == ":")
            self.fail(messages.examples.not_a_fight(name, colon))
        super().explain_unknown(name)

    def own_call(self, node: tree.Call) -> Expr | None:
        how = node.name.key
        if how in self.declared.functions:
            return None
        if how in ("average", "chance") and len(node.arguments) == 1:
            is_result = self.peek(node.arguments[0]).form != "dice"
            if is_result:
                self.fail(messages.examples.wrong_probe(node))
        if how not in ("mean", "odds"):
            return None
        if len(node.arguments) != 1:
            shape = "mean(x)" if how == "mean" else "odds(condition)"
            self.fail(messages.calls.argument_count(node, shape))
        if self._probing or self.loops:
            self.fail(messages.examples.nested_probe(node.name))
        outer, self._probing = dict(self.bound), True
        for key, var in zip(("rounds", "ending"), self.fight or (), strict=False):
            self.bound[key] = tree.Name(node.span, key, key), var
        try:
            subject = self.check(node.arguments[0], FLAG if how == "odds" else NUMBER)
        finally:
            self.bound, self._probing = outer, False
        span = node.arguments[0].span
        if how == "odds":
            subject = self.convert(subject, FLAG, span)
        elif subject.type == FLAG:
            self.fail(messages.examples.mean_of_flag(node))
        else:
            self.require_number(subject, span)
        horizons = self._horizons(node, subject, *self.fight) if self.fight else ()
        kind: Literal["mean", "odds"] = "mean" if how == "mean" else "odds"
        self.probes.append(Probe(Var(NUMBER, node.span.brief), kind, subject, node.span, horizons))
        return self.probes[-1].var

    def _horizons(
        self, node: tree.Call, subject: Expr, rounds: Var, ending: Var
    ) -> tuple[Expr, ...]:
        """A fight has no last round, so `rounds` may only be compared with fixed numbers."""
        if node.name.key == "mean":
            if subject is not rounds:
                self.fail(messages.examples.fight_expectation(node.span))
            return ()
        check_labels(self.context, subject, ending, [e.label for e in self.procedure.endings])
        given = [var for _, var in self.bound.values()]
        found: list[Expr] = []
        for part in walk(subject):
            if not isinstance(part, Op) or part.name == "same":
                continue
            others = [arg for arg in part.args if unwrapped(arg) is not rounds]
            if len(others) < len(part.args):
                compared = part.name in COMPARISONS or part.name in ("between", "in")
                varying = [p for p in walk(*others) if isinstance(p, Var)]
                if not compared or any(var not in given for var in varying):
                    self.fail(messages.examples.fight_expectation(part.span))
                found += others
        return tuple(found)


def check_example(symbols: SymbolTable, node: tree.Example) -> Example:
    context, procedures = symbols.context, symbols.declared.procedures
    key = node.procedure.key if node.procedure else next(iter(procedures), "")
    if key not in procedures:
        context.fail(messages.examples.unknown_procedure(node, procedures))
    procedure = symbols.procedure(key).procedure
    if node.fight and not procedure.endings:
        fault = messages.examples.fight_without_until(procedure.name.spelling)
        context.fail(located(fault, node.span))
    return _ExampleChecker(symbols, procedure, node).check()


class _ExampleChecker:
    def __init__(self, symbols: SymbolTable, procedure: Procedure, node: tree.Example) -> None:
        self.symbols, self.context = symbols, symbols.context
        self.procedure, self.node, self.fail = procedure, node, symbols.context.fail
        self.settable = symbols.options | procedure.settable
        self.setup = ExpressionChecker(symbols)
        self.fight = (Var(WHOLE, "rounds"), Var(TEXT, "ending")) if node.fight else None
        self.named: set[str] = set()
        self.sweeps: list[tuple[str, Var, Expr]] = []
        self.given: list[tuple[tree.Name, Expr]] = []
        self.rolled: list[tuple[str, tuple[Expr, ...], Span]] = []
        self.chosen: list[tuple[str, tuple[Expr, ...], Span]] = []
        self.playing: Playing | None = None
        self.expectations: list[Expectation] = []
        self.refusal: Span | None = None

    def check(self) -> Example:
        node, context = self.node, self.context
        context.each(self._sweep, [line for line in node.lines if isinstance(line, tree.Sweep)])
        context.each(self._line, node.lines)
        heading = node.span.part(0, len("example"))
        missing = [s for s in self.settable.values() if not s.default and s.key not in self.named]
        if missing:
            context.fail(messages.examples.example_lacks_inputs(heading, missing))
        if self.refusal and self.expectations:
            context.fail(messages.examples.refused_and_more(self.expectations[0].span))
        if not self.expectations and not self.refusal:
            context.fail(messages.examples.nothing_expected(heading))
        return Example(
            node.title,
            heading,
            self.procedure,
            self.fight,
            tuple(self.sweeps),
            tuple(self.given),
            tuple(self.rolled),
            tuple(self.expectations),
            self.refusal,
            tuple(self.chosen),
            self.playing,
        )

    def _claim(self, key: str, name: tree.Name) -> None:
        if key in self.named:
            self.fail(messages.lists.given_twice(name))
        self.named.add(key)

    def _slot(self, name: tree.Name) -> Slot:
        slot = self.settable.get(whole_key(name.key))
        if not slot:
            if name.key in self.procedure.fixable:
                self.fail(messages.examples.given_roll(name))
            if decisions_named(self.procedure, name.key):
                self.fail(messages.examples.given_decision(name))
            if name.key in self.procedure.ports:
                self.fail(messages.examples.given_output(name))
            called = self.procedure.name
            self.fail(
                messages.battles.whose(name, self.settable)
                or messages.battles.of_another_procedure(
                    name.key, name.span, called, self.symbols.declared
                )
                or messages.calls.unknown_port(name, called, "input", self.settable)
            )
        self.setup.note_use(name, slot.name, slot.role, slot.type)
        return slots.item_named(self.setup, slot, name).slot

    def _sweep(self, node: tree.Sweep) -> None:
        name, checker = node.name, ExpressionChecker(self.symbols)
        self._claim(name.key, name)
        if node.values and whole_key(name.key) not in self.settable:
            # Any other name is the example's own, so it must be used and must hide nothing.
            uses = sum(part == name for part in tree.walk(self.node) if isinstance(part, tree.Name))
            if uses < 2 or name.key in self.symbols.procedure(self.procedure.name.key).locals:
                self._slot(name)
            values = collections.items_of(checker, node.values)
        elif node.values:
            wanted = types.list_of(self._slot(name).type)
            found = collections.items_of(checker, node.values, wanted)
            values = checker.convert(found, wanted, node.values.span)
        elif (found_type := self._slot(name).type) == FLAG:
            values = Const(types.list_of(FLAG), (False, True))
        elif found_type.is_named:
            values = collections.members_of(checker, found_type, node.span)
        else:
            self.fail(messages.examples.every_needs_values(name))
        var = Var(checker.item_type(values, node.span), name.spelling)
        self.setup.bound[name.key] = name, var
        self.sweeps.append((name.key, var, values))

    def _line(self, node: tree.Node) -> None:
        match node:
            case tree.Binding():
                self._given(node)
            case tree.FixedRoll():
                self._rolled(node)
            case tree.FixedChoice():
                self._chosen(node)
            case tree.Playing() if self.playing:
                self.fail(messages.decisions.two_goals(node.span))
            case tree.Playing():
                self.playing = check_playing(self.context, self.procedure, node, self.node.fight)
            case tree.Expectation():
                self._expect(node)

    def _given(self, node: tree.Binding) -> None:
        slot = self._slot(node.name)
        self._claim(node.name.key, node.name)
        read = partial(self.setup.expect, node.value, what=f"`{node.name.spelling}`")
        is_track = slot.role == "track"
        value = slots.value_or_dice(self.setup, read, slot.type) if is_track else read(slot.type)
        self.given.append((node.name, value))

    def _rolled(self, node: tree.FixedRoll) -> None:
        path = ".".join(name.key for name in node.path)
        self._claim(f"rolled {path}", node.path[-1])
        try:
            found = fixed_paths(self.procedure, path)[0].type
        except Fault as fault:
            if path in self.settable:
                self.fail(messages.examples.rolled_input(node.path[0]))
            if decisions_named(self.procedure, path):
                self.fail(messages.examples.given_decision(node.path[0]))
            lacking = node.path[-1 if node.path[0].key in self.procedure.fixable else 0]
            fixable = roll_names(self.procedure)
            self.fail(messages.examples.unknown_roll(fault, node.path, lacking, fixable))
        results = [self.setup.expect(result, found, "This roll") for result in node.results]
        self.rolled.append((path, tuple(results), node.span))

    def _chosen(self, node: tree.FixedChoice) -> None:
        path = ".".join(name.key for name in node.path)
        self._claim(CHOSEN + path, node.path[-1])
        try:
            found = fixed_paths(self.procedure, CHOSEN + path)[0].type
        except Fault as fault:
            if path in self.settable:
                self.fail(messages.examples.rolled_input(node.path[0], "a decision"))
            span = across(node.path[0].span, node.path[-1].span)
            problem = located(fault, span, node.path[-1].key)
            self.fail(problem.suggesting(decision_names(self.procedure)))
        results = [self.setup.expect(result, found, f"`{path}`") for result in node.results]
        self.chosen.append((path, tuple(results), node.span))

    def _expect(self, node: tree.Expectation) -> None:
        checker = _ExpectChecker(self.symbols, self.procedure, self.node, self.fight)
        checker.bound = {
            key: bound
            for key, bound in self.setup.bound.items()
            if not checker.owns(key) and key not in self.symbols.options
        }
        is_refusal = isinstance(node.condition, tree.Name) and node.condition.key == "refused"
        if is_refusal and not checker.has_value("refused"):
            self.refusal = node.condition.span
            return
        condition = checker.condition(node.condition)
        self.symbols.measured((), condition, node.span)
        span, probes = node.condition.span, tuple(checker.probes)
        self.expectations.append(Expectation(span, node.description, probes, condition))
