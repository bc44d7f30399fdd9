"""Which inputs and options bear on the statements that differ, nearest first."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rulelang.analysis.diff.terms import Term, Terms, subterms
from rulelang.program.decisions import CHOSEN, decisions_of
from rulelang.program.nodes import (
    Body,
    Check,
    Const,
    Decide,
    Expr,
    Lookup,
    Op,
    Set,
    Stop,
    Tell,
    Var,
)
from rulelang.program.traversal import (
    blocks_of,
    expressions_of,
    reads,
    statements_in,
    targets_of,
    walk,
)
from rulelang.program.types import FLAG

#: How many steps of data flow from the change are told apart. All beyond are equally far.
_DISTANCES = 3


class Slice(NamedTuple):
    #: The keys of inputs, tracks, options and decisions. The first ring holds those that a
    #: condition on a changed statement tests, and the last whatever else the procedure reads.
    rings: Sequence[Sequence[str]]
    #: The numbers, texts and dice in the procedure, those nearest the change first.
    constants: Sequence[Term]
    #: Whether an `until` or a port differs, which one round's odds may not show.
    needs_fights: bool


class _Node(NamedTuple):
    """A port, an `until`, or a statement with no block."""

    term: Term
    formulas: tuple[Expr, ...]
    #: The conditions and loops that it stands under.
    guards: tuple[Expr, ...] = ()
    sets: tuple[Var, ...] = ()
    #: Whether it can end the run, so that all after it depend on its guards.
    halts: bool = False
    is_statement: bool = True


def slice_of(old: Terms, new: Terms, key: str) -> Slice:
    sides = [_Graph(new, key), _Graph(old, key)]
    changed = [_changed(*sides), _changed(*sides[::-1])]
    found: dict[str, None] = {}
    rings = []
    for ring in zip(*map(_Graph.rings, sides, changed), strict=True):
        rings.append([name for name in dict.fromkeys(ring[0] + ring[1]) if name not in found])
        found |= dict.fromkeys(rings[-1])
    before, after = (set(subterms(node.term for node in side.nodes)) for side in sides)
    nearest = [
        term for side, nodes in zip(sides, changed, strict=True) for term in side.thresholds(nodes)
    ]
    nearest += sorted(before ^ after, key=lambda term: term.number)
    nearest += [node.term for nodes in (*changed, *(s.nodes for s in sides)) for node in nodes]
    constants = [term for term in subterms(nearest) if term.sort in ("number", "text", "dice")]
    return Slice(rings, constants, any(not n.is_statement for nodes in changed for n in nodes))


def _changed(side: "_Graph", other: "_Graph") -> list[_Node]:
    """The nodes that the other side lacks, and those that it has in another order."""
    ours, theirs = ({node.term for node in each.nodes} for each in (side, other))
    shared = [node for node in side.nodes if node.term in theirs]
    in_their_order = [node.term for node in other.nodes if node.term in ours]
    moved = [n for at, n in enumerate(shared) if in_their_order[at : at + 1] != [n.term]]
    return [node for node in side.nodes if node.term not in theirs] + moved


class _Graph:
    """One side's dependences. They take no account of order, so there may be too many."""

    def __init__(self, terms: Terms, key: str) -> None:
        self.terms, procedure = terms, terms.program.procedures[key]
        self.inputs = {port.var: port.key for port in procedure.with_role("input", "track")}
        #: A decision is tried at each value, as an input is. Those in calls come last.
        self.decisions = {each.op: CHOSEN + each.name for each in decisions_of(procedure)}
        for each in statements_in(procedure.body):
            if isinstance(each, Set) and isinstance(each.value, Decide):
                self.inputs.setdefault(each.var, self.decisions[each.value])
        conditions = tuple(ending.condition for ending in procedure.endings)
        self.nodes = [_Node(terms.endings(procedure), conditions, is_statement=False)]
        for _, port in sorted(procedure.ports.items()):
            formulas = (*port.formulas, *[port.var] * (port.role != "output"))
            self.nodes.append(_Node(terms.of(port), formulas, sets=(port.var,), is_statement=False))
        self.nodes += self._statements(procedure.body, (), terms.of(None))
        self.setters: dict[Var, list[_Node]] = {}
        for node in self.nodes:
            for var in node.sets:
                self.setters.setdefault(var, []).append(node)

    def _statements(self, body: Body, guards: tuple[Expr, ...], path: Term) -> Iterator[_Node]:
        of, term = self.terms.of, self.terms.interner.term
        for each in body:
            own, blocks = expressions_of(each), blocks_of(each)
            for number, block in enumerate(blocks):
                inner = term("under", (type(each).__name__, number), [*map(of, own), path])
                yield from self._statements(block, guards + own, inner)
            if not (blocks or isinstance(each, Tell)):
                whole = term("at", None, [of(each), path])
                yield _Node(whole, own, guards, targets_of(each), isinstance(each, Stop | Check))

    def rings(self, changed: Sequence[_Node]) -> Iterator[list[str]]:
        yield self._names(conditions := self._conditions(changed))
        # Setting one of those may set off a `require` or a `stop`, unless something else is set.
        tested, halting = reads(*conditions).keys(), [node for node in self.nodes if node.halts]
        yield self._names(_formulas(n for n in halting if not tested.isdisjoint(reads(*n.guards))))
        near = [*changed, *halting]
        affected = {var for node in changed for var in node.sets}
        for _ in range(_DISTANCES):
            yield self._names(formulas := _formulas(near))
            readers = [n for n in self.nodes if not affected.isdisjoint(reads(*_formulas([n])))]
            affected.update(var for node in readers for var in node.sets)
            near = [*readers, *(n for var in reads(*formulas) for n in self.setters.get(var, ()))]
        yield [*self._names(_formulas(self.nodes)), *self.decisions.values()]

    def thresholds(self, changed: Sequence[_Node]) -> Iterator[Term]:
        """The numbers that these nodes' conditions hold once worked out, such as `2 * least`."""
        for part in walk(*map(self.terms.rules.instance.fold, self._conditions(changed))):
            if isinstance(part, Const) and part.type.is_numeric:
                yield self.terms.of(part)

    def _conditions(self, nodes: Sequence[_Node]) -> list[Expr]:
        """What these nodes test, and what sets the flags that they test."""
        found = list(dict.fromkeys(guard for node in nodes for guard in node.guards))
        found += [test for node in nodes for formula in node.formulas for test in _tests(formula)]
        followed: set[Var] = set()
        for condition in found:  # grows as flags are followed
            for var in reads(condition):
                if var.type == FLAG and var not in followed:
                    followed.add(var)
                    found += _formulas(self.setters.get(var, ()))
        return found

    def _names(self, formulas: Sequence[Expr]) -> list[str]:
        inputs = [self.inputs[var] for var in reads(*formulas) if var in self.inputs]
        parts = subterms(map(self.terms.of, formulas), toward_options=True)
        return inputs + [term.detail for term in parts if term.sort == "option"]


def _formulas(nodes: Iterable[_Node]) -> list[Expr]:
    return list(dict.fromkeys(part for node in nodes for part in (*node.guards, *node.formulas)))


def _tests(expr: Expr) -> Iterator[Expr]:
    """The outermost parts that pick among a few results: flags, choices and rows of tables."""
    if expr.type.form in ("flag", "choice") or isinstance(expr, Lookup):
        yield expr
    elif isinstance(expr, Op):
        for arg in expr.args:
            yield from _tests(arg)
