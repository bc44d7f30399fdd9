"""What a request may hold."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from attrs import asdict, evolve, frozen

from rulelang.diagnostics import Diagnostic, RuleError
from rulelang.limits import Limits
from rulelang.names import listing, shorten, suggestion
from rulelang.report.data import Data

_LONGEST_NAME = 1000
RULES = ("ruleset", "text", "name", "bases")
GOAL = ("most", "least", "player", "against")
_FOR_ANY_METHOD = ("id", "method", "limits", "background")
_FIELDS: dict[str, tuple[type, str]] = {
    "ruleset": (str, "the name of a bundled ruleset"),
    "text": (str, "the rules, as a string"),
    **dict.fromkeys(("name", "content", "base64", "file", "kind", "lookup"), (str, "a string")),
    **dict.fromkeys(("table", "header", "decimal", "rates"), (str, "a string")),
    **dict.fromkeys(("separator", "encoding"), (str, "a string")),
    **dict.fromkeys(("names", "as_text", "empty"), (list, "a list of strings")),
    **dict.fromkeys(("title", "start", "cost", "command", "extends"), (str, "a string")),
    "at": (int, "a position in the text, counted in code points"),
    "rename": (dict, "an object from headings to fields"),
    **dict.fromkeys(("number_repeats", "brief", "audit"), (bool, "true or false")),
    **dict.fromkeys(("background", "decimals"), (bool, "true or false")),
    **dict.fromkeys(("old", "new"), (dict, "an object with `ruleset` or `text`")),
    "limits": (dict, "an object from the names of limits to numbers"),
    "answers": (list, "a list"),
    "stats": (list, "a list of strings, each as `--stat` takes it"),
    "trials": (int, "a whole number, 2 or more"),
    "bases": (dict, "an object from file names to their text"),
    "procedure": (str, "the name of a procedure"),
    "options": (dict, "an object from names to values"),
    "inputs": (dict, "an object from names to values"),
    "rolled": (dict, "an object from names to values"),
    "chosen": (dict, "an object from names to values"),
    "sides": (list, "a list of two strings, each as `--side` takes it"),
    "order": (str, "`written`, `random` or `together`"),
    "when": (str, "a condition, as a string"),
    "after": (int, "a whole number, 0 or more"),
    **dict.fromkeys(("most", "least"), (str, "a goal, such as `rounds`")),
    **dict.fromkeys(("player", "against"), (str, "the name of a chooser")),
    "seed": (int, "a whole number, 0 or more"),
    "rounds": (int, "a whole number, 0 or more"),
    "of": (list, "a list of the names of outputs or tracks"),
    "by": (dict, 'an object such as {"weapon": null, "attack_bonus": "0..5"}'),
    "baseline": (dict, "a question, as `odds` takes it"),
    "figure": (str, "`mean`, `chance_of_zero`, `rounds`, `ending=LABEL` or `final`"),
}


class RequestError(RuleError):
    """The request itself is wrong, whatever the rules say."""


@frozen
class Method:
    #: Takes the service's `RulesetCache` and the request.
    run: Callable[[Any, Data], Data]
    #: The fields that it takes, besides those that any method does.
    fields: tuple[str, ...]


def bad_request(message: str, hint: str = "") -> RequestError:
    return RequestError(Diagnostic("bad-request", message, hint=hint))


def request_id(request: Data, field: str = "id") -> str | int | float | None:
    found = request.get(field)
    if (
        found is None
        or type(found) in (str, int)
        or (type(found) is float and math.isfinite(found))
    ):
        return found
    raise bad_request(f"`{field}` must be a string or a number.")


def validated(request: Data, methods: Mapping[str, Method]) -> Method:
    """The method that the request asks for. A field that is null counts as left out."""
    name = request.get("method")
    if not isinstance(name, str) or name not in methods:
        known = f"The methods are {listing(methods)}."
        if not isinstance(name, str):
            raise bad_request("A request must name its `method`.", known)
        raise bad_request(
            f"There is no method called `{shorten(name)}`.", suggestion(name, methods, known)
        )
    check_fields(request, f"`{name}`", (*methods[name].fields, *_FOR_ANY_METHOD))
    return methods[name]


def check_fields(request: Data, owner: str, fields: tuple[str, ...]) -> None:
    for field, value in request.items():
        if value is None:
            continue
        if field not in fields:
            hint = suggestion(field, fields, f"It takes {listing(fields, most=30)}.")
            raise bad_request(f"{owner} takes no `{shorten(field)}`.", hint)
        if field in _FIELDS and not _fits(field, value):
            raise bad_request(f"`{field}` must be {_FIELDS[field][1]}.")
    if len(request.get("name") or "") > _LONGEST_NAME:
        raise bad_request(f"`name` may have at most {_LONGEST_NAME:,} characters.")


def lowered(limits: Limits, wanted: Data) -> Limits:
    """A request's own limits."""
    own = asdict(limits)
    for name, value in wanted.items():
        if name not in own:
            hint = suggestion(name, own, f"The limits are {listing(own, most=30)}.")
            raise bad_request(f"There is no limit called `{shorten(name)}`.", hint)
        if type(value) is not int or not 1 <= value <= own[name]:
            raise bad_request(f"`{name}` must be from 1 to {own[name]:,}, the server's own limit.")
    return evolve(limits, **wanted)


def _fits(field: str, value: object) -> bool:
    if type(value) is not _FIELDS[field][0]:
        return False
    if isinstance(value, list) and field != "answers":
        return all(isinstance(item, str) for item in value)
    if isinstance(value, dict) and field in ("bases", "rename"):
        return all(isinstance(text, str) for text in value.values())
    if isinstance(value, dict) and field == "by":
        return all(isinstance(values, str | list | None) for values in value.values())
    return not isinstance(value, int) or value >= 0
