"""`rulelang new`"""

import os
import re
import shlex
from pathlib import Path

import click

from rulelang.analysis.examples import run_examples
from rulelang.analysis.suggestions import suggested_changes
from rulelang.cli import arguments
from rulelang.cli.failures import writing
from rulelang.diagnostics import LINE_BREAK, Edit, Fault, RuleError, Source, edited
from rulelang.engine.api.ruleset import Ruleset
from rulelang.engine.values import display
from rulelang.files import write_new
from rulelang.limits import Limits
from rulelang.loader import SUFFIX, base_path, beside, bundled, load, load_source
from rulelang.names import printable
from rulelang.program.types import TEXT
from rulelang.syntax import tree
from rulelang.syntax.style.formatter import format_source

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
  input armor = leather "What the defender wears"
  input damage: dice = d8 "The weapon's damage"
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
_MOST_EXAMPLES_TRIED = 5


@click.command("new")
@click.argument("name")
@click.option("--extends", "base", metavar="RULES", help="Start house rules on top of these.")
@click.option("--copy", "original", metavar="RULES", help="Start from your own copy of these.")
@arguments.limit_option
def command(name: str, base: str | None, original: str | None, limits: Limits) -> None:
    """Write NAME.rules, a small working file to start from. It never overwrites one."""
    title = os.path.basename(name).removesuffix(SUFFIX)
    if not title.strip(". "):
        raise click.UsageError("Give the rules a name, as in: rulelang new my-rules")
    if base is not None and original is not None:
        raise click.UsageError("Give either --extends or --copy, not both.")
    path = name.removesuffix(SUFFIX) + SUFFIX
    text = f"ruleset {_quoted(title)}\n"
    if original is not None:
        text = _copy(path, text, original, limits)
    else:
        text = text + _STARTER if base is None else _house_rules(path, text, base, limits)
    text = format_source(Source(path, text), limits)
    with writing(path):
        write_new(path, text.encode())
    typed = shlex.quote(f"./{path}" if path.startswith("-") else path)
    click.echo(printable(f"Wrote {path}. Open it in any text editor, then try:"))
    for subcommand in ("check", "resolve", "odds"):
        click.echo(printable(f"  rulelang {subcommand} {typed}"))


def _quoted(text: str) -> str:
    return display(printable(text), TEXT, as_formula=True)


def _copy(path: str, heading: str, original: str, limits: Limits) -> str:
    """With its new title, and with paths that lead to the same bases from its new folder."""
    document = load(original, limits=limits).documents[-1]
    source = document.span.source
    edits = []
    for line in (node for node in document.declarations if isinstance(node, tree.Heading)):
        if line.word.key == "ruleset":
            edits.append(Edit(line.span, heading.rstrip()))
            heading = ""
        elif line.word.key == "extends" and line.text not in bundled():
            base = _path_from(path, base_path(line.text, source))
            edits.append(Edit(line.span, f"extends {_quoted(base)}"))
    return heading + edited(source, edits).text.removeprefix("\ufeff")


def _house_rules(path: str, heading: str, base: str, limits: Limits) -> str:
    """Every suggestion is tried first, since the base may be any file."""
    ruleset = load(base, limits=limits)
    heading += f"extends {_quoted(base if base in bundled() else _path_from(path, base))}\n"

    def extended(addition: str) -> Ruleset:
        return load_source(path, Source(path, heading + addition), beside(limits), limits)

    def works(addition: str) -> bool:
        try:
            return all(verdict.passed for verdict in run_examples(extended(addition)))
        except RuleError:
            return False

    parts = [heading]
    if changes := suggested_changes(extended(""), extended):
        parts.append("# Write only what differs. To try one of these, take away its # signs.\n")
        parts += [re.sub(r"(?m)^(?=.)", "# ", change) for change in changes]
    examples = [
        LINE_BREAK.sub("\n", node.span.text) + "\n"
        for document in reversed(ruleset.documents)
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


def _path_from(path: str, base: str) -> str:
    """An `extends` line names its base from the folder of its own file."""
    if not base.endswith(SUFFIX):
        raise Fault(
            "not-a-rule-file", f"`{base}` can't be extended, as its name doesn't end in `{SUFFIX}`."
        ).at(None)
    real = Path(base).parent.resolve() / Path(base).name
    try:
        relative = Path(os.path.relpath(real, Path(path).parent.resolve())).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return real.as_posix()
    return relative if relative.startswith("../") else f"./{relative}"
