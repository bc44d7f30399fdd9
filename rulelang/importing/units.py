"""The units that follow a number, and which of them convert into which."""

import re
from collections.abc import Collection, Mapping
from fractions import Fraction

from rulelang.importing.job import Job, refuse
from rulelang.syntax.literals import spelled_number

#: What each unit is worth. A column is put in the first one that it has.
Rates = Mapping[str, int]
_FAMILIES: tuple[Rates, ...] = (
    {"gp": 100, "sp": 10, "cp": 1, "pp": 1000, "ep": 50},
    {"Cr": 1, "kCr": 1000, "MCr": 1_000_000},
    {"lb": 16, "oz": 1},
    {"kg": 1000, "g": 1},
    {"ft": 1, "yd": 3},
    {"m": 100, "km": 100_000, "cm": 1},
)
_SPELLINGS = {"lbs": "lb", "feet": "ft", "foot": "ft", "yds": "yd", "yards": "yd", "kgs": "kg"}
_SPELLINGS |= {"'": "ft", '"': "inches", "cr": "Cr", "kcr": "kCr", "mcr": "MCr"}
CURRENCY = r"[$€£¥₽]|[kKM]?Cr\.?"
# A capital `M` or `G` is more often millions, a size or gold.
UNIT = (
    r"(?:(?i:[gscpe]\.?p|lbs?|oz|kgs?|ft|feet|foot|yds?|yards|[kc]m|[km]?cr)|[mg])\b\.?"
    r"|[%$€£¥₽'\"]"
)


def unit_key(spelling: str) -> str:
    key = spelling.lower().replace(".", "")
    return _SPELLINGS.get(key, key)


def unit_in(heading: str) -> str:
    """The unit of `Cost (gp)` or `Weight in kg`."""
    found = re.search(rf"[(\[,_ ] ?({UNIT})[)\]]?$", heading)
    # Under `Hit %`, a bare 45 is what a d100 is compared with.
    return unit_key(found[1]) if found and found[1] != "%" else ""


def rates_for(job: Job, units: Collection[str]) -> Rates | None:
    """How to convert among all of these, if that is known."""
    stated = _stated(job.options.rates) if job.options.rates else {}
    usual = (rates for rates in _FAMILIES if rates.keys().isdisjoint(stated))
    return next((rates for rates in (stated, *usual) if rates.keys() >= set(units)), None)


def rates_in_words(rates: Rates, unit: str, others: set[str]) -> str:
    pairs = (sorted((unit, u), key=rates.__getitem__) for u in rates if u in others - {unit})
    return ", ".join(
        f"1 {b} = {spelled_number(Fraction(rates[b], rates[a]))} {a}" for a, b in pairs
    )


def _stated(text: str) -> Rates:
    shape = re.compile(rf" *({UNIT}) *= *([1-9][0-9]{{0,8}}) *")
    pairs = list(map(shape.fullmatch, text.split(",")))
    if not all(pairs):
        hint = "Give each coin's worth in the smallest, as in `--rates gp=200,sp=10,cp=1`."
        refuse("bad-argument", "I can't read these rates.", None, hint)
    return {unit_key(pair[1]): int(pair[2]) for pair in pairs if pair}
