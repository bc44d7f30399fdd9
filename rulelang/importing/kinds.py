"""Settles which kind the rows are entries of."""

from collections.abc import Mapping
from pathlib import PurePath

from rulelang.importing.fitting import meanings
from rulelang.importing.headings import key_for
from rulelang.importing.job import Job, refuse
from rulelang.names import choices, listing, name_key, one_line
from rulelang.program.declarations import Kind
from rulelang.program.types import BUILT_IN
from rulelang.syntax.fixes import is_free_name

_NO_KINDS = {*BUILT_IN, "list", "change", "remove", "choice", "option", "kind", "define"}
_NO_KINDS |= {"procedure", "example", "table"}


def new_name(wanted: str, what: str) -> str:
    key = name_key(wanted)
    if not is_free_name(key) or (what == "kind" and key in _NO_KINDS):
        hint = f"Give `--{what}` a word that the language doesn't use itself."
        refuse("bad-argument", f"`{one_line(wanted)}` can't be its name.", None, hint)
    return key


def kind_for(job: Job, name: str) -> str:
    key = key_for(PurePath(name).stem, _NO_KINDS, "item") if name[:1] != "<" else "item"
    job.say(f"The kind is called `{key}`. See `--kind`.")
    return key


def kind_among(job: Job, kinds: Mapping[str, Kind], headings: list[str]) -> str:
    if (wanted := name_key(job.options.kind or "")) in kinds:
        return wanted
    if wanted or not kinds:
        message = f"These rules have no kind{f' called `{one_line(wanted)}`' * bool(wanted)}."
        hint = choices(wanted, kinds, "Their kinds are") or "Leave out `--into` to make a new one."
        refuse("unknown-kind", message, None, hint)
    first, named = key_for(headings[0]), meanings(headings)
    fits = {key: (key == first, len(named & meanings(kind.fields))) for key, kind in kinds.items()}
    best, *as_good = (key for key in kinds if fits[key] == max(fits.values()))
    if as_good:
        message = f"These could be entries of {listing([best, *as_good], 'or')}."
        refuse("unknown-kind", message, None, f"Say which, as in `--kind {best}`.")
    job.say(f"These are taken for entries of `{best}`. See `--kind`.")
    return best
