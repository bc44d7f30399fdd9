"""A small rule file and a large one, for timing whole features."""

from pathlib import Path
from typing import NamedTuple


class Sample(NamedTuple):
    text: str
    inputs: dict[str, str | int]
    #: The same rules with one number changed.
    edited: str


def small() -> Sample:
    text = (Path(__file__).parents[1] / "examples" / "dented-armor.rules").read_text("utf-8")
    inputs = {"armor": "leather", "weapon": "long_sword"}
    return Sample(text, inputs, text.replace(">= 11 -", ">= 12 -"))


def large() -> Sample:
    """A whole campaign: long equipment lists, a 150 by 20 chart, many steps and examples."""
    kinds = ("slashing", "piercing", "blunt")
    lines = [
        'ruleset "Campaign"',
        "choice damage_type: slashing, piercing, blunt",
        "kind armor:",
        '  soak: whole "Damage stopped"',
        "  rank_needed: whole from 1 to 20",
        "  weak_to: damage_type",
        "  penalty = round_down(soak / 3)",
        "kind weapon:",
        "  damage: dice",
        "  type: damage_type",
        "armor:",
        "  | name | soak | rank_needed | weak_to |",
        *(f"  | Suit {n} | {n % 9} | {1 + n % 20} | {kinds[n % 3]} |" for n in range(600)),
    ]
    for n in range(600):
        lines += [
            f'weapon blade_{n} "Forged in the year {n}":',
            f"  damage = {1 + n % 3}d{4 + 2 * (n % 5)} + {n % 4}",
            f"  type = {kinds[n % 3]}",
            "",
        ]
    lines += [
        "table chart:",
        f"  | total | {' | '.join(str(column) for column in range(1, 21))} |",
        *(
            f"  | {row} | {' | '.join(str(row // (6 + column)) for column in range(20))} |"
            for row in range(1, 151)
        ),
        "procedure attack:",
        "  input armor = suit_4",
        "  input weapon = blade_7",
        "  input level: whole from 0 to 100 = 30",
        "  track hp = 100",
        "  output taken: whole from 0 = 0",
        "  until hp <= 0",
        "  step to_hit:",
        "    attack_roll = roll(d20)",
        "    stop when attack_roll < 11 - armor.penalty",
        "    damage = roll(weapon.damage) + chart(attack_roll + level, armor.rank_needed)",
    ]
    for n in range(150):
        lines += [
            f'  step feat_{n} "A feat of level {n % 100}":',
            "    # Feats only help against armor of the right weight.",
            f"    if level >= {n % 100} and armor.soak == {n % 9}:",
            f"      damage += 1 when weapon.type is {kinds[n % 3]} and damage < {n % 25}",
            "",
        ]
    lines += [
        "  step wound:",
        "    soak = armor.soak",
        "    taken = max(0, damage - soak)",
        "    hp -= taken",
        "  modifier weak_spot: soak = round_down(soak / 2) when weapon.type is armor.weak_to",
    ]
    for n in range(200):
        lines += [
            f'example "Blade {n} against suit {3 * n}" of attack:',
            f"  given weapon = blade_{n}, armor = suit_{3 * n}",
            f"  rolled attack_roll = {1 + n % 20}",
            "  expect hp == 100 - taken",
            "",
        ]
    text = "\n".join(lines)
    inputs = {"armor": "suit_40", "weapon": "blade_17"}
    return Sample(text, inputs, text.replace("< 11 -", "< 12 -"))
