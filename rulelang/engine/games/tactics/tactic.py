"""Best play as callers get it: a plan for each decision, worked out when first read."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any

from attrs import asdict, evolve

from rulelang.engine.games.policy import Policy
from rulelang.engine.games.tactics.plans import Plan, grouped, plans_for
from rulelang.engine.instance.instance import Instance
from rulelang.engine.values import Record, to_json
from rulelang.limits import Meter, OverLimit
from rulelang.names import name_key
from rulelang.program.decisions import Decision, decisions_of
from rulelang.program.nodes import Procedure

#: A situation that is listed takes as much memory as so many that are only solved.
_STATES_A_ROW = 4


class Tactic:
    """It is worked out when it is first read, and `meter` pays then."""

    def __init__(
        self,
        policy: Policy,
        instance: Instance,
        procedure: Procedure,
        players: Iterable[Decision],
        goal: str,
        meter: Meter | None = None,
    ) -> None:
        self._policy, self._instance, self._procedure = policy, instance, procedure
        self._players, self._meter, self._goal = set(players), meter, goal

    @cached_property
    def plans(self) -> tuple[Plan, ...]:
        """One for each decision that best play can meet."""
        order = {each: n for n, each in enumerate(decisions_of(self._procedure))}
        # A formula at a line that someone plays as usual would steer them too.
        shared = {each.op.site for each in order if each not in self._players}
        try:
            with Meter(self._instance.limits).under(self._meter) as meter:
                listed = self._policy(meter, meter.limits.states // _STATES_A_ROW)
                met = (table for table in listed if table.rows)
                tables = sorted(met, key=lambda table: order[table.decision])
                lines = grouped(tables, lambda decision: decision.op.site)
                found: list[Plan] = []
                for line in lines:
                    is_shared = line[0].decision.op.site in shared
                    found += plans_for(line, is_shared, self._goal, self._instance, meter)
                return tuple(_told_apart(found))
        except OverLimit as fault:
            raise fault.at(self._procedure.name.span) from None

    @cached_property
    def formulas(self) -> Mapping[str, str]:
        """By the value's name; or if several lines choose it, as in `blocks:12`."""
        found = {
            (plan.name.rpartition(".")[2], plan.file, plan.line): plan.formula
            for plan in self.plans
        }
        lines = {each.op.site for each in decisions_of(self._procedure)}
        count = Counter(name_key(site.label) for site in lines)
        return Record(
            {
                name if count[name] == 1 else f"{name}:{line}": formula
                for (name, _, line), formula in found.items()
                if formula
            }
        )

    def to_data(self, whole: bool = False) -> list[dict[str, Any]]:
        """With `whole`, each plan has every situation too."""
        found = []
        for plan in self.plans:
            data = asdict(plan, recurse=False, filter=lambda each, _: each.name != "table")
            data["rules"] = [rule._asdict() for rule in plan.rules]
            if whole:
                data |= {"columns": plan.table.columns, "rows": list(plan.table.rows())}
            found.append(to_json(data))
        return found

    def __getstate__(self) -> dict[str, Any]:
        """The policy holds compiled code, so a copy has only what is worked out from it."""
        return {"plans": self.plans, "formulas": self.formulas}

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.plans)) or "No decision comes up."


def _told_apart(plans: Sequence[Plan]) -> Iterator[Plan]:
    """Two calls with one name may each have a plan."""
    heading = attrgetter("name", "chooser", "file", "line", "context")
    counts, seen = Counter(map(heading, plans)), Counter[Hashable]()
    for plan in plans:
        seen[key := heading(plan)] += 1
        point = f"it is point {seen[key]} of {counts[key]} in the round" * (counts[key] > 1)
        yield evolve(plan, context=" and ".join(filter(None, (plan.context, point))))
