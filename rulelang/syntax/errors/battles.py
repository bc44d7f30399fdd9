"""Mistakes in a battle, in a kind of combatant, and in saying whose an input is."""

from collections.abc import Iterator
from functools import partial

from rulelang.diagnostics import Diagnostic, write
from rulelang.names import nearest
from rulelang.syntax.errors.lines import cannot_start
from rulelang.syntax.errors.patterns import LinePattern, matches_in
from rulelang.syntax.errors.site import ErrorSite, Guesses
from rulelang.syntax.errors.words import model
from rulelang.syntax.fixes import error
from rulelang.syntax.glossary import ROLES, SHAPES
from rulelang.syntax.layout import Line

_VERSUS = r"(?:vs\.?|versus)"
_TARGETS = r"targets (?:lowest |highest )?WORD"
_versus = partial(LinePattern, "sides-on-one-line", "Each side has a line of its own.")
_count = partial(
    LinePattern, "misplaced-count", "The number of combatants goes before their name, with no sign."
)
_targets = partial(
    LinePattern, "misplaced-targets", "`targets` goes between a side's name and its colon."
)
_unnamed = partial(
    LinePattern, "missing-name", "This side needs a name of one word.", hint=model("side")
)

#: These parse, since a combatant's name may have several words.
_MISREAD = (
    _versus(rf"^side WORD[^:]*:[^:]*\S {_VERSUS} side ", hint=model("side")),
    _versus(rf"(?<=\w),? {_VERSUS} (?=[\w`][^:]*$)", "\nside foes: "),
    _targets(rf"^(side WORD) ?(:.*?),? ({_TARGETS})$", r"\1 \3\2"),
    _count(r"\b([0-9]+) ?(?:x |[×*] ?)(WORD)", r"\1 \2"),
    _count(r"(WORD(?: WORD)*?)(?: x| ?[×*]) ?([0-9]+)(?= ?(?:,|$))", r"\2 \1"),
)
_SIDES = (
    _unnamed(r'^side(?= ?(?:[:="]|$))'),
    _targets(r"^(side WORD)(?:, targets?| target| targeting| attacks)\b", r"\1 targets"),
    LinePattern(
        "missing-target",
        "This doesn't say whom the side targets.",
        r"\btargets(?= ?:)",
        hint="Follow it with `first`, `random`, `chosen`, or as in `lowest hp` or `highest hp`.",
    ),
    LinePattern(
        "equals-for-colon", "A side takes a colon, and not `=`.", r"^(side WORD) ?=", r"\1:"
    ),
    LinePattern(
        "empty-side",
        "A side lists its combatants on the same line, after a colon.",
        rf"^side WORD(?: {_TARGETS})? ?:?$",
        hint=model("side"),
    ),
    LinePattern(
        "missing-colon",
        "A colon is missing here.",
        rf"^(side WORD(?: {_TARGETS})?+)(?= [^:]*$)",
        r"\1:",
    ),
    _count(r"(WORD(?: WORD)*)(?: ?\(([0-9]+)\)| ([0-9]+))(?= ?(?:,|$))", r"\2\3 \1"),
    LinePattern(
        "bad-head-count",
        "The number of combatants can't be rolled.",
        r"\b[0-9]*d[0-9]+\b(?= WORD)",
        hint="Give a whole number, as in `2 goblin`.",
    ),
    _count(r"\b([0-9]+)([^\W\d]{3}\w*)", r"\1 \2"),
    LinePattern(
        "missing-comma",
        "Combatants are separated by commas.",
        r"(WORD),?(?: and | ?[&;] ?| ?\+ | (?=[0-9]+ WORD))",
        r"\1, ",
    ),
    LinePattern(
        "quoted-combatant",
        "Combatants have no quotes or brackets.",
        r'(?<=[:,\d]) ?(?:\[(.*)\]|"(.*?)")',
        r" \1\2",
    ),
)
_OTHER_LINES = (
    _versus(rf"^([^:]+?),? {_VERSUS} ([^:]+)$", "side heroes: \\1\nside foes: \\2"),
    _targets(r"^targets?\b", hint="Here is an example:\n  side raiders targets random: troll"),
    LinePattern(
        "order-with-sign",
        "The order of a battle is given as in `order random`.",
        r"^(?:(?:order|initiative) ?[:=] ?|initiative )(WORD)$",
        r"order \1",
    ),
    LinePattern(
        "unknown-order",
        "After `order` comes one word: `written`, `random` or `together`.",
        r"^order\b.*",
        hint="For one side to go first, write its `side` line first.",
    ),
    LinePattern(
        "missing-side",
        "The combatants of a battle go on lines that start with `side`.",
        r"^(?:(?:team|party|group) )?(WORD) ?:",
        r"side \1:",
    ),
    LinePattern(
        "set-outside-given",
        "In a battle, a value is set after `given`.",
        r"^(WORD[\w.\[\]]*) ?=",
        r"given \1 =",
        hint=f"Combatants go on a line such as `{SHAPES['side']}`.",
    ),
)
_HEADINGS = (
    LinePattern(
        "missing-name",
        "This battle needs a name, without quotes.",
        r'\bbattle(?= ?[:"])',
        hint=model("battle"),
    ),
    LinePattern(
        "battle-with-procedure",
        "A battle runs the procedure that its combatants' kind is for.",
        r"(?<=\w) for WORD(?= ?[:\"])",
        hint="Leave this out, and declare the kind as in `kind fighter for attack`.",
    ),
    _versus(rf"(?<=\s){_VERSUS}(?=\s)", hint=model("side")),
)
_LIKE = LinePattern(
    "battle-like",
    "One battle can't be `like` another.",
    r"(?<=\s)like WORD",
    hint="Write its sides out. To alter a base's battle, use `change battle NAME:`.",
)
_KINDS = (
    LinePattern(
        "kind-without-for",
        "A kind of combatant is written as in `kind fighter for attack`.",
        r"^(kind WORD) (?:of|in|with|uses|for procedure) (WORD)",
        r"\1 for \2",
    ),
    LinePattern(
        "kind-without-procedure",
        "After `for` comes the name of one procedure.",
        r"\bfor(?: WORD(?:,| and ).*| ?:?$)",
        hint="Here is an example:\n  kind fighter for attack",
    ),
)
_ROLE = "(attacker|defender)"
_role = partial(
    LinePattern, "misplaced-role", "`attacker` or `defender` goes just before `input` or `track`."
)
_ROLES = (
    _role(rf"\b(input|track) {_ROLE}(?= WORD)", r"\2 \1"),
    _role(rf"\b(input|track)( .*) (?:for|of) (?:the )?{_ROLE}$", r"\3 \1\2"),
    _role(rf"^{_ROLE} change (input|track)", r"change \1 \2"),
    _role(rf"\b{_ROLE}(?:['’]?s| ?:) (input|track)", r"\1 \2"),
    LinePattern(
        "role-without-input",
        "Only an input or a track belongs to the attacker or the defender.",
        rf"^{_ROLE} (output|until|step|modifier)\b",
        r"\2",
    ),
    _role(rf"^{_ROLE} (WORD)(?= ?[=:])", r"\1 input \2", r"\1 track \2"),
    _role(
        rf"^{_ROLE}(?= ?:| {_ROLE})",
        hint="Mark each line with one of them, as in:\n  attacker input weapon = mace",
    ),
)


def misread(line: Line) -> Iterator[Diagnostic]:
    """For a battle's heading, or a line under it."""
    if line.first.word == "side":
        yield from matches_in(line, _MISREAD)
    elif not line.headers:
        yield from matches_in(line, [_LIKE])


def _battle(site: ErrorSite) -> Guesses:
    if site.inside == "battle" and site.home == "battle" and site.opener != "given":
        yield from matches_in(site.line, _SIDES if site.opener == "side" else _OTHER_LINES)
    elif site.inside == "file" and site.opener in ("battle", "kind"):
        yield from matches_in(site.line, _HEADINGS if site.opener == "battle" else _KINDS)
    elif site.inside == "entry" and site.opener == "side" and site.at(2).word in (":", "targets"):
        first = site.line.headers[0][0].span
        if first.text.lower() not in SHAPES:
            yield cannot_start(first, write(first, "battle", "Above sides, write {}"))


def _roles(site: ErrorSite) -> Guesses:
    if site.inside != "procedure":
        return
    yield from matches_in(site.line, _ROLES)
    first = site.line.first.span
    if not site.position and site.second in ("input", "track"):
        message = f"Only `attacker` or `defender` can go before `{site.second}`."
        meant = nearest(site.words[0], [*ROLES, "change"]) or list(ROLES)
        yield error("unknown-role", message, first).offering(meant)


RECOGNISERS = (_battle, _roles)
