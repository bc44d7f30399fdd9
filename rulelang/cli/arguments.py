"""The arguments and options that several commands share."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click
from attrs import fields_dict

from rulelang.diagnostics import Diagnostic, Fault, RuleError, Source
from rulelang.limits import Limits
from rulelang.loader import SUFFIX, bundled, read_source
from rulelang.names import name_key

F = TypeVar("F", bound=Callable[..., Any])


def settings_from(words: Iterable[str]) -> dict[str, str]:
    """Reads `name=value` words."""
    found: dict[str, str] = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals or not name.strip():
            raise click.UsageError(
                f"Expected name=value, but got '{word}'. Put no spaces around the =, and quote "
                'a value that has spaces, as in armor="chain mail".'
            )
        if (key := name_key(name)) in found:
            raise click.UsageError(f"{key} is given twice.")
        found[key] = value
    return found


def rule_files(paths: Iterable[str]) -> Iterator[str]:
    """Each path, with a folder standing for the rule files in it and below, hidden ones aside."""
    for path in paths:
        if path in bundled() or not os.path.isdir(path):
            yield path
            continue
        found = sorted(
            str(file)
            for file in Path(path).rglob(f"*{SUFFIX}")
            if file.is_file() and not any(p.startswith(".") for p in file.relative_to(path).parts)
        )
        if not found:
            raise RuleError(
                Diagnostic("no-rule-files", f"There are no `{SUFFIX}` files in `{path}`.")
            )
        yield from found


def own_file(path: str, limits: Limits) -> Source:
    """For commands that rewrite what they are given."""
    try:
        if path in bundled() and not os.path.isfile(path):
            raise Fault(
                "not-a-file",
                f"`{path}` is a bundled ruleset, and this command takes only files and folders.",
                f"For a folder of that name, write `./{path}`.",
            )
        return read_source(path, limits)
    except Fault as fault:
        raise fault.at(None) from None


def rules_and_settings(words: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """After a setting, a word that names no rules is more likely half of a value with a space."""
    names, settings = list[str](), list[str]()
    for word in words:
        is_rules = word in bundled() or os.path.isfile(word)
        if is_rules or ("=" not in word and (not settings or word.endswith(SUFFIX))):
            names.append(word)
        else:
            settings.append(word)
    given = settings_from(settings)
    if not names:
        raise click.UsageError("Name the rules first, such as armor-value or a .rules file.")
    return list(dict.fromkeys(names)), given


def format_option(*forms: str, help: str = "") -> Callable[[F], F]:
    """`text` and these."""
    choice = click.Choice(["text", *forms])
    return click.option(
        "--format", "form", type=choice, default="text", show_default=True, help=help
    )


def of_option(help: str) -> Callable[[F], F]:
    return click.option("--of", multiple=True, metavar="OUTPUT", callback=names_from, help=help)


def names_from(ctx: click.Context, param: click.Parameter, words: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(name_key(name) for word in words for name in word.split(",")))


def _limits_from(ctx: click.Context, param: click.Parameter, words: tuple[str, ...]) -> Limits:
    known, raised = fields_dict(Limits), {}
    for name, value in settings_from(words).items():
        if name not in known:
            raise click.BadParameter(f"{name} isn't one of {', '.join(known)}.")
        raised[name] = click.INT(value.replace(",", ""), param, ctx)
    try:
        return Limits(**raised)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


limit_option = click.option(
    "--limit",
    "limits",
    multiple=True,
    metavar="NAME=N",
    callback=_limits_from,
    help="Change one of the limits on size and work.",
)
procedure_option = click.option(
    "-p", "--procedure", metavar="NAME", help="The procedure to run. [default: the first]"
)
rolled_option = click.option(
    "--rolled",
    multiple=True,
    metavar="NAME=VALUE",
    callback=lambda ctx, param, words: settings_from(words),
    help='Fix a roll, as in attack_roll=15. For one result a pass: "blow=5 then 9".',
)
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), metavar="N", help="Roll the same dice as before."
)
