"""Small rules for the tests of odds, fights and sweeps. Their figures can be worked out by hand."""

BLOW = """
ruleset "Blow"
choice size: small, medium, large
option least = 0

kind armor:
  soak: whole

armor:
  | name       | soak |
  | Bare       | 0    |
  | Chain Mail | 2    |
  | Plate      | 4    |

procedure blow:
  input armor = chain_mail
  input damage: dice = d4
  input bonus = 0
  input share: number = 1
  input size: size = small
  input grade: whole from 1 to 3 = 1
  input charge = no
  input extra: list of whole = []
  track hp = 2
  output taken = 0 "What got through"
  output hurt = no
  output felt: size = small
  until hp <= 0 "down"

  step strike:
    require not (charge and armor is plate) else "No charging in plate."
    blow = roll(damage)
    taken = max(least, round_down(share * blow) * grade + bonus + sum(extra) - armor.soak)
    hurt = taken > 0
    felt = if hurt then large else size
    hp -= taken
"""

VARIANT = (
    BLOW.replace("| Plate      | 4    |", "| Plate      | 3    |\n  | Bark | 1 |")
    .replace("  track hp", "  input luck = 0\n  output lucky = luck > 0\n  track hp")
    .replace('"Blow"', '"Variant"')
)

#: Won on a 1, lost on a 2 or 3, and stuck for good on a 4 if `trap` is set.
GAMBLE = """
procedure gamble:
  input trap = no
  input pace: number = 1
  track state = 0
  until state == 1 "won"
  until state in [2, 3] "lost"
  step play:
    stop when state == 4 or not chance(pace)
    state = roll(d4)
    state = 0 when state == 4 and not trap
"""

HOSTILE = r"""
ruleset "=cmd|' /C calc'!A0 $\\frac{$ <b>"
procedure p:
  input note = "=1+1"
  input sign = -3
  track hp = 2
  output word: text "a | b $\\oops{$ *bold* ESC[2J"
  output loss: whole
  output part: number
  until hp <= 0 "@down | $\\bad{$ ESC[31m"
  until hp == 1 "_hurt_"
  step s:
    word = if chance(1/4) then "ESC]0;x | $\\oops{$" else note
    loss = sign * roll(d2)
    part = roll(d2) / 3
    hp -= roll(d2)
""".replace("ESC", "\x1b")

REROLL = """
procedure throw:
  input die: dice = d6
  output score = 0
  step throw:
    score = roll(die)
    player chooses again usually no "Roll it again?"
    score = roll(die) when again
"""

SHIELD = """
procedure blow:
  track hp = 3
  track has_shield = yes
  until hp <= 0 "down"
  step strike:
    damage = roll(d3)
    defender chooses blocks from [no, has_shield] usually has_shield "Give up the shield?"
    has_shield = no when blocks
    hp -= damage when not blocks
"""
