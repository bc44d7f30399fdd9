"""What an audit finds, and what it covered."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from math import inf
from typing import Literal, NamedTuple, get_args

from attrs import field, frozen

from rulelang.analysis.balance.figures import Figure
from rulelang.names import shorten

#: The gravest comes first.
Code = Literal[
    "fails", "immune", "backfires", "reversal", "endless", "dead-rule", "twins", "dominated"
]  # fmt: skip
CODES: tuple[Code, ...] = get_args(Code)


@frozen
class Names:
    """Part of a sentence, which a screen may cut short."""

    spellings: Sequence[str]
    joiner: str = "and"

    def text(self, most: int | None) -> str:
        shown = list(map(shorten, self.spellings))
        if most and len(shown) > most + 1:
            shown[most:] = [f"{len(shown) - most:,} more"]
        return f" {self.joiner} ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


@frozen
class Finding:
    code: Code
    #: The message's pieces, in order.
    parts: Sequence[str | Names] = field(repr=False)
    #: The keys of the entries, inputs and rules concerned.
    about: Sequence[str]
    #: A shell command that shows it.
    command: str
    #: What it claims, piece by piece, so that two audits can be compared however they group.
    facts: frozenset[Hashable] = field(repr=False)
    #: Ranks it among those with its code. The highest comes first, and 0 or less after all others.
    weight: float = field(default=0, repr=False)
    #: What `figures` measure, such as `rounds against Mace`.
    measure: str = ""
    figures: Mapping[str, Figure] = field(factory=dict)
    #: Gives the findings that claim only these of its facts, or as little more as can be said.
    narrowed: Callable[[Set[Hashable]], Iterable["Finding"]] | None = field(
        default=None, repr=False, eq=False
    )

    @property
    def message(self) -> str:
        return self.short(None)

    def short(self, most: int | None) -> str:
        """The message, with about `most` names in each list."""
        return "".join(part if isinstance(part, str) else part.text(most) for part in self.parts)


class Omission(NamedTuple):
    what: str
    #: How to have it covered, on the command line.
    hint: str = ""
    #: The codes that mean something else, or aren't looked for, where it holds.
    codes: tuple[Code, ...] = ()


@frozen
class Audit:
    ruleset: str
    #: Each code's first finding comes before any code's second.
    findings: Sequence[Finding]
    covered: Sequence[str]
    omissions: Sequence[Omission]
    #: The codes that weren't looked for to the end, so that their absence says nothing.
    unfinished: frozenset[Code] = field(default=frozenset(), repr=False)

    @property
    def not_covered(self) -> list[str]:
        return [each.what for each in self.omissions]

    def beyond(self, other: "Audit") -> Iterator[Finding]:
        """What it claims that the other audit looked for and didn't find."""
        own, known = (
            {(each.code, fact) for each in audit.findings for fact in each.facts}
            for audit in (self, other)
        )
        unlike = set(self.omissions) ^ set(other.omissions)
        unsure = set(other.unfinished).union(*(each.codes for each in unlike))
        if any(code == "fails" for code, _ in known - own):
            unsure.add("dominated")  # that takes an answer against every foe
        for each in self.findings:
            new = {fact for fact in each.facts if (each.code, fact) not in known}
            if new and each.code not in unsure:
                yield from each.narrowed(new) if each.narrowed else [each]


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    by_weight = sorted(findings, key=lambda each: -each.weight)
    turns = (
        (turn if each.weight > 0 else inf, place, each)
        for place, code in enumerate(CODES)
        for turn, each in enumerate(each for each in by_weight if each.code == code)
    )
    return [each for _, _, each in sorted(turns, key=lambda turn: turn[:2])]
