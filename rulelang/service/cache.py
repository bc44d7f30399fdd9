"""The rulesets that requests have lately asked for, in a least-recently-used cache."""

from collections.abc import Hashable, Mapping
from copy import copy

from attrs import frozen

from rulelang.analysis.case import Subject
from rulelang.diagnostics import Fault, Source
from rulelang.engine.api.ruleset import Pipeline, Ruleset
from rulelang.limits import Limits
from rulelang.loader import (
    FindBase,
    RecordingFinder,
    base_name,
    bundled,
    bundled_source,
    load_source,
    path_from,
)
from rulelang.names import listing, shorten, suggestion
from rulelang.report.data import Data
from rulelang.service.requests import bad_request

MOST_RULESETS = 32
MOST_CHARACTERS = 1_000_000
UNNAMED = "<rules>"


@frozen
class _Entry:
    ruleset: Ruleset
    #: Each base that wasn't bundled: what named it, in which file, and what it was then.
    bases: tuple[tuple[str, Source, Source], ...]
    characters: int


class RulesetCache:
    """Drops the longest unused once it holds too many, or too much text."""

    def __init__(self, limits: Limits, find_base: FindBase | None = None) -> None:
        self.limits = limits
        self._find_base = find_base
        self._entries: dict[Hashable, _Entry] = {}

    def under(self, limits: Limits) -> "RulesetCache":
        """The same cache, for a request with limits of its own."""
        view = copy(self)
        view.limits = limits
        return view

    def ruleset(self, request: Data) -> Ruleset:
        """The rules that a request names or holds, under its options."""
        bundled_name, text = request.get("ruleset"), request.get("text")
        if (bundled_name is None) == (text is None):
            raise bad_request(
                "A request must have either `ruleset` or `text`.",
                "`ruleset` names bundled rules, and `text` holds a file's content.",
            )
        if text is None and bundled_name not in bundled():
            known = (
                f"The bundled rulesets are {listing(bundled())}. "
                "For a file, send its content as `text`."
            )
            raise bad_request(
                f"There is no bundled ruleset called `{shorten(str(bundled_name))}`.",
                suggestion(str(bundled_name), bundled(), known),
            )
        name = bundled_name or request.get("name") or UNNAMED
        find_base = self.finder(request)
        loaded = name, text, self.limits
        plain = self._take(loaded, find_base) or self._load(name, text, find_base)
        self._keep(loaded, plain)
        if not (options := request.get("options")):
            return plain.ruleset
        if not all(type(value) in (str, int, bool) for value in options.values()):
            return plain.ruleset.with_options(options)
        spelled = repr(options)
        key = (plain.ruleset, spelled)
        switched = self._entries.pop(key, None) or _Entry(
            plain.ruleset.with_options(options), (), plain.characters + len(spelled)
        )
        self._keep(key, switched)
        return switched.ruleset

    def pipeline(self, request: Data) -> Pipeline:
        sides, order = request.get("sides") or (), request.get("order")
        return Subject(request.get("procedure"), sides, order).of(self.ruleset(request))

    def finder(self, request: Data) -> FindBase:
        """Where a request's bases come from."""
        bases = request.get("bases")
        return self._find_base if bases is None and self._find_base else _among(bases or {})

    def _take(self, key: Hashable, find_base: FindBase) -> _Entry | None:
        """What was loaded before, unless one of its bases has changed since."""
        kept = self._entries.pop(key, None)
        try:
            if kept and all(find_base(name, by).text == was.text for name, by, was in kept.bases):
                return kept
        except Fault:
            pass  # loading again reports it, with its line
        return None

    def _load(self, name: str, text: str | None, find_base: FindBase) -> _Entry:
        finder = RecordingFinder(find_base)
        source = bundled_source(name) if text is None else Source(name, text)
        ruleset = load_source(name, source, finder, self.limits)
        characters = sum(len(document.span.source.text) for document in ruleset.documents)
        return _Entry(ruleset, tuple(finder.found), characters)

    def _keep(self, key: Hashable, newest: _Entry) -> None:
        kept = self._entries
        kept[key] = newest
        # The last two stay, as they may be one file with and without its options.
        while len(kept) > 2 and (
            len(kept) > MOST_RULESETS
            or sum([each.characters for each in kept.values()]) > MOST_CHARACTERS
        ):
            del kept[next(iter(kept))]


def _among(bases: Mapping[str, str]) -> FindBase:
    def find_base(target: str, extender: Source) -> Source:
        texts = {base_name(name): text for name, text in bases.items()}
        name = path_from(extender, target)
        if name in texts:
            return Source(name, texts[name])
        known = f"The rules that can be extended here are {listing((*bundled(), *texts))}."
        raise Fault(
            "no-such-base",
            f"There are no rules called `{shorten(target)}` to extend.",
            suggestion(target, (*bundled(), *texts), known),
        )

    return find_base
