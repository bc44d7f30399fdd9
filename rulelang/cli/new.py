"""`rulelang new`"""

import os
import re
import shlex
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click

from rulelang.analysis.examples import run_examples
from rulelang.check.checked import Program
from rulelang.check.types import FLAG, TEXT, WHOLE
from rulelang.cli import arguments
from rulelang.cli.failures import writing
from rulelang.diagnostics import LINE_BREAK, Fault, RuleError, Source
from rulelang.engine.values import display
from rulelang.limits import Limits
from rulelang.loader import SUFFIX, beside, bundled, load, load_source
from rulelang.names import name_key, printable
from rulelang.syntax import tree
from rulelang.syntax.formatter import format_source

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
@arguments.limit_option
def command(name: str, base: str | None, limits: Limits) -> None:
    """Write NAME.rules, a small working file to start from. It never overwrites one."""
    title = os.path.basename(name).removesuffix(SUFFIX)
    if not title.strip(". "):
        raise click.UsageError("Give the rules a name, as in: rulelang new my-rules")
    path = name.removesuffix(SUFFIX) + SUFFIX
    text = f"ruleset {_quoted(title)}\n"
    text = text + _STARTER if base is None else _house_rules(path, text, base, limits)
    text = format_source(Source(path, text), limits)
    with writing(path), open(path, "xb") as file:
        file.write(text.encode())
    typed = shlex.quote(f"./{path}" if path.startswith("-") else path)
    click.echo(printable(f"Wrote {path}. Open it in any text editor, then try:"))
    for subcommand in ("check", "resolve", "odds"):
        click.echo(printable(f"  rulelang {subcommand} {typed}"))


def _quoted(text: str) -> str:
    return display(printable(text), TEXT, as_formula=True)


def _house_rules(path: str, heading: str, base: str, limits: Limits) -> str:
    """Every suggestion is tried first, since the base may be any file."""
    ruleset = load(base, limits=limits)
    heading += f"extends {_quoted(base if base in bundled() else _path_from(path, base))}\n"
    load_source(path, Source(path, heading), beside(limits), limits)

    def works(addition: str) -> bool:
        try:
            tried = load_source(path, Source(path, heading + addition), beside(limits), limits)
            return all(verdict.passed for verdict in run_examples(tried))
        except RuleError:
            return False

    parts = [heading]
    if changes := list(filter(works, _suggested_changes(ruleset.program))):
        parts.append("# Write only what differs. To try one of these, take away its # signs.\n")
        parts += [re.sub(r"(?m)^(?=.)", "# ", change) for change in changes]
    examples = [
        _own_lines(node)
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
    relative = Path(os.path.relpath(real, Path(path).parent.resolve())).as_posix()
    return relative if relative.startswith("../") else f"./{relative}"


def _own_lines(node: tree.Node) -> str:
    return LINE_BREAK.sub("\n", node.span.text) + "\n"


def _suggested_changes(program: Program) -> Iterator[str]:
    yield from islice(_option_changes(program), 1)
    yield from islice(_entry_changes(program), 1)
    for key, procedure in list(program.procedures.items())[:1]:
        wholes = [port.key for port in procedure.with_role("output") if port.type == WHOLE]
        if wholes and (steps := program.book.procedures[key].steps):
            yield (
                f"change procedure {key}:\n"
                f"  step house_rule after {steps[-1].name.key}:\n"
                f"    {wholes[0]} += 1\n"
            )


def _option_changes(program: Program) -> Iterator[str]:
    for key, option in program.options.items():
        members = [member.key for member in option.type.members]
        values = {FLAG: ["no", "yes"], WHOLE: ["1", "0"]}.get(option.type, members)
        now = program.book.values[key]
        written = now.default.span.text if isinstance(now, tree.Slot) and now.default else ""
        yield from (f"change option {key} = {v}\n" for v in values if v != name_key(written))


def _entry_changes(program: Program) -> Iterator[str]:
    for kind, entries in program.book.entries.items():
        for key, entry in entries.items():
            for field, written in entry.written.items():
                amount = written.value.span.text if written.value else ""
                if re.fullmatch(r"[-+]?[1-9][0-9]?", amount):
                    yield f"change {kind} {key}:\n  {field} = {int(amount) + 1}\n"
