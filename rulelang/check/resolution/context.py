"""What all of one check shares: its findings, its limits, and the order that it works in."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar

from rulelang.check import messages
from rulelang.check.messages.base import ANYTHING, Missing
from rulelang.diagnostics import Diagnostic, Span
from rulelang.limits import Limits, Meter, OverLimit
from rulelang.names import name_key
from rulelang.program.declarations import Use
from rulelang.syntax import tree
from rulelang.syntax.parsing.parser import MOST_PROBLEMS

T = TypeVar("T")
R = TypeVar("R")
_FAILED = object()


class Abandoned(Exception):
    """This piece can't be checked further. The reason has been reported."""


class _TooManyProblems(Exception):
    """No one reads more of them, and each takes time to word."""


class Context:
    def __init__(self, limits: Limits, lost: Iterable[str] | None = None) -> None:
        """`lost` has the names on the lines that the parser skipped, if it skipped any."""
        self.limits = limits
        self._lost = set() if lost is None else {ANYTHING, *lost}
        #: Counts the problems that go unsaid too.
        self.found = 0
        #: Pays for the dice that the file spells out.
        self.meter = Meter(limits, "run_work")
        self.problems: list[Diagnostic] = []
        self.warnings: list[Diagnostic] = []
        self.uses: list[Use] = []
        self.used: set[tuple[str, str]] = set()
        #: Where the names that hold a percentage are declared.
        self.percentages: set[Span] = set()
        #: The tests of one name's dice against another's, where they could have been rolled.
        self.dice_tests: dict[Span, tree.Binary] = {}
        self.depth = 0
        self.parts = 0
        self._done: dict[Hashable, Any] = {}
        self._under_way: dict[Hashable, tree.Name] = {}

    @contextmanager
    def checking(self, span: Span) -> Iterator[None]:
        """Goes round a whole check, which may end early and leave its reasons in `problems`."""
        try:
            yield
        except (Abandoned, _TooManyProblems):
            pass
        except OverLimit as fault:
            raise fault.at(span) from None

    def report(self, problem: Diagnostic) -> None:
        if problem.severity == "warning":
            self.warnings.append(problem)
            return
        self.found += 1
        if not self._is_fallout(problem):
            self.problems.append(problem)
        if self.found >= MOST_PROBLEMS:
            raise _TooManyProblems

    def lose(self, keys: Iterable[str]) -> None:
        """Notes the names that a mistake, already reported, has left undeclared."""
        self._lost.update(keys)

    def drop(self, node: tree.Node, problem: Diagnostic) -> None:
        """Leaves a declaration out, with no further complaints that what it has is missing."""
        self.report(problem)
        parts = list(tree.walk(node))
        self.lose(part.key for part in parts if isinstance(part, tree.Name))
        self.lose(name_key(part.span.text) for part in parts if isinstance(part, tree.Cell))

    def is_new(self, name: tree.Name, *namespaces: Mapping[str, Any]) -> bool:
        """Reports a name that is taken. What the namespaces hold each has a `name`."""
        for names in namespaces:
            if name.key in names:
                self.report(messages.declarations.repeated(name, names[name.key].name))
                return False
        return True

    def is_in_base(
        self, name: tree.Name, what: str, names: Mapping[str, Any], is_removal: bool = False
    ) -> bool:
        """Reports a `change` or `remove` of something that isn't there."""
        if name.key not in names:
            self.report(messages.house_rules.not_in_base(name, what, names, is_removal))
        return name.key in names

    def agree(self, what: str, old: tree.Node | None, new: tree.Node | None) -> None:
        """Reports a `change` that would undo another of the same file."""
        if old and new and old.span.source is new.span.source and old != new:
            self.report(messages.house_rules.said_two_ways(what, old.span, new.span))

    def _is_fallout(self, problem: Diagnostic) -> bool:
        if not isinstance(problem, Missing) or not problem.span:
            return False
        if problem.needs is not None:
            return problem.needs in self._lost
        is_repeat = any(earlier.message == problem.message for earlier in self.problems)
        return is_repeat or name_key(problem.span.text) in self._lost

    def fail(self, problem: Diagnostic) -> NoReturn:
        self.report(problem)
        raise Abandoned

    def limit(self, limit: str, amount: int, span: Span) -> None:
        if amount > getattr(self.limits, limit):
            raise OverLimit(self.limits, limit).at(span)

    def count_part(self, span: Span, weight: int = 1) -> None:
        self.parts += weight
        if self.parts > self.limits.expansion:
            self.limit("expansion", self.parts, span)

    def each(self, check: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Checks all the items even if one fails, so that each gets its own message."""
        results, failed = [], False
        for item in items:
            try:
                results.append(check(item))
            except Abandoned:
                failed = True
        if failed:
            raise Abandoned
        return results

    def once(
        self, key: Hashable, name: tree.Name, check: Callable[[], R], variant: Hashable = ()
    ) -> R:
        """Checks a declaration the first time that it is needed, so their order doesn't matter."""
        result: Any = self._done.get((key, variant))
        if result is None:
            if key in self._under_way:
                cycle = list(self._under_way.values())[list(self._under_way).index(key) :]
                self.fail(messages.declarations.cycle(cycle))
            self._under_way[key] = name
            self.depth += 1
            try:
                self.limit("depth", self.depth, name.span)
                self.count_part(name.span)
                result = check()
            except Abandoned:
                result = _FAILED
            finally:
                self.depth -= 1
                del self._under_way[key]
            self._done[key, variant] = result
        if result is _FAILED:
            raise Abandoned
        return result  # type: ignore[no-any-return]

    def is_under_way(self, *key: Hashable) -> bool:
        return key in self._under_way
