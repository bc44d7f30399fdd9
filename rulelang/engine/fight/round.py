"""A procedure as the rounds of a fight: what one round does to the tracks, and when it is over.

What is asked of a fight is compiled into it, so that every solver sees a plain one. Rolled starts
are a first round of their own. `after` is a track that counts down to an ending of its own. Fights
that `when` leaves out come to another.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

from attrs import evolve

from rulelang.diagnostics import Fault
from rulelang.engine.fight.stages.cutting import Stages
from rulelang.engine.fight.stages.isolation import Groups
from rulelang.engine.fight.steps import (
    Members,
    Steps,
    find_steps,
    has_members_apart,
    without_last_stops,
)
from rulelang.engine.instance.instance import Instance
from rulelang.engine.ir.lowering import Lowering
from rulelang.engine.ir.nodes import Body, Branch, Routine, Set, Symmetry
from rulelang.engine.ir.traversal import all_targets, expressions_of, renamed, statements_in
from rulelang.engine.ir.until import until_routine
from rulelang.engine.odds.writer import OddsFunction, compile_odds
from rulelang.engine.passes.optimizer import Optimizer
from rulelang.engine.resolve.writer import compile_rolling
from rulelang.program.decisions import Decision
from rulelang.program.nodes import Const, Expr, Op, Slot, Var
from rulelang.program.traversal import measure, reads, substituted, walk
from rulelang.program.types import FLAG, TEXT, WHOLE

_ZERO, _ONE, _YES = Const(WHOLE, 0), Const(WHOLE, 1), Const(FLAG, True)


class Asked(NamedTuple):
    """What is wanted of a fight, beyond its length and its endings."""

    #: The final values: their names, and their formulas.
    keys: tuple[str, ...] = ()
    of: tuple[Expr, ...] = ()
    when: Expr | None = None
    #: What `when` reads the ending's label through.
    ending: Var | None = None
    #: Whether it is called off after some number of rounds.
    is_timed: bool = False
    #: For best play, the value at the end that is sought.
    goal: Expr | None = None
    #: And the decisions that are left to it.
    open: tuple[Decision, ...] = ()


class CompiledRound:
    """A state is a `Module.row` of just those tracks that can affect what is asked.

    Inputs and fixed rolls start each round afresh, and the `renewed` inputs from their defaults.
    """

    def __init__(
        self,
        instance: Instance,
        lowering: Lowering,
        renewed: tuple[str, ...],
        optimizer: Optimizer,
        asked: Asked,
        opening: Routine,
    ) -> None:
        """`opening` rolls the starts, if any. Its parameters follow the inputs and tracks."""
        procedure = self.procedure = lowering.procedure
        self.limits, self.asked, self.optimizer = instance.limits, asked, optimizer
        self.renewed, self.folder = [procedure.ports[key] for key in renewed], instance.folder
        ports, span = procedure.with_role("input", "track"), procedure.name.span
        self.labels = [ending.label for ending in procedure.endings]
        #: What the caller's values stand for.
        self.given = (*(p.var for p in ports), *opening.parameters, *lowering.fixed_rolls.values())
        self._has_fixed_rolls = bool(lowering.fixed_rolls)
        #: The rounds that are left, and whether the starts have been rolled.
        self.clock = Var(WHOLE) if asked.is_timed else None
        self.begun = Var(FLAG) if opening.body else None
        #: The ports that the question names.
        self.named = reads(*asked.of, *filter(None, [asked.when, asked.goal]))
        #: Each output that is asked about, and what keeps its value from the last round.
        self.kept = {p: Var(p.type) for p in self._outputs() if p.key not in procedure.derived}
        stand_ins: dict[Expr, Expr] = {port.var: var for port, var in self.kept.items()}
        stand_ins |= {procedure.ports[key].var: expr for key, expr in procedure.derived.items()}
        own = (*self.kept.values(), *filter(None, (self.clock, self.begun)))
        rolled = all_targets(opening.body)
        changing = {
            p.var for p in ports if p.role == "track" or p.key in renewed or p.var in rolled
        }
        checked = [
            port.key
            for port in procedure.with_role("input")
            if port.key in renewed
            or not changing.isdisjoint(reads(*filter(None, (port.low, port.high))))
        ]
        whole = lowering.routine(renewed, checked)
        known = (*whole.parameters, *own)
        finish = [*whole.finish, *(Set(var, port.var) for port, var in self.kept.items())]
        if self.clock:
            finish.append(Set(self.clock, Op("-", WHOLE, (self.clock, _ONE), span)))
        self.of = tuple(instance.fold(substituted(expr, stand_ins)) for expr in asked.of)
        self._test = partial(self._until_routine, instance, renewed, stand_ins)
        until = self._test(asked.when)
        self.goal = asked.goal and instance.fold(substituted(asked.goal, stand_ins))
        # The passes must see that the final values are read.
        finals = tuple(Set(Var(expr.type), expr) for expr in (*self.of, self.goal) if expr)
        results = (*until.results, *(each.var for each in finals))
        until = optimizer.run(
            "program", evolve(until, parameters=known, finish=finals, results=results)
        )
        whole = evolve(whole, parameters=known, finish=tuple(finish), results=until.parameters)
        outliving = {*until.parameters, *rolled}
        inputs = [p.var for p in procedure.with_role("input") if p.key not in renewed]
        one_round = optimizer.run("program", _on_copies(whole, outliving.intersection(inputs)))
        self.state = tuple(var for var in one_round.parameters if var in changing or var in own)
        read = one_round.parameters
        if self.begun:
            opening = self._whole_opening(instance, opening, own, self.begun)
            read += opening.parameters
        self.steady = tuple(var for var in dict.fromkeys(read) if var not in self.state)
        parameters = self.steady + self.state
        until = evolve(until, parameters=parameters)
        self._round = evolve(one_round, parameters=parameters, results=self.state, until=until)
        self._opening = evolve(opening, parameters=parameters)
        self._until = evolve(until, finish=(), results=until.results[:1])
        self.until = compile_rolling(self._until, self.limits)
        self._stages: dict[Groups, Stages] = {}

    def _outputs(self) -> list[Slot]:
        outputs = [p for p in self.procedure.with_role("output") if p.var in self.named]
        for port in (p for p in outputs if not p.default and p.key not in self.procedure.derived):
            raise Fault(
                "output-unset",
                f"`{port.name.spelling}` has no value until a round has been played.",
                "To ask about it in a fight, give it a default.",
            ).at(port.name.span)
        return outputs

    def _whole_opening(
        self, instance: Instance, opening: Routine, own: Sequence[Var], begun: Var
    ) -> Routine:
        """Once the starts are rolled, outputs take their defaults. It sets `begun` last."""
        outputs = self.procedure.with_role("output") if self.kept else []
        body = (
            *opening.body,
            *(Set(port.var, instance.fold(port.default)) for port in outputs if port.default),
            *(Set(var, port.var) for port, var in self.kept.items()),
            Set(begun, _YES),
        )
        whole = Routine((*self.given, *own), body, (), self.state, opening.span)
        return self.optimizer.run("program", whole)

    def _until_routine(
        self,
        instance: Instance,
        renewed: tuple[str, ...],
        stand_ins: dict[Expr, Expr],
        when: Expr | None,
    ) -> Routine:
        """After the `until`s come the clock's ending, and then that of the fights left out."""
        asked, span = self.asked, self.procedure.name.span
        endings = [(until.condition, until.label) for until in self.procedure.endings]
        if self.clock:
            endings.append((Op("<=", FLAG, (self.clock, _ZERO), span), ""))
        self.limits.check("expansion", len(endings) * measure(when)[0] if when else 0)
        tests = []
        for position, (condition, label) in enumerate(endings, 1):
            number: Expr = Const(WHOLE, position)
            if when and asked.ending:
                holds = substituted(when, stand_ins | {asked.ending: Const(TEXT, label)})
                number = Op("if", WHOLE, (holds, number, Const(WHOLE, len(endings) + 1)), span)
            tests.append((condition, number))
        until = until_routine(instance.fold, self.procedure, renewed, tests)
        if not self.begun:
            return until
        going = Set(next(iter(reads(*until.results))), _ZERO)
        return evolve(until, body=(going, Branch(self.begun, until.body)))

    @cached_property
    def unfiltered(self) -> Routine:
        """The routine's `until`, as it would be with no `when`."""
        until = evolve(self._test(None), parameters=(*self.given, *self.state))
        return evolve(self.optimizer.run("program", until), parameters=self._until.parameters)

    @cached_property
    def odds(self) -> OddsFunction:
        return self._numbered(self._optimized)

    @cached_property
    def opening_odds(self) -> OddsFunction:
        return self._numbered(self._opening)

    def _numbered(self, routine: Routine) -> OddsFunction:
        steady = frozenset(self.steady)
        return compile_odds(routine, self.limits, self.optimizer, steady=steady, numbered=True)

    @cached_property
    def _optimized(self) -> Routine:
        return self.optimizer.run("round", self._round)

    @cached_property
    def routine(self) -> Routine:
        """Any round, the opening too. The passes can make more of those two apart."""
        plain = evolve(self._round, until=self._until)
        if not self.begun:
            return plain
        *rolls, begin = self._opening.body
        body: Body = (Branch(self.begun, plain.body, tuple(rolls)),)
        return evolve(plain, body=body, finish=(Branch(self.begun, plain.finish, (begin,)),))

    @cached_property
    def symmetry(self) -> tuple[Symmetry, OddsFunction] | None:
        if not (found := self._optimized.symmetry):
            return None
        return found, compile_odds(found.head.routine, self.limits, self.optimizer)

    @cached_property
    def descent(self) -> Steps | Members | None:
        """What a descent needs, if the round may allow one."""
        procedure, asked, until = self.procedure, self.asked, self._until
        if self.begun or asked.of or asked.open or procedure.retired or procedure.alike:
            return None
        if any(var.type.keys for var in self.state):
            if not has_members_apart(self._optimized, until):
                return None
            steady = frozenset(self.steady)
            odds = compile_odds(self._optimized, self.limits, self.optimizer, steady=steady)
            return Members(odds, self.until)
        # A fixed roll that comes after a `stop` mustn't count as used.
        one_round = self._round if self._has_fixed_rolls else without_last_stops(self._round, until)
        return find_steps(one_round, until, self.limits, self.optimizer)

    def groupings(self) -> list[tuple[Var, ...]]:
        """Sets of tracks that may have far fewer values together than apart, the widest first.

        Those that retire together move together. Of those that one formula sums up, such as a
        side's, often only one member's are neither untouched nor retired.
        """
        members = [set(tracks) for _, tracks in self.procedure.retired]
        sets = list(members)
        for formula in self.procedure.derived.values():
            read, named = reads(formula).keys(), self.named.keys()
            own = (each for each in members if each & read and not each & named)
            sets.append(set().union(*own))
        groups = (tuple(v for v in self.state if v in own and not v.type.keys) for own in sets)
        return sorted(dict.fromkeys(filter(None, groups)), key=len, reverse=True)

    def stages(self, groups: Groups) -> Stages:
        if groups not in self._stages:
            self._stages[groups] = Stages(
                self.routine, self.state, self.limits, self.optimizer, self.of, groups
            )
        return self._stages[groups]

    @cached_property
    def constants(self) -> list[Any]:
        whole = self.routine
        statements = statements_in(self._until.body + whole.body + whole.finish)
        parts = walk(*(expr for each in statements for expr in expressions_of(each)))
        return [part.value for part in parts if isinstance(part, Const)]

    @cached_property
    def rolling(self) -> Callable[..., Any]:
        return compile_rolling(self.routine, self.limits)

    @cached_property
    def finals(self) -> Callable[..., Any]:
        """Gives a `Module.row` of what `of` asks for."""
        return self._reading(self._round.parameters, self.of)

    @cached_property
    def retiring(self) -> list[tuple[tuple[Var, ...], Callable[..., bool]]]:
        """Sets of tracks whose values no longer matter once a test holds, each with its test."""
        found, ports = [], {port.var: port for port in self.procedure.ports.values()}
        for condition, tracks in self.procedure.retired:
            test, own = self.folder().fold(condition), tuple(v for v in tracks if v in self.state)
            # One set of values can stand for another only if nothing else bears on either.
            read = reads(test, *(ports[var].bounded(var) for var in own))
            if not self.named.keys() >= {*own} and read.keys() <= {*own, *self.steady}:
                found.append((own, self._reading((*self.steady, *own), (test,))))
        return found

    def _reading(self, parameters: Sequence[Var], results: Sequence[Expr]) -> Callable[..., Any]:
        routine = Routine(tuple(parameters), (), (), tuple(results), self._round.span)
        return compile_rolling(routine, self.limits)


def _on_copies(one_round: Routine, inputs: set[Var]) -> Routine:
    """What a round does to these inputs mustn't outlast it."""
    copies = {var: Var(var.type, var.name) for var in all_targets(one_round.body) if var in inputs}
    if not copies:
        return one_round
    body = (*(Set(copy, var) for var, copy in copies.items()), *renamed(one_round.body, copies))
    return evolve(one_round, body=body, finish=renamed(one_round.finish, copies))
