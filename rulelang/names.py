"""How names are matched, and how authors' text is made safe to show."""

import re
import unicodedata
from collections.abc import Collection, Iterable

_APOSTROPHES = re.compile("['’‘ʼ]")
_SEPARATORS = re.compile(r"[\s\-−–—‐‑]+")
#: The signs that rulebooks put in names, each with what stands for it in a key. The dot and the
#: brackets of `aldric.hp[head]` are none of them, so that a path has a key too.
_SIGNS = {
    r"\+": " plus ",
    "&": " and ",
    "%": " percent ",
    "×": " x ",
    r"(?<![\w)])\.(?=[0-9])": " point ",
    r"^[-−–](?=[0-9])": " minus ",
    r"""[,:;/()!?"“”*`†‡™®]|\.(?![^\W\d])""": " ",
}
_SIGN = re.compile("|".join(f"({sign})" for sign in _SIGNS))
_SIGN_WORDS = ("", *_SIGNS.values())
_INITIALS = re.compile(r"(?<![\w.])(?:[^\W\d_]\.){2,20}(?!\w)")
_SQUARE_NOTE = re.compile(r"(?<=\s)\[([^\[\]]*)\]")
_EMPHASIS = re.compile(r"(\*{1,3}|`)(?=\S)([^*`]+)\1")
# Control characters, line separators, direction overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SHORT_RUN = re.compile(r"\S{1,200}")
_MOST_COMPARED = 40


def name_key(spelling: str) -> str:
    """The one form that `Chain Mail`, `chain-mail` and `chain_mail` share.

    Signs are spelled out or dropped, so `Chain +1` is `chain_plus_1`.
    """
    if spelling.isascii() and spelling.isidentifier():
        return spelling.lower()
    return _plain_key(_without_signs(spelling.strip()) or spelling)


def _without_signs(text: str) -> str:
    text = _SQUARE_NOTE.sub(r"\1", shown_name(text))
    text = _INITIALS.sub(lambda initials: initials[0].replace(".", ""), text)
    text, signs = _SIGN.subn(lambda sign: _SIGN_WORDS[sign.lastindex or 0], text)
    return " ".join(text.split()).replace(" .", ".").replace(" ]", "]") if signs else text


def _plain_key(spelling: str) -> str:
    # A Turkish capital İ lowers to i and a second dot.
    words = _APOSTROPHES.sub("", spelling.strip()).lower().replace("i\u0307", "i")
    return _SEPARATORS.sub("_", composed(words))


def is_plain_name(text: str) -> bool:
    """Whether it is a name of just letters, digits, spaces, hyphens and apostrophes."""
    key = _plain_key(text)
    return (
        (text[:1].isalnum() or text[:1] == "_")
        and f"_{key}".isidentifier()
        and not key.replace("_", "").isdigit()
    )


def is_name(text: str) -> bool:
    """Whether it can name an entry or a member. One with signs needs a letter too."""
    if is_plain_name(text):
        return True
    words = _without_signs(text.strip()).replace(".", " ")
    is_closed = text.count("(") == text.count(")")
    return is_closed and is_plain_name(words) and any(map(str.isalpha, text))


def shown_name(text: str) -> str:
    """As it was written, without Markdown's marks for bold, italics and code."""
    return " ".join(_EMPHASIS.sub(r"\2", text).split())


def composed(text: str) -> str:
    """With each accent in its one-character form. Normalising a long run at once is quadratic."""
    if text.isascii():
        return text
    return _SHORT_RUN.sub(lambda run: unicodedata.normalize("NFC", run[0]), text)


def printable(text: str) -> str:
    """The text with nothing left in it that a terminal would act on."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\t", " "))


def shorten(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def one_line(text: str, most: int = 60) -> str:
    return shorten(" ".join(text[:400].split()), most)


def nearest(key: str, known: Iterable[str]) -> list[str]:
    """Up to three known names that look like a misspelling of `key`."""
    import difflib  # only mistakes need it

    key = key[:40]
    # Comparing is slow, so the names are narrowed down by their letters and length first.
    letters = set(key)
    names = sorted({name for name in known if len(name) <= 60} - {key})
    likeliest = sorted(
        names, key=lambda name: len(letters.symmetric_difference(name)) + abs(len(name) - len(key))
    )
    close = difflib.get_close_matches(key, likeliest[:_MOST_COMPARED], n=3, cutoff=0.72)
    return close or [name for name in names if key in name.split("_")][:3]


def listing(names: Iterable[str], joiner: str = "and", most: int = 30) -> str:
    """Names in backticks, as a sentence would list them."""
    shown = [f"`{shorten(name)}`" for name in names]
    if len(shown) > most:
        shown[most:] = [f"{len(shown) - most:,} more"]
    if len(shown) < 2:
        return "".join(shown)
    return f"{', '.join(shown[:-1])} {joiner} {shown[-1]}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def suggestion(key: str, known: Iterable[str], otherwise: str = "") -> str:
    close = nearest(key, known)
    return f"Did you mean {listing(close, 'or')}?" if close else otherwise


def choices(key: str, known: Collection[str], lead: str) -> str:
    """The nearest names, or failing that, all of them."""
    return suggestion(key, known, f"{lead} {listing(known, most=12)}." if known else "")
