"""Finds installed fonts for the letters that matplotlib's own font lacks."""

import logging
from collections.abc import Set

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font


def fonts_with(letters: Set[int]) -> list[str]:
    """The few families that between them have as many of these code points as can be had."""
    # Many such fonts have no bold, and matplotlib would say so for each title.
    logging.getLogger(font_manager.__name__).setLevel(logging.ERROR)
    # Its own list is kept on disk, and misses fonts that were installed since.
    having = {path: _among(path, letters) for path in sorted(font_manager.findSystemFonts())}
    families, lacking = [], set(letters)
    while having := {path: own & lacking for path, own in having.items() if own & lacking}:
        best = max(having, key=lambda path: (len(having[path]), "sans" in path.lower()))
        lacking -= having[best]
        font_manager.fontManager.addfont(best)
        families.append(FT2Font(best).family_name)
    return families


def _among(path: str, letters: Set[int]) -> set[int]:
    try:
        font = FT2Font(path)
        entry = font_manager.ttfFontProperty(font)  # fails for bitmap fonts, such as colour emoji
    except (OSError, RuntimeError, ValueError):
        return set()
    # This one has a box for every letter.
    if entry.name.replace(" ", "").lstrip(".").startswith("LastResort"):
        return set()
    return {letter for letter in letters if font.get_char_index(letter)}
