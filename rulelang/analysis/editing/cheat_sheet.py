"""The language on one page: a sample of each part, and the glossary's words for it."""

from collections.abc import Mapping
from typing import NamedTuple

from rulelang.analysis.editing.completion import function_shape
from rulelang.check.expressions.functions import BUILT_IN
from rulelang.syntax import glossary as words


class Topic(NamedTuple):
    title: str
    #: All but the last, put together in order, are rules that load.
    sample: str
    meanings: Mapping[str, str]


_GEAR = """\
choice size: small, large
option least = 0

kind armor:
  soak: whole from 0

armor:
  | name       | soak |
  | Leather    | 1    |
  | Chain Mail | 3    |

table bonus:
  | size  | bonus |
  | small | 0     |
  | large | 2     |

define half(x) = round_down(x / 2)
"""
_PROCEDURE = """\
procedure attack:
  defender input armor = leather
  attacker input size = small
  track hp = 10
  output taken = 0
  until hp <= 0 "down"
  modifier heft: damage += bonus(size)
"""
_STEPS = """\
  step strike:
    stop when roll(d20) < 11
    damage = roll(2d6kh1 + 1)
    taken = max(least, damage - armor.soak)
"""
_DECISION = """\
  step wound:
    defender chooses ducks usually hp < 4
    taken = half(taken) when ducks
    hp -= taken
"""
_BATTLE = """\
kind fighter for attack

fighter:
  | name   | armor      | hp  |
  | Aldric | Chain Mail | 12  |
  | Goblin | Leather    | 1d4 |

battle ambush:
  side heroes: aldric
  side raiders targets random: 2 goblin
  order random
"""
_EXAMPLE = """\
example "Half of all blows land" of attack:
  given armor = leather
  expect odds(taken > 0) == 50%
"""
_HOUSE_RULE = """\
extends "armor-value"

change armor leather:
  ac = 7
"""


def cheat_sheet() -> list[Topic]:
    definitions = dict(words.DEFINITIONS)
    procedures = {"procedure": definitions.pop("procedure")} | words.PARTS | words.PLACES
    functions = {function_shape(name): each.summary for name, each in BUILT_IN.items()}
    battles = {"battle": definitions.pop("battle")} | words.BATTLE_LINES | words.STANDING
    battles |= {f"order {word}": meaning for word, meaning in words.ORDERS.items()}
    battles |= words.TARGETING
    battles |= {f"targets {word}": meaning for word, meaning in words.TARGETS.items()}
    return [
        Topic("Gear and tables", _GEAR, definitions | words.LIKE),
        Topic("Types", "", words.TYPES | words.QUALIFIERS),
        Topic("Procedures", _PROCEDURE, procedures | words.ROLES | words.PHRASES),
        Topic("Steps", _STEPS, words.STATEMENTS | words.CONNECTIVES | words.VALUES),
        Topic("Dice", "", {f"4d6{mark}": meaning for mark, meaning in words.DICE_MARKS.items()}),
        Topic("Decisions", _DECISION, words.CHOOSES | words.DECISION_PARTS),
        Topic("Battles", _BATTLE, battles),
        Topic("Examples", _EXAMPLE, words.EXAMPLE_LINES | words.PROBES | words.FIGHT),
        Topic("Functions", "", functions),
        Topic(
            "Files and house rules", _HOUSE_RULE, words.HEADINGS | words.EXAMPLE | words.AMENDMENTS
        ),
    ]
