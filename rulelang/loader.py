"""Finds and reads rule files, and follows their `extends` lines."""

import os
import posixpath
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from attrs import evolve

from rulelang.check.driver import check_document
from rulelang.check.merging.bases import base_of
from rulelang.diagnostics import Diagnostic, Fault, RuleError, Source, Span, write
from rulelang.engine.api.ruleset import Ruleset, build_ruleset
from rulelang.limits import Limits, OverLimit
from rulelang.names import listing, nearest, shorten, suggestion
from rulelang.program.declarations import Program
from rulelang.shipped import RULESETS
from rulelang.syntax import tree
from rulelang.syntax.grammar import lark_parser
from rulelang.syntax.lexer import Allowance
from rulelang.syntax.parsing.parser import parse_file

SUFFIX = ".rules"
#: Gives a base's text, or None if there is none. A path starts from the first file's folder.
Resolver = Callable[[str], str | None]
#: Gives the base that a file names. It is asked only for names that aren't bundled.
FindBase = Callable[[str, Source], Source]
MOST_BYTES_A_CHARACTER = 4


def load(
    rules: str | os.PathLike[str],
    *,
    options: Mapping[str, Any] | None = None,
    limits: Limits | None = None,
) -> Ruleset:
    """Loads a bundled ruleset by name, or a file by path."""
    limits = limits or Limits()
    name = os.fspath(rules)
    try:
        is_bundled = isinstance(rules, str) and name in bundled()
        source = bundled_source(name) if is_bundled else read_source(name, limits)
    except Fault as fault:
        raise fault.at(None) from None
    return load_source(name, source, beside(limits), limits).with_options(options)


def loads(
    text: str,
    *,
    options: Mapping[str, Any] | None = None,
    limits: Limits | None = None,
    name: str = "<rules>",
    resolver: Resolver | None = None,
) -> Ruleset:
    """Loads rules from text. It reads no file: a base is bundled, or comes from `resolver`."""

    if not isinstance(text, str):
        raise _not_text("Rules").at(None)
    top = Source(name, text)

    def find_base(target: str, extender: Source) -> Source:
        if not resolver:
            raise _no_such_base(target, "Only those can be extended here.")
        is_path = target.endswith(SUFFIX) or target.replace("\\", "/").startswith(("./", "../"))
        is_nested = is_path and posixpath.dirname(base_name(extender.name))
        paths = [path_from(extender, target) if is_nested else target]
        if extender is top:  # its name may be only a label, and no path that the resolver knows
            paths.append(target)
        for path in dict.fromkeys(paths):
            if isinstance(found := resolver(path), str):
                return Source(path, found)
            if found is not None:
                raise _not_text(f"The rules for `{shorten(path)}`")
        raise _no_such_base(paths[0], "")

    return load_source(name, top, find_base, limits or Limits()).with_options(options)


def load_source(name: str, source: Source, find_base: FindBase, limits: Limits) -> Ruleset:
    """For front ends with files of their own, such as an editor's or a git revision's."""
    lark_parser()  # so that a fault in building it isn't blamed on the file
    try:
        files = _Files(find_base, limits)
        files.add(files.parse(source), [])
        return build_ruleset(name, files.documents, limits, files.extended)
    except RecursionError:  # the caller's own stack was already deep
        raise OverLimit(limits, "depth").at(Span(source, 0, 0)) from None


def load_bases(
    document: tree.Document, find_base: FindBase, limits: Limits
) -> tuple[Program | None, dict[str, Source]]:
    """For editors: what a file stands on, and each base by what its `extends` line calls it."""
    files = _Files(find_base, limits)
    files.add(document, [])
    programs: list[Program] = []
    for base in files.documents[:-1]:
        programs.append(check_document(base, base_of(programs, files.extended), limits))
    lines = zip(_extends_lines(document), files.extended[-1], strict=True)
    named = {line.text: files.documents[position].span.source for line, position in lines}
    return base_of(programs, files.extended), named


@cache
def bundled() -> tuple[str, ...]:
    """The names of the rulesets that ship with rulelang."""
    names = (file.name for file in RULESETS.iterdir())
    return tuple(sorted(name.removesuffix(SUFFIX) for name in names if name.endswith(SUFFIX)))


def bundled_source(name: str) -> Source:
    file = RULESETS / (name + SUFFIX)
    return Source(name + SUFFIX, file.read_text("utf-8"))


def read_source(path: str, limits: Limits) -> Source:
    """Raises a `Fault` if there is no file to read."""
    most = limits.file_size * MOST_BYTES_A_CHARACTER
    try:
        if os.path.isdir(path):
            raise Fault("not-a-file", f"`{path}` is a folder.", f"Name a `{SUFFIX}` file in it.")
        with open(path, "rb") as file:
            data = file.read(most + 1)
    except (FileNotFoundError, ValueError):
        raise _no_such_file(path) from None
    except OSError as error:
        raise Fault("cannot-read", f"I can't read `{shorten(path)}`: {error.strerror}.") from None
    if len(data) > most:
        raise OverLimit(limits, "file_size").at(Span(Source(path, ""), 0, 0))
    return decode(path, data)


def decode(name: str, data: bytes) -> Source:
    try:
        return Source(name, data.decode("utf-8"))
    except UnicodeDecodeError as error:
        start = len(data[: error.start].decode("utf-8"))
        span = Span(Source(name, data.decode("utf-8", "replace")), start, start + 1)
        raise RuleError(
            Diagnostic(
                "not-utf-8",
                "This file isn't saved as UTF-8, so I can't read this character.",
                span,
                "In your editor, choose Save As, and pick the encoding UTF-8.",
            )
        ) from None


def beside(limits: Limits) -> FindBase:
    """Finds a base on disk, from the folder of the file that names it."""

    def find_base(target: str, extender: Source) -> Source:
        path = base_path(target, extender)
        # A link or a device under such a name would be a way to read something else.
        if os.path.lexists(path) and not (
            os.path.isfile(path) and os.path.realpath(path).endswith(SUFFIX)
        ):
            raise Fault("not-a-rule-file", f"`{shorten(target)}` isn't a `{SUFFIX}` file.")
        return read_source(path, limits)

    return find_base


class RecordingFinder:
    """A `FindBase` that remembers what another found."""

    def __init__(self, find_base: FindBase) -> None:
        self._find_base = find_base
        #: What named each base, in which file, and the base.
        self.found: list[tuple[str, Source, Source]] = []
        #: The name of the one that couldn't be found.
        self.missing: str | None = None

    def __call__(self, target: str, extender: Source) -> Source:
        try:
            base = self._find_base(target, extender)
        except Fault:
            self.missing = path_from(extender, target)
            raise
        self.found.append((target, extender, base))
        return base

    @property
    def texts(self) -> dict[str, str]:
        return {base.name: base.text for _, _, base in self.found}


def base_path(target: str, extender: Source) -> str:
    if not target.endswith(SUFFIX) or "\0" in target:
        file = target if target.replace("-", "_").isidentifier() else "base"
        raise _no_such_base(
            target, f'For a file, write its path, as in `extends "./{file}{SUFFIX}"`.'
        )
    return str(Path(extender.name).parent / target.replace("\\", "/"))


def base_name(path: str) -> str:
    """The one spelling that `./base.rules` and `base.rules` share."""
    scheme, mark, rest = path.replace("\\", "/").rpartition("://")
    return scheme + mark + posixpath.normpath(rest)


def path_from(extender: Source, target: str) -> str:
    """As `base_path`, for files that aren't on this disk: it is the same on every system."""
    folder = "" if "://" in target else posixpath.dirname(base_name(extender.name))
    return base_name(posixpath.join(folder, base_name(target)))


class _Files:
    """A file and all that it stands on, each once, and each after its bases."""

    def __init__(self, find_base: FindBase, limits: Limits) -> None:
        self.documents: list[tree.Document] = []
        self.extended: list[tuple[int, ...]] = []
        self._find_base, self._limits, self._allowance = find_base, limits, Allowance(limits)
        #: By name and text; and by text and bases, since many names may lead to one file.
        self._positions: dict[tuple[object, ...], int] = {}
        self._count = 0

    def parse(self, source: Source) -> tree.Document:
        document = parse_file(source, self._allowance).document
        if "extends" in document.lost_names:  # without its base, all else would be wrong too
            raise RuleError(document.problems)
        return document

    def add(self, document: tree.Document, above: list[Source]) -> int:
        """Gives its position. `above` are the files that lead to it."""
        source, lines = document.span.source, _extends_lines(document)
        if lines:
            with _at(lines[-1]):
                self._limits.check("extends", len(lines))
        bases = tuple(self._base(line, [*above, source]) for line in lines)
        position = self._positions.setdefault((source.text, bases), len(self.documents))
        if position == len(self.documents):
            self.documents.append(document)
            self.extended.append(bases)
        self._positions[identity(source)] = position
        return position

    def _base(self, line: tree.Heading, above: list[Source]) -> int:
        with _at(line):
            is_bundled = line.text in bundled()
            base = (
                bundled_source(line.text) if is_bundled else self._find_base(line.text, above[-1])
            )
            for at, earlier in enumerate(above):
                if identity(earlier) == identity(base):
                    circle = " -> ".join(each.name for each in (*above[at:], earlier))
                    raise Fault(
                        "circular-extends", f"These files extend one another in a circle: {circle}."
                    )
            if identity(base) in self._positions:
                return self._positions[identity(base)]
            self._count += 1
            self._limits.check("extends", self._count)
        if not is_bundled:
            return self.add(self.parse(base), above)
        document, tokens = _parsed_bundled(line.text, self._limits)
        self._allowance.take_text(base)
        self._allowance.take_token(Span(base, 0, 0), tokens)
        return self.add(document, above)


@lru_cache(maxsize=16)
def _parsed_bundled(name: str, limits: Limits) -> tuple[tree.Document, int]:
    """With its number of tokens. A house rule over it is loaded again at each keystroke."""
    allowance = Allowance(limits)
    return parse_file(bundled_source(name), allowance).document, limits.tokens - allowance.tokens


def identity(source: Source) -> tuple[str, str]:
    """What tells that two paths lead to one file."""
    return os.path.normpath(source.name), source.text


@contextmanager
def _at(line: tree.Heading) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        error = fault.at(line.span)
        if fault.code == "no-such-base":
            near = nearest(line.text, bundled())
            fixes = tuple(write(line.span, f'extends "{name}"') for name in near)
            error.diagnostics = tuple(evolve(found, fixes=fixes) for found in error.diagnostics)
        raise error from None


def _extends_lines(document: tree.Document) -> list[tree.Heading]:
    return list(dict.fromkeys(document.headings("extends")))


def _not_text(what: str) -> Fault:
    return Fault("bad-argument", f"{what} must be given as text.", "Decode them as UTF-8.")


def _no_such_base(target: str, advice: str) -> Fault:
    known = f"The bundled rulesets are {listing(bundled())}. {advice}".strip()
    return Fault(
        "no-such-base",
        f"There are no rules called `{shorten(target)}` to extend.",
        suggestion(target, bundled(), known),
    )


def _no_such_file(path: str) -> Fault:
    folder, name = os.path.split(path)
    try:
        files = [found for found in sorted(os.listdir(folder or ".")) if SUFFIX in found]
    except (OSError, ValueError):
        files = []
    # Only what comes before `.rules` is compared, which also finds an editor's `.rules.txt`.
    stem = name.partition(SUFFIX)[0]
    known = {found: found for found in bundled()}
    known |= {found.partition(SUFFIX)[0]: os.path.join(folder, found) for found in files}
    hint = f"The bundled rulesets are {listing(bundled())}."
    if close := [stem] if stem in known else nearest(stem, known):
        hint = f"Did you mean {listing((known[found] for found in close), 'or')}?"
    return Fault(
        "no-such-file", f"There is no file or bundled ruleset called `{shorten(path, 200)}`.", hint
    )
