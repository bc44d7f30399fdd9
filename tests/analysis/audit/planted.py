"""Three sound games, and flaws to plant in them."""

SOAK = """
choice edge: cut, crush
option gritty = no
kind armor:
  soak: whole
  price: whole
armor:
  | name    | soak | price |
  | Shirt   | 0    | 0     |
  | Leather | 1    | 10    |
  | Mail    | 2    | 30    |
  | Plate   | 3    | 90    |
kind weapon:
  damage: dice
  edge: edge
  price: whole
weapon:
  | name  | damage | edge  | price |
  | Knife | d6     | cut   | 1     |
  | Club  | d8     | crush | 4     |
  | Sword | d10    | cut   | 20    |
procedure attack:
  defender input armor = leather
  attacker input weapon = club
  defender input shield = no
  attacker input skill: whole from 0 to 6 = 2
  track hp = 10
  output taken = 0
  until hp <= 0
  step strike:
    needed = 11
    stop when roll(d20) + skill < needed
  step wound:
    dealt = roll(weapon.damage)
    taken = max(0, dealt - armor.soak)
    hp -= taken
  modifier guarded: needed += 2 when shield
  modifier bruising: dealt += 1 when gritty and weapon.edge is crush
"""

CLASS = """
choice suit: none, light, heavy
table cover:
  | suit  | bonus |
  | none  | 0     |
  | light | 2     |
  | heavy | 5     |
table knack:
  | agility | bonus |
  | 3-8     | -1    |
  | 9-12    | 0     |
  | 13-18   | 1     |
procedure attack:
  defender input suit: suit = light
  defender input agility: whole from 3 to 18 = 10
  attacker input blows: whole from 1 to 3 = 1
  track wounds = 0
  output critical = no
  until wounds >= 4
  step strike:
    repeat blows times:
      face = roll(d20)
      if face == 20:
        critical = yes
        wounds += 2
      else if face >= 10 + cover(suit) + knack(agility):
        wounds += 1
"""

PLACES = """
choice place: head, body
kind armor:
  die: dice
  price: whole
armor:
  | name  | die | price |
  | Furs  | d2  | 5     |
  | Scale | d4  | 25    |
procedure attack:
  defender input armor = furs
  attacker input damage: dice = d6
  track hp: whole per place = 3
  until min(hp) <= 0
  step wound:
    struck = if chance(1/4) then head else body
    hp[struck] -= max(0, roll(damage) - roll(armor.die))
"""

SOUND = {"soak": SOAK, "class": CLASS, "places": PLACES}
TAKEN, GUARDED = "max(0, dealt - armor.soak)", "modifier guarded:"
PLATE, SWORD = "| Plate   | 3    | 90    |", "| Sword | d10    | cut   | 20    |"


def modifier(text):
    return GUARDED, f"modifier {text}\n  {GUARDED}"


#: Each flaw's code, a name that its finding is about, its game, and then pairs of old and new text.
FLAWS = {
    "soak as high as a die": ("immune", "plate", SOAK, "| Plate   | 3 ", "| Plate   | 6 "),
    "a harmless weapon": ("immune", "knife", SOAK, "| d6     |", "| d2 - 1 |"),
    "out of reach behind a shield": ("immune", "shield", SOAK, "needed += 2", "needed += 20"),
    "an option that nobody survives to use": (
        *("immune", "gritty", SOAK),
        *modifier("hardy: dealt -= 4 when gritty"),
    ),
    "only a critical hurts": ("immune", "heavy", CLASS, "| heavy | 5 ", "| heavy | 10"),
    "an armor die that always wins": ("immune", "scale", PLACES, "| d4  |", "| d4+5|"),
    "damage that heals": (
        *("backfires", "hp", SOAK, TAKEN, "dealt - armor.soak"),
        *("hp -= taken", "hp = min(12, hp - taken)"),
    ),
    "soak that is added": ("backfires", "plate", SOAK, "dealt - armor.soak", "dealt + armor.soak"),
    "dice pasted with a minus": (
        *("backfires", "scale", PLACES),
        *("| d2  |", "| -d2 |", "| d4  |", "| -d4 |"),
    ),
    "heavy armor that a club loves": (
        *("backfires", "club", SOAK),
        *modifier("ringing: dealt += 2 when weapon.edge is crush and armor.soak > 2"),
    ),
    "a slip of sign in a table": ("backfires", "heavy", CLASS, "| heavy | 5 ", "| heavy | -5"),
    "a shield that hinders in plate": (
        *("backfires", "shield", SOAK),
        *modifier("clumsy: needed -= 3 when shield and armor is plate"),
    ),
    "a dearer suit that is weaker": (
        *("dominated", "scale", SOAK),
        *(PLATE, PLATE + "\n  | Scale   | 1    | 40    |"),
    ),
    "a bargain": ("dominated", "mail", SOAK, "| 3    | 90 ", "| 3    | 20 "),
    "a dear club": ("dominated", "club", SOAK, "| crush | 4     |", "| cut   | 40    |"),
    "a row copied": ("twins", "chain", SOAK, PLATE, PLATE + "\n  | Chain   | 2    | 30    |"),
    "dice that differ only in writing": (
        *("twins", "axe", SOAK),
        *(SWORD, SWORD + "\n  | Axe | 11 - d10 | cut | 20 |"),
    ),
    "a cap that hides a difference": (
        "twins",
        "plate",
        SOAK,
        "- armor.soak",
        "- min(2, armor.soak)",
    ),
    "two rows of a table alike": ("twins", "light", CLASS, "| light | 2 ", "| light | 0 "),
    "skill that overreaches": (
        *("reversal", "skill", SOAK),
        *modifier("showing_off: needed += 3 when skill >= 5"),
    ),
    "a slip in a table of bonuses": (
        "reversal",
        "agility",
        CLASS,
        "| 13-18   | 1 ",
        "| 13-18   | -1",
    ),
    "skill that turns only against a shield": (
        *("reversal", "skill", SOAK),
        *modifier("parried: needed += 4 when shield and skill == 4"),
    ),
    "a field that wraps round": ("reversal", "soak", SOAK, "- armor.soak", "- mod(armor.soak, 4)"),
    "a condition that can't hold": (
        *("dead-rule", "master", SOAK),
        *modifier("master: dealt += 2 when skill > 6"),
    ),
    "a bonus under a floor": (
        *("dead-rule", "floor", SOAK),
        *modifier("floor: dealt = max(dealt, 1)"),
    ),
    "a branch that an earlier one hides": (
        *("dead-rule", "strike", CLASS),
        *("      else if", "      else if face > 19:\n        wounds += 3\n      else if"),
    ),
    "a row beyond the bounds": (
        *("dead-rule", "knack", CLASS),
        *("  | 13-18   | 1     |", "  | 13-18   | 1     |\n  | 19-20   | 2     |"),
    ),
    "a field that is never read": (
        *("dead-rule", "bulky", PLACES),
        *("  price: whole", "  price: whole\n  bulky = no"),
    ),
    "a state that nothing leaves": (
        *("endless", "mail", SOAK),
        *("    hp -= taken", "    hp -= taken when not (armor is mail and hp == 3)"),
    ),
    "an ending out of reach": (
        "endless",
        "furs",
        PLACES,
        "<= 0",
        "< 0",
        "-= max(0,",
        "-= clamp(",
        "die))",
        "die), 0, hp[struck])",
    ),
    "a table that stops short": ("fails", "agility", CLASS, "| 13-18 ", "| 13-17 "),
    "a division by no armor": ("fails", "shirt", SOAK, TAKEN, "round_up(dealt / armor.soak)"),
    "a bound that a late blow breaks": ("fails", "knife", SOAK, "hp = 10", "hp: whole from 0 = 10"),
    "an output too narrow for the best weapon": (
        *("fails", "sword", SOAK),
        *("taken = 0", "taken: whole from 0 to 9 = 0"),
    ),
}


def planted(name):
    text, *edits = FLAWS[name][2:]
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return text
