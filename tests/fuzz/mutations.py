"""Small edits that keep a file close enough to right to get past the parser now and then."""

import re

_PIECE = re.compile(r'"[^"\n]*"|\w+|[=!<>+*-]=|\s+|.')
WORDS = """
    0 1 -1 2 1/2 50% 1000000 d6 d1 0d6 2d6+1 4d6kh3 d6! dF yes no "" "text" [] [1] [[1]] [d4] (1to0)
    roll(d6) rolls(2d4) chance(50%) die([yes,no]) die([1/2,1]) die(["a"]) die([d4]) die([[1]])
    + - * / == < >= = += -= *= ( ) [ ] , : . | and or not in is to if then else for when stop
    whole number flag text dice list of per from input output track until step modifier as before
    after change remove like given rolled every expect refused option define table kind choice
    """.split()  # noqa: SIM905
FUNCTIONS = """
    round_down round_up round_nearest abs mod clamp min max sum length count any all highest lowest
    replace without rank dice die keep_highest keep_lowest reroll explode successes average dice_of
    bonus_of roll rolls chance mean odds
    """.split()  # noqa: SIM905


def mutated(text, rng):
    """The text after one edit to a word or a line."""
    if rng.random() < 0.3:
        lines = text.split("\n")
        here, there = rng.randrange(len(lines)), rng.randrange(len(lines))
        lines[here : here + rng.randrange(2)] = rng.choice(
            ([], [lines[there]], ["  " + lines[here]], [lines[here][2:]])
        )
        return "\n".join(lines)
    pieces = _PIECE.findall(text) or [""]
    solid = [n for n, piece in enumerate(pieces) if not piece.isspace()] or [0]
    here = rng.choice(solid)
    old = pieces[here]
    alike = [pieces[n] for n in solid if _sort_of(pieces[n]) == _sort_of(old)]
    pieces[here] = rng.choice(
        (
            "",
            *rng.choices(alike, k=3),
            *rng.choices(WORDS, k=2),
            rng.choice(FUNCTIONS if old in FUNCTIONS else WORDS),
            f"{rng.choice(FUNCTIONS)}({old}{rng.choice(('', ', ' + rng.choice(WORDS[:28])))})",
            f"({old} {rng.choice('+-*/')} {rng.choice(WORDS[:28])})",
            f"[{old}]",
        )
    )
    return "".join(pieces)


def _sort_of(piece):
    return piece[:1].isdigit(), piece[:1].isalpha(), piece[:1] == '"'
