"""Finds installed fonts for the letters that matplotlib's own font lacks."""

from collections.abc import Set

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font


def fonts_with(letters: Set[int]) -> list[str]:
    """Names for the few fonts that between them have as many of these code points as can be had."""
    # Matplotlib's own list is kept on disk, and misses fonts that were installed since.
    having = {path: _among(path, letters) for path in sorted(font_manager.findSystemFonts())}
    paths, lacking = [], set(letters)
    while having := {path: own & lacking for path, own in having.items() if own & lacking}:
        paths.append(max(having, key=lambda path: (len(having[path]), *_plainness(path))))
        lacking -= having[paths[-1]]
    # Each file is a family of its own, since its real family's bold may lack the letters.
    font_manager.fontManager.ttflist += [
        font_manager.FontEntry(path, name=path, weight=weight, size="scalable")
        for path in paths
        for weight in ("normal", "bold")
    ]
    return paths


def _among(path: str, letters: Set[int]) -> set[int]:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError, ValueError):
        return set()
    # Colour emoji are bitmaps, which matplotlib can't draw. Last Resort has only boxes.
    if not font.scalable or "LastResort" in font.family_name.replace(" ", ""):
        return set()
    return {letter for letter in letters if font.get_char_index(letter)}


def _plainness(path: str) -> tuple[bool, bool]:
    font = FT2Font(path)
    return font.style_name in ("Regular", "Book"), "Sans" in font.family_name
