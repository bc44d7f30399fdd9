"""The statistics that `--stat` names: how each is typed, and what it is called."""

import re
from fractions import Fraction
from typing import Any, NoReturn

from attrs import frozen

from rulelang.diagnostics import Fault
from rulelang.engine.values import number_text
from rulelang.names import listing, shorten, suggestion

_NUMBER = r"[+-]?\d{1,300}(?:\.\d{1,30}|/0*[1-9]\d{0,30})?"
_WITH_VALUE = re.compile(
    r"(at[ _-]?least|at[ _-]?most|by|is|ending|>=|<=|=)(?:\s*[=:]\s*|[ _]|(?<==)|(?=[\d-]))(.+)",
    re.IGNORECASE,
)
_KINDS = {">=": "atleast", "<=": "atmost", "by": "atmost", "=": "is"}
_FOR_ODDS = ("mean", "median", "spread", "min", "max", "mode", "p90", "zero", "at-least=5")
_HINTS = {
    False: f"The choices are {listing([*_FOR_ODDS, 'at-most=5', 'is=VALUE'])}.",
    True: "The choices are "
    f"{listing(['mean', 'median', 'p90', 'by=3', 'at-least=3', 'is=3', 'ending=LABEL', 'never'])}.",
}


@frozen
class Stat:
    kind: str
    #: A percent, a threshold, a value of the output, or an ending's label.
    argument: Any = None

    @property
    def is_chance(self) -> bool:
        return self.kind in ("atleast", "atmost", "is", "ending", "never")

    @property
    def needs_numbers(self) -> bool:
        return self == ZERO or not (self.names_a_value or self.kind == "mode")

    @property
    def names_a_value(self) -> bool:
        """Whether its argument is to be read as a value of the output."""
        is_bound = self.kind in ("atleast", "atmost")
        return self.kind == "is" or (is_bound and isinstance(self.argument, str))

    @property
    def last_round(self) -> int:
        """How far a fight must be listed, round by round, to read this from it."""
        return int(self.argument) if self.kind in ("atleast", "atmost", "is") else 0


MEAN, SPREAD, MODE, NEVER = map(Stat, ("mean", "spread", "mode", "never"))
MEDIAN, ZERO = Stat("percentile", 50), Stat("is", 0)


def read_stat(text: str, *, of_fight: bool, of_tracks: bool = False) -> Stat:
    """Where a fight is asked about its tracks, only the chances of endings are still its own."""
    word = text.strip().lower()
    of_fight = of_fight and (not of_tracks or word.startswith(("ending", "never")))
    plain = {"mean": MEAN, "median": MEDIAN, "zero": ZERO}
    if of_fight:
        plain |= {"never": NEVER}
    else:
        plain |= {"spread": SPREAD, "mode": MODE}
        plain |= {"min": Stat("percentile", 0), "max": Stat("percentile", 100)}
    if word in plain:
        return plain[word]
    if re.fullmatch(r"p\d{1,9}(\.\d{1,9})?", word):
        if Fraction(word[1:]) > 100:
            _refuse("A percentile runs from `p0` to `p100`.")
        return Stat("percentile", Fraction(word[1:]))
    if found := _WITH_VALUE.fullmatch(text.strip()):
        kind, value = re.sub("[ _-]", "", found[1].lower()), found[2].strip()
        kind = _KINDS.get(kind, kind)
        if kind == ("ending" if of_fight else "is"):
            return Stat(kind, value)
        if of_fight and not re.fullmatch("[0-9]{1,9}", value):
            _refuse(f"`{shorten(text)}` needs a number of rounds, as in `by=3`.")
        if kind != "ending":
            if value[:1].isalpha():  # a member of a choice
                return Stat(kind, value)
            if not re.fullmatch(_NUMBER, value):
                _refuse(f"`{shorten(text)}` needs a number, as in `at-least=5`.")
            return Stat(kind, Fraction(value))
    hint = f"{suggestion(word, plain)} {_HINTS[of_fight]}".strip()
    _refuse(f"There is no statistic called `{shorten(text)}`.", hint)


def stat_title(stat: Stat, *, of_fight: bool = False) -> str:
    """Such as `median` or `at least 5`."""
    kind, argument = stat.kind, stat.argument
    text = number_text(argument) if isinstance(argument, int | Fraction) else str(argument)
    if kind == "percentile":
        return {"0": "min", "50": "median", "100": "max"}.get(text, f"p{text}")
    if kind == "ending":
        return text
    if of_fight and argument is not None:
        lasts = f"lasts {text}+ rounds"
        return {"atmost": f"over by round {text}", "is": f"ends on round {text}"}.get(kind, lasts)
    titles = {"atleast": f"at least {text}", "atmost": f"at most {text}", "is": f"is {text}"}
    return (titles | {"never": "never ends", "mode": "likeliest"}).get(kind, kind)


def _refuse(message: str, hint: str = "") -> NoReturn:
    raise Fault("bad-statistic", message, hint).at(None)
