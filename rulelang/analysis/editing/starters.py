"""The first text of a new file."""

import re

from rulelang.analysis.editing.suggestions import suggested_changes
from rulelang.analysis.examples import run_examples
from rulelang.diagnostics import LINE_BREAK, Edit, RuleError, Source, edited
from rulelang.engine.api.ruleset import Ruleset
from rulelang.limits import Limits
from rulelang.loader import FindBase, load_source
from rulelang.names import printable
from rulelang.syntax import tree
from rulelang.syntax.fixes import quoted
from rulelang.syntax.parsing.parser import parse

_MOST_EXAMPLES_TRIED = 5
_STARTER = """\
about "Roll to hit, roll damage, and take off what the armor soaks."

# A kind says what every armor has, and its table lists them. Add a row of your own.
kind armor:
  soak: whole from 0 "Damage stopped from each hit"

armor:
  | name       | soak |
  | Unarmored  | 0    |
  | Leather    | 1    |
  | Chain Mail | 3    |

# A procedure runs its steps from the top.
procedure attack "One blow against one defender":
  defender input armor = leather "What the defender wears"
  attacker input damage: dice = d8 "The weapon's damage"
  track hp = 10 "The defender's hit points"
  output taken = 0 "Damage that got through"
  until hp <= 0 "down"

  step to_hit "An 11 or more hits":
    attack_roll = roll(d20)
    stop when attack_roll < 11

  step wound "Armor soaks some of the damage":
    damage_roll = roll(damage)
    taken = max(0, damage_roll - armor.soak)
    hp -= taken

# Examples say what you meant. `rulelang check` tells you when the rules no longer agree.
example "Chain mail turns 5 damage into 2" of attack:
  given armor = chain_mail
  rolled attack_roll = 15, damage_roll = 5
  expect taken == 2

example "Half of all blows hurt someone with no armor" of attack:
  given armor = unarmored
  expect odds(taken > 0) == 50%
"""


def heading_line(word: str, text: str) -> str:
    return f"{word} {quoted(printable(text))}"


def starter(title: str) -> str:
    return f"{heading_line('ruleset', title)}\n{_STARTER}"


def retitled(source: Source, title: str, limits: Limits) -> str:
    """The file may have mistakes."""
    line, old = heading_line("ruleset", title), parse(source, limits).headings("ruleset")
    text = edited(source, [Edit(node.span, line) for node in old]).text.removeprefix("\ufeff")
    return text if old else f"{line}\n{text}"


def house_rules(path: str, title: str, target: str, find_base: FindBase, limits: Limits) -> str:
    """Every suggestion is tried first, since the base may be any file."""
    heading = f"{heading_line('ruleset', title)}\n{heading_line('extends', target)}\n"

    def extended(addition: str) -> Ruleset:
        return load_source(path, Source(path, heading + addition), find_base, limits)

    def works(addition: str) -> bool:
        try:
            return all(verdict.passed for verdict in run_examples(extended(addition)))
        except RuleError:
            return False

    base, parts = extended(""), [heading]
    if changes := suggested_changes(base, extended):
        parts.append("# Write only what differs. To try one of these, take away its # signs.\n")
        parts += [re.sub(r"(?m)^(?=.)", "# ", change) for change in changes]
    examples = [
        LINE_BREAK.sub("\n", node.span.text) + "\n"
        for document in reversed(base.documents)
        for node in document.declarations
        if isinstance(node, tree.Example)
    ]
    passing = list(filter(works, examples[:_MOST_EXAMPLES_TRIED]))
    lasting = (example for example in passing if works("".join(changes) + example))
    note = "# This example comes from the base. Change it to say what your rules should do.\n"
    if example := next(lasting, None):
        parts.append(note + example)
    elif passing:
        warning = "# The changes above alter its figures, and `rulelang check` will then say so.\n"
        parts.append(note + warning + passing[0])
    return "\n".join(parts)
