"""The fights of large_fights/ as PRISM models, for Storm.

Each turn is one stage, whose dice are summed beforehand into one chance for each result. Hit points
stop at 0, a fight that is over has no moves, and whatever a turn's results share is in its guard.
A model takes its fight's inputs and tracks by their names in the rules.
"""

from collections import Counter
from fractions import Fraction
from itertools import product

#: The chance of each result.
Odds = dict
#: Each guard, with the chance of each update. The guards don't overlap, and "" changes nothing.
Turn = dict[str, Odds]
NOTHING = {"": Fraction(1)}


def total(*parts: Odds) -> Odds:
    sums = {0: Fraction(1)}
    for part in parts:
        sums = mix(*((chance, {a + b: p for b, p in part.items()}) for a, chance in sums.items()))
    return sums


def mix(*branches: tuple[Fraction, Odds]) -> Odds:
    mixed: Counter = Counter()
    for share, odds in branches:
        for result, chance in odds.items():
            mixed[result] += share * chance
    return mixed


def dice(count: int, sides: int, bonus: int = 0) -> Odds:
    return total({bonus: 1}, *[dict.fromkeys(range(1, sides + 1), Fraction(1, sides))] * count)


def on_hit(needs: int, odds: Odds) -> Odds:
    """A d20 must show at least `needs`."""
    hits = Fraction(21 - needs, 20)
    return mix((hits, odds), (1 - hits, NOTHING))


def updates(odds: Odds, update) -> Odds:
    return mix(*((chance, {update(result): 1}) for result, chance in odds.items()))


def lose(name: str, amount: int) -> str:
    return f"({name}'=max(0,{name}-{amount}))" if amount > 0 else ""


def hurt(name: str, damage: Odds) -> Odds:
    return updates(damage, lambda amount: lose(name, amount))


def both(*changes: str) -> str:
    return "&".join(filter(None, changes))


def also(update: str, odds: Odds) -> Odds:
    return updates(odds, lambda other: both(other, update))


def while_up(name: str, turn: Turn) -> Turn:
    return {f"{name}=0": NOTHING} | {f"{name}>0&{guard}": odds for guard, odds in turn.items()}


def model(tracks: dict, endings: list[str], turns: list[Turn]) -> tuple[str, list[str]]:
    """The text, and each ending's formula. A track is its start, or its start and its most."""
    lines = ["dtmc", f"formula over = {'|'.join(endings)};", "module fight"]
    if staged := len(turns) > 1:
        lines.append(f"turn : [0..{len(turns) - 1}] init 0;")
    for name, values in tracks.items():
        start, most = values if isinstance(values, tuple) else (values, values)
        lines.append(f"{name} : [0..{most}] init {start};")
    for number, turn in enumerate(turns):
        now, onward = f"turn={number}&", f"(turn'={(number + 1) % len(turns)})"
        for guard, odds in turn.items():
            results = also(onward * staged, odds).items()
            moves = " + ".join(f"{chance}:{update or 'true'}" for update, chance in results)
            lines.append(f"[] {now * staged}{guard}&!over -> {moves};")
    lines += ["endmodule", f'rewards "rounds" {"turn=0&" * staged}!over : 1; endrewards']
    return "\n".join([*lines, 'label "over" = over;']), endings


def party(monster: str, health: int, hp: dict, blows: list[tuple[int, Odds]]):
    """The last of `blows` is the monster's, at any one hero who still stands."""
    turns = [
        while_up(hero, {"true": on_hit(needs, hurt(monster, damage))})
        for hero, (needs, damage) in zip(hp, blows, strict=False)
    ]
    needs, damage = blows[-1]
    turns.append({})
    for signs in product("=>", repeat=len(hp)):
        if up := [hero for hero, sign in zip(hp, signs, strict=True) if sign == ">"]:
            guard = "&".join(f"{hero}{sign}0" for hero, sign in zip(hp, signs, strict=True))
            struck = mix(*((Fraction(1, len(up)), hurt(hero, damage)) for hero in up))
            turns[-1][guard] = on_hit(needs, struck)
    endings = [f"{monster}=0", f"{'+'.join(hp)}=0"]
    return model({monster: health, **hp}, endings, turns)


def three_heroes(ogre, hp):
    blows = [(8, dice(1, 10, 3)), (11, dice(1, 8, 1)), (9, dice(2, 6)), (9, dice(2, 6))]
    return party("ogre", ogre, hp, blows)


def four_heroes(giant, hp):
    return party("giant", giant, hp, [(10, dice(1, 8, 2))] * 4 + [(8, dice(1, 8))])


def two_against_two(**tracks):
    def turn(name, needs, sides, first, second):
        blows = [on_hit(needs, hurt(foe, dice(1, sides))) for foe in (first, second)]
        return while_up(name, {f"{first}>0": blows[0], f"{first}=0": blows[1]})

    turns = [
        turn("knight", 9, 8, "orc", "goblin"),
        turn("orc", 12, 10, "archer", "knight"),
        turn("archer", 8, 6, "goblin", "orc"),
        turn("goblin", 10, 6, "knight", "archer"),
    ]
    return model(tracks, ["orc+goblin=0", "knight+archer=0"], turns)


def long_duel(**tracks):
    def turn(foe, attacks, needs, sides, bonus):
        attack = mix(
            (Fraction(needs - 1, 20), {0: 1}),
            (Fraction(20 - needs, 20), dice(2, sides, bonus)),
            (Fraction(1, 20), dice(4, sides, bonus)),
        )
        # As fractions, these chances would overflow the integers of Storm's parser.
        odds = hurt(foe, total(*[attack] * attacks))
        return {"true": {update: float(chance) for update, chance in odds.items()}}

    turns = [turn("dragon", 3, 9, 6, 5), turn("paladin", 2, 8, 10, 4)]
    return model(tracks, ["dragon=0", "paladin=0"], turns)


def healer(fighter_most, troll_most, fighter, cleric, troll):
    def claw(*targets):
        struck = mix(*((share, hurt(name, dice(2, 8))) for share, name in targets))
        return also(f"(troll'=min({troll_most},troll+3))", on_hit(8, struck))

    wounded = f"(fighter>0&fighter<={fighter_most // 2})"
    heal = updates(dice(1, 8), lambda gain: f"(fighter'=min({fighter_most},fighter+{gain}))")
    mace = on_hit(11, hurt("troll", dice(1, 6, 1)))
    turns = [
        while_up("fighter", {"true": on_hit(8, hurt("troll", dice(1, 10, 3)))}),
        while_up("cleric", {wounded: heal, f"!{wounded}": mace}),
        {
            "fighter>0&cleric>0": claw((Fraction(2, 3), "fighter"), (Fraction(1, 3), "cleric")),
            "cleric=0": claw((1, "fighter")),
            "fighter=0": claw((1, "cleric")),
        },
    ]
    tracks = {"fighter": (fighter, fighter_most), "cleric": cleric, "troll": (troll, troll_most)}
    return model(tracks, ["troll=0", "fighter+cleric=0"], turns)


def hit_locations(armor, hp):
    shares = dict(zip(hp, (4, 4, 3, 1, 3, 3, 2), strict=True))
    struck = mix(
        *((Fraction(shares[at], 20), hurt(at, dice(1, 8, 1 - armor[at]))) for at in shares)
    )
    endings = ["head=0|chest=0|abdomen=0", "right_leg=0|left_leg=0|right_arm=0|left_arm=0"]
    return model(hp, endings, [{"true": on_hit(9, struck)}])


def armor_wear(**tracks):
    def turn(foe, armor, needs, damage):
        def blow(soak):
            dent = lose(armor, min(1, soak))
            return updates(damage, lambda x: both(lose(foe, x - soak), dent if x >= 9 else ""))

        return {f"{armor}={soak}": on_hit(needs, blow(soak)) for soak in range(tracks[armor] + 1)}

    turns = [turn("raider", "mail", 8, dice(2, 6)), turn("knight", "plate", 9, dice(1, 12))]
    return model(tracks, ["raider=0", "knight=0"], turns)


def stun(limit, monk, monk_stun, thug, thug_stun):
    def turn(name, foe, needs, stuns, stun_die, wound_die):
        dazed = updates(dice(1, stun_die), lambda x: f"({foe}_stun'=min({limit},{foe}_stun+{x}))")
        blow = mix((stuns, dazed), (1 - stuns, hurt(foe, dice(1, wound_die))))
        return {
            f"{name}_stun>={6 * penalty + (penalty > 0)}&{name}_stun<={6 * penalty + 6}": also(
                lose(f"{name}_stun", 1), on_hit(needs + penalty, blow)
            )
            for penalty in range(limit // 6 + 1)
        }

    turns = [
        turn("monk", "thug", 7, Fraction(1, 2), 8, 6),
        turn("thug", "monk", 10, Fraction(1, 3), 10, 8),
    ]
    tracks = {"monk": monk, "thug": thug}
    tracks |= {"monk_stun": (monk_stun, limit), "thug_stun": (thug_stun, limit)}
    endings = [f"thug=0|thug_stun={limit}", f"monk=0|monk_stun={limit}"]
    return model(tracks, endings, turns)
