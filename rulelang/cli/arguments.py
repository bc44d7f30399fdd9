"""The arguments and options that several commands share."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any, TypeVar

import click
from attrs import fields_dict

from rulelang.limits import Limits
from rulelang.loader import SUFFIX, bundled
from rulelang.names import name_key

F = TypeVar("F", bound=Callable[..., Any])


def whole(low: int, high: int | None = None) -> Callable[[str], int]:
    """An option's type. Click's own would speak of `0<=x<=9`, in the help and in errors."""

    def read(text: str) -> int:
        with suppress(ValueError):
            if (number := int(text)) >= low and (high is None or number <= high):
                return number
        bounds = f"from {low:,} " + ("up" if high is None else f"to {high:,}")
        raise click.BadParameter(f"Give a whole number {bounds}.")

    return read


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
    help = f"{', '.join(['text (the default)', *forms[:-1]])} or {forms[-1]}. {help}".strip()
    return click.option(
        "--format", "form", type=choice, default="text", metavar="FORMAT", help=help
    )


def together(*options: Callable[[F], F]) -> Callable[[F], F]:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def goal_options(goals: str) -> Callable[[F], F]:
    """They give what `Goal.of` takes."""
    return together(
        click.option("--most", metavar="GOAL", help=f"Play best, for the most of {goals}."),
        click.option("--least", metavar="GOAL", help="Play best, for the least of it."),
        click.option("--for", "player", metavar="CHOOSER", help="Who plays best, of several."),
        click.option("--against", metavar="CHOOSER", help="Who plays best against them."),
    )


def of_option(help: str) -> Callable[[F], F]:
    return click.option("--of", multiple=True, metavar="NAME", callback=names_from, help=help)


def names_from(ctx: click.Context, param: click.Parameter, words: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(name_key(name) for word in words for name in word.split(",")))


def _limits_from(ctx: click.Context, param: click.Parameter, words: tuple[str, ...]) -> Limits:
    known, raised = fields_dict(Limits), {}
    for name, value in settings_from(words).items():
        if name not in known:
            raise click.BadParameter(f"{name} isn't one of {', '.join(known)}.")
        raised[name] = whole(1)(value.replace(",", ""))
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
    "-p", "--procedure", metavar="NAME", help="The procedure or battle to run."
)
rolled_option = click.option(
    "--rolled",
    multiple=True,
    metavar="NAME=VALUE",
    callback=lambda ctx, param, words: settings_from(words),
    help='Fix a roll, as in attack_roll=15. In a loop, give each in turn: "blow=5 then 9".',
)
chosen_option = click.option(
    "--chosen",
    multiple=True,
    metavar="NAME=VALUE",
    callback=lambda ctx, param, words: settings_from(words),
    help="Fix a decision, as in blocks=yes.",
)
seed_option = click.option(
    "--seed", type=whole(0), metavar="N", help="Roll the same dice as before."
)
