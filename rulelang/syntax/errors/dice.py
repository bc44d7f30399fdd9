"""Dice as other rollers and rulebooks write them. Where those differ, each reading is offered."""

import re
from collections.abc import Iterator

from rulelang.diagnostics import Diagnostic, Span, write
from rulelang.syntax.errors.site import ErrorSite, Guesses
from rulelang.syntax.fixes import USUAL_SIDES, Advice, error

#: What one way of reading the dice does, and how that is written here.
Reading = tuple[str, str]

_FIGURE = "[0-9]{1,3}"
_TEST = rf"(?:[<>]=?|=[<>]?|[≤≥])?{_FIGURE}"
_KEEP = (
    rf"(?:k[hl]?|d[hl]|[bw]|,? (?:keep|drop)(?:ping|ing)?(?: the)? (?:highest|lowest|best|worst))"
    rf"(?: ?{_FIGURE})?|d{_FIGURE}"
)
_NOTATION = re.compile(
    rf"""(?P<count>(?:[1-9][0-9]?)?)d(?P<sides>%|100|[1-9][0-9]|[2-9])
    (?P<edge>(?:[ _]|\ with\ )?(?:adv(?:antage)?|dis(?:adv(?:antage)?)?))?
    (?P<early_keep>(?-x:{_KEEP}))?
    (?P<rerolls>(?:r[or]?{_TEST}){{1,4}})?
    (?:(?P<explodes>!!?|e|x(?![0-9])|\ explod(?:ing|es?))(?P<triggers>{_TEST})?)?
    (?P<keep>(?-x:{_KEEP}))?
    (?:(?:cs|[st]|(?=[<>=≤≥]))(?P<hits>{_TEST})(?:f(?P<botches>{_TEST}))?)?
    (?:x(?P<times>[1-9][0-9]{{0,5}}))?
    (?![\w!%]|\.[0-9])""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_OTHER_LETTER = re.compile(r"([1-9][0-9]?)([wtkкд])([1-9][0-9]{0,2})(?!\w)", re.IGNORECASE)
_MOST_READINGS = 4
_OUR_NOTATION = (
    "Dice look like `2d6`, `2d6 * 10`, `4d6kh3` (keep the highest 3), `2d20kl1`, `4d6dl1` (drop "
    "the lowest) or `d6!` (exploding). For more, there are `reroll`, `explode` and `successes`."
)


def foreign_dice(start: Span) -> Diagnostic | None:
    """For dice that start at this span and may run on past it. Some look like names: `d20adv`."""
    text = start.source.text
    found = _NOTATION.match(text, start.start)
    if found and found.end() >= start.end and found.lastgroup != "sides":
        readings = _Notation(found).readings()
    elif (found := _OTHER_LETTER.match(text, start.start)) and found.end() >= start.end:
        readings = _with_other_letter(int(found[1]), found[2].lower(), int(found[3]))
    else:
        return None
    span = Span(start.source, start.start, found.end())
    fixes = [write(span, ours, f"To {what}, write {{}}") for what, ours in readings]
    return _unreadable(span, *fixes[:_MOST_READINGS], None if fixes else _OUR_NOTATION)


def _unreadable(span: Span, *advice: Advice) -> Diagnostic:
    return error("dice-notation", f"I can't read the dice `{span.brief}`.", span, *advice)


def _with_other_letter(count: int, letter: str, number: int) -> list[Reading]:
    """Some languages have another letter for `d`. But `4k2` is also roll and keep, with d10s."""
    plain = f"roll {count} {'die' if count == 1 else 'dice'} of {number} sides", f"{count}d{number}"
    if letter != "k" or number > count:
        return [plain]
    keeping = [
        (f"roll {count} ten-sided dice and keep the best {number}", f"{count}d10kh{number}"),
        ("have each 10 roll again and add as well", f"{count}d10!!kh{number}"),
    ]
    return keeping + [plain] * (number in USUAL_SIDES)


class _Notation:
    """Applies each mark in the order that rollers do. A mark that has no reading leaves none."""

    def __init__(self, found: re.Match[str]) -> None:
        self.marks = {name: text.lower() for name, text in found.groupdict("").items()}
        self.count, self.sides = int(found["count"] or 1), int(found["sides"].replace("%", "100"))
        self.plain = f"{found['count']}d{self.sides}"

    def readings(self) -> list[Reading]:
        marks = self.marks
        if marks["edge"] and (marks["rerolls"] or marks["explodes"] or marks["hits"]):
            return []
        found = [("", self.plain)]
        for mark, read in (
            (marks["edge"], self._edge),
            (marks["rerolls"], self._rerolls),
            (marks["explodes"], self._explodes),
            (marks["early_keep"], self._keep),
            (marks["keep"], self._keep),
            (marks["hits"], self._hits),
            (marks["times"], self._times),
        ):
            if mark:
                found = [
                    (f"{done} and {what}" if done else what, ours)
                    for done, pool in found
                    for what, ours in read(mark, pool)
                ]
        return found

    def _edge(self, mark: str, pool: str) -> Iterator[Reading]:
        end, word = ("lowest", "worse") if "dis" in mark else ("highest", "better")
        if self.count == 1 or pool == "2d20":
            yield f"roll two and keep the {word}", f"2d{self.sides}k{end[0]}1"
        else:
            yield f"roll twice and keep the {word} total", f"keep_{end}(dice(2, {pool}), 1)"
            more = f"{self.count + 1}d{self.sides}k{end[0]}{self.count}"
            yield f"roll one more die and keep the {end} {self.count}", more

    def _rerolls(self, mark: str, pool: str) -> Iterator[Reading]:
        """A plain `r` rerolls once in some rollers, and for as long as it takes in others."""
        tests = re.findall(_TEST, mark)
        for faces in self._faces(*tests):
            if "rr" not in mark:
                yield f"reroll {_in_words(faces)} once", f"reroll({pool}, {_listed(faces)})"
            if "ro" not in mark and (
                rest := [n for n in range(1, self.sides + 1) if n not in faces]
            ):
                yield f"keep rerolling {_in_words(faces)}", self._pool_of(rest)

    def _explodes(self, mark: str, pool: str) -> Iterator[Reading]:
        test = self.marks["triggers"] or str(self.sides)
        is_split = any(self.marks[name] for name in ("early_keep", "keep", "hits"))
        adds_dice = is_split and mark != "!!"
        function, verb = ("extra_dice", "add a die") if adds_dice else ("explode", "explode")
        for faces in self._faces(test) + self._faces(f">={test}") * test.isdigit():
            on = f", on = {faces[0] if len(faces) == 1 else _listed(faces)}"
            if faces == [self.sides]:
                yield f"{verb} on {self.sides}", f"{function}({pool})"
                return
            if len(faces) < self.sides:
                yield f"{verb} on {_in_words(faces)}", f"{function}({pool}{on})"

    def _keep(self, mark: str, pool: str) -> Iterator[Reading]:
        letters = re.sub("[^a-z]", "", mark)
        amount = int(re.sub("[^0-9]", "", mark) or 1)
        verb = "drop" if letters[0] == "d" else "keep"
        is_low = letters == "d" or letters.endswith(("l", "w", "lowest", "worst"))
        end = "lowest" if is_low else "highest"
        if 0 < amount <= self.count:
            short, long = f"{pool}{verb[0]}{end[0]}{amount}", f"{verb}_{end}({pool}, {amount})"
            yield f"{verb} the {end} {amount}", short if pool == self.plain else long

    def _hits(self, mark: str, pool: str) -> Iterator[Reading]:
        test, botch = f">={mark}" if mark.isdigit() else mark, self.marks["botches"]
        for hits in self._faces(test):
            what = f"count the dice that show {_in_words(hits)}"
            if not botch and hits[-1] == self.sides:
                yield what, f"successes({pool}, {hits[0]})"
            elif pool == self.plain:
                for lost in self._faces(botch) if botch else [[]]:
                    worth = [(n in hits) - (n in lost) for n in range(1, self.sides + 1)]
                    less = f", less those that show {_in_words(lost)}" if lost else ""
                    yield what + less, self._pool_of(worth)

    def _times(self, mark: str, pool: str) -> Iterator[Reading]:
        yield f"multiply the total by {mark}", f"{pool} * {mark}"
        if int(mark) == self.sides:
            yield f"explode on {mark}", f"explode({pool})"

    def _faces(self, *tests: str) -> list[list[int]]:
        """The faces that pass any test. Some rollers take `<2` to include 2, and some don't."""
        found: list[list[int]] = []
        for includes in (False, True):
            faces = range(1, self.sides + 1)
            passing = [n for n in faces if any(_passes(n, test, includes) for test in tests)]
            if passing and passing not in found:
                found.append(passing)
        return found

    def _pool_of(self, faces: list[int]) -> str:
        die = f"die({_listed(faces)})"
        return die if self.count == 1 else f"dice({self.count}, {die})"


def _passes(face: int, test: str, includes: bool) -> bool:
    sign = test.rstrip("0123456789")
    mark = int(test[len(sign) :])
    if face == mark:
        return includes or sign not in ("<", ">")
    return not set(sign).isdisjoint("<≤" if face < mark else ">≥")


def _is_run(faces: list[int]) -> bool:
    return len(faces) > 1 and faces == list(range(faces[0], faces[-1] + 1))


def _listed(faces: list[int]) -> str:
    return f"{faces[0]} to {faces[-1]}" if _is_run(faces) else str(faces)


def _in_words(faces: list[int]) -> str:
    return _listed(faces) if len(faces) > 2 and _is_run(faces) else " or ".join(map(str, faces))


def recognise(site: ErrorSite) -> Guesses:
    word, span, after = site.word, site.span, site.near(1)
    # The parser stops somewhere within foreign dice, since their marks are several tokens.
    for offset in range(-min(site.position, 8), 1):
        token = site.near(offset)
        is_dice = token.type in ("DICE", "NUMBER_AND_LETTERS") or token.word[:1] == "d"
        found = foreign_dice(token.span) if is_dice else None
        if found and found.span and found.span.end > span.start:
            if offset or not site.wants_name:
                yield found
            return
    if site.before.type == "DICE" and word == "!" and site.before.touches(site.token):
        yield _unreadable(site.between(-1, site.token.touches(after)), _OUR_NOTATION)
    if site.token.type == "NUMBER_AND_LETTERS" and re.match("[0-9]+d[0-9]", word):
        yield _unreadable(span, _OUR_NOTATION)
    if re.fullmatch("[0-9]+d", word) and not site.wants_name:
        advice: Advice = write(span, f"{word}6", "For six-sided dice, write {}")
        if after.type == "NUMBER" and after.word.isdigit():
            advice = write(site.between(0, 1), word + after.word)
        elif after.word == "(":
            advice = f"Give the number of sides, as in `{span.brief}6`. Keep what is in the "
            advice += "brackets, such as an armor divisor, as a separate value."
        message = f"`{span.brief}` doesn't say which dice to roll."
        yield site.say("dice-without-sides", message, advice)
