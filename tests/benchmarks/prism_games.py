"""The fights of games/ as PRISM models, for Storm. They are written as those of prism.py are.

A turn is a list of guards, each with the chance of each update. Where they overlap, Storm chooses.
"""

from fractions import Fraction as F

from prism import NOTHING, also, both, dice, hurt, lose, mix, on_hit, updates

WIN, LOSE = "foe=0", "hero=0"
DUEL = {"win": WIN, "lose": LOSE}


def model(tracks: dict, endings: dict, *turns: list) -> tuple[str, dict]:
    """The text, and each ending's formula. A track is its start, or its start and its most."""
    lines = ["mdp", f"formula over = {'|'.join(endings.values())};", "module fight"]
    if staged := len(turns) > 1:
        lines.append(f"turn : [0..{len(turns) - 1}] init 0;")
    for name, values in tracks.items():
        start, most = values if isinstance(values, tuple) else (values, values)
        lines.append(f"{name} : [0..{most}] init {start};")
    for number, turn in enumerate(turns):
        now, onward = f"turn={number}&", f"(turn'={(number + 1) % len(turns)})"
        for guard, odds in turn:
            if staged:  # an update may name the next turn itself
                odds = updates(odds, lambda u: u if "turn" in u else both(u, onward))  # noqa: B023
            moves = " + ".join(f"{p}:{update or 'true'}" for update, p in odds.items() if p)
            lines.append(f"[] {now * staged}{guard}&!over -> {moves};")
    lines += ["endmodule", f'rewards "rounds" {"turn=0&" * staged}!over : 1; endrewards']
    return "\n".join([*lines, 'label "over" = over;']), endings


def put(name: str, value) -> str:
    return f"({name}'={value})"


def surely(*changes: str) -> dict:
    return {both(*changes): F(1)}


def maybe(chance: F, odds: dict, otherwise: dict = NOTHING) -> dict:
    return mix((chance, odds), (1 - chance, otherwise))


def heal(name: str, most: int, odds: dict) -> dict:
    return updates(odds, lambda gain: put(name, f"min({most},{name}+{gain})"))


def always(*options: dict) -> list:
    return [("true", odds) for odds in options]


def seen(odds: dict) -> dict:
    """Damage that waits for a choice."""
    return updates(odds, lambda amount: put("damage", amount))


def dealt(name: str, amount: str = "damage", *more: str) -> dict:
    return surely(put(name, f"max(0,{name}-{amount})"), put("damage", 0), *more)


def weapons():
    blows = on_hit(11, hurt("foe", dice(2, 6))), on_hit(5, hurt("foe", dice(1, 6)))
    return model({"foe": 25}, {"win": WIN}, always(*blows))


def shield():
    return model(
        {"hero": 12, "foe": 14, "shields": 1, "damage": (0, 8)},
        DUEL,
        always(on_hit(9, hurt("foe", dice(1, 6)))),
        always(on_hit(9, seen(dice(1, 8)))),
        [("true", dealt("hero")), ("damage>0&shields>0", dealt("hero", "0", put("shields", 0)))],
    )


def potions():
    drink = also(lose("flasks", 1), heal("hero", 10, dice(2, 4)))
    return model(
        {"hero": 10, "foe": 14, "flasks": 2},
        DUEL,
        [("true", on_hit(8, hurt("foe", dice(1, 8)))), ("flasks>0", drink)],
        always(on_hit(9, hurt("hero", dice(1, 4)))),
    )


def rest():
    return model(
        {"hero": 8, "foe": 9},
        DUEL,
        always(heal("hero", 8, dice(1, 4)), on_hit(11, hurt("foe", dice(1, 4)))),
        always(on_hit(12, hurt("hero", dice(1, 6)))),
    )


def sleeper():
    wait = also(put("turn", 0), heal("hero", 9, {1: F(1)}))
    blows = hurt("foe", dice(1, 6)), hurt("hero", dice(1, 12))
    return model({"hero": 9, "foe": 12}, DUEL, always(wait, blows[0]), always(blows[1]))


def flight():
    return model(
        {"hero": 12, "foe": 12, "fled": (0, 1)},
        DUEL | {"away": "fled=1"},
        always(maybe(F(1, 4), surely(put("fled", 1))), on_hit(8, hurt("foe", dice(1, 8)))),
        always(hurt("hero", dice(1, 6))),
    )


def slots():
    marks = [
        (f"free>={n}", dealt("hero", f"max(0,damage-{2 * n})", lose("free", n))) for n in range(3)
    ]
    tracks = {"hero": 15, "free": 4, "damage": (0, 8)}
    return model(tracks, {"lose": LOSE}, always(seen(dice(1, 8))), marks)


def luck():
    again = also(both(lose("points", 1), put("damage", 0)), hurt("foe", dice(1, 10)))
    return model(
        {"foe": 22, "points": 3, "damage": (0, 10)},
        {"win": WIN},
        always(seen(dice(1, 10))),
        [("true", dealt("foe")), ("points>0", again)],
    )


def two_foes():
    def answer(name, chance, sides):
        return [(f"{name}>0", maybe(chance, hurt("hero", dice(1, sides)))), (f"{name}=0", NOTHING)]

    return model(
        {"hero": 14, "brute": 8, "imp": 4},
        {"win": "brute+imp=0", "lose": LOSE},
        always(hurt("brute", dice(1, 6)), hurt("imp", dice(1, 6))),
        answer("brute", F(1, 2), 6),
        answer("imp", F(3, 4), 4),
    )


def troll():
    burn = also(both(lose("torches", 1), put("turn", 0)), hurt("foe", dice(1, 4)))
    return model(
        {"foe": 16, "torches": 2},
        {"win": WIN},
        [("true", on_hit(9, hurt("foe", dice(1, 10)))), ("torches>0", burn)],
        always(heal("foe", 16, {2: F(1)})),
    )


def power():
    """The mean of `hero` at the end is 12 times the chance of a last draw that it decides."""
    blows = (on_hit(5 + 3 * n, hurt("foe", dice(1, 6, 2 * n))) for n in range(4))
    text, _ = model({"hero": 12, "foe": 15}, DUEL, always(*blows), always(hurt("hero", dice(1, 4))))
    draw = "drawn : [0..2] init 0;\n[] over&drawn=0 -> hero/12:(drawn'=1) + 1-hero/12:(drawn'=2);"
    return text.replace("[]", f"{draw}\n[]", 1), {"hero": "drawn=1"}


def aim():
    shots = [
        (f"aimed={n}", also(put("aimed", 0), on_hit(18 - 6 * n, hurt("foe", dice(1, 8)))))
        for n in range(3)
    ]
    turn = [*shots, ("true", heal("aimed", 2, {1: F(1)}))]
    return model({"foe": 14, "aimed": (0, 2)}, {"win": WIN}, turn)


def gambler():
    bets = [
        (
            f"purse>={n}&purse<={20 - n}",
            maybe(F(9, 19), *(surely(put("purse", f"purse{s}{n}")) for s in "+-")),
        )
        for n in range(11)
    ]
    return model({"purse": (7, 20)}, {"win": "purse=20", "lose": "purse=0"}, bets)


def pig():
    throw = updates(dice(1, 4), lambda face: put("points", f"points+{face}" if face > 1 else 0))
    hold = surely(put("score", "score+points"), put("points", 0))
    tracks = {"score": (0, 15), "points": (0, 18)}
    return model(tracks, {"win": "score+points>=15"}, always(throw, hold))


def mana():
    spells = [(f"store>={n}", also(lose("store", n), hurt("foe", dice(n, 6)))) for n in (1, 2, 3)]
    staff = also(put("store", "min(3,store+1)"), hurt("foe", dice(1, 4)))
    return model({"foe": 30, "store": 3}, {"win": WIN}, [*spells, ("true", staff)])


def volley():
    plain, barbed = (maybe(F(1, 2), hurt("foe", dice(1, sides))) for sides in (4, 10))
    arrow = [("true", plain), ("barbs>0", also(lose("barbs", 1), barbed))]
    return model({"foe": 24, "barbs": 3}, {"win": WIN}, arrow, arrow, arrow)


def parry():
    tried = also(lose("left", 1), maybe(F(2, 3), dealt("hero", "0"), dealt("hero")))
    answer = [("true", dealt("hero")), ("left>0", tried)]
    claw, bite = (always(seen(dice(1, sides))) for sides in (4, 8))
    tracks = {"hero": 20, "left": 3, "damage": (0, 8)}
    return model(tracks, {"lose": LOSE}, claw, answer, bite, answer)


def called_shot():
    shots = on_hit(15, hurt("head", dice(1, 6))), on_hit(7, hurt("body", dice(1, 6)))
    return model({"head": 5, "body": 11}, {"win": "head=0|body=0"}, always(*shots))


def hiding():
    first = [("hero<=3", surely(put("turn", 0))), ("true", hurt("foe", dice(1, 6)))]
    return model({"hero": 12, "foe": 14}, DUEL, first, always(hurt("hero", dice(1, 8))))


def stuck():
    great = maybe(F(1, 6), surely(put("lodged", 1)), hurt("foe", dice(2, 6)))
    return model(
        {"hero": 10, "foe": 18, "lodged": (0, 1)},
        DUEL,
        [("lodged=0", great), ("lodged=0", hurt("foe", dice(1, 6))), ("lodged=1", NOTHING)],
        [("lodged=0", hurt("hero", dice(1, 4))), ("lodged=1", NOTHING)],
    )


# The large ones


def potion_duel():
    blows = on_hit(5, hurt("foe", dice(1, 10, 4))), on_hit(11, hurt("foe", dice(2, 12, 3)))
    drink = also(lose("potions", 1), heal("hero", 120, dice(4, 4, 8)))
    return model(
        {"hero": 120, "foe": 200, "potions": 4},
        DUEL,
        [*always(*blows), ("potions>0", drink)],
        always(on_hit(8, hurt("hero", dice(2, 10)))),
    )


def armor_slots():
    """A miss, or a blow with no slot left, skips the choice."""
    miss, marked = put("turn", 0), dealt("hero", "floor(damage/2)", lose("slots", 1))
    return model(
        {"hero": 100, "foe": 130, "slots": 8, "damage": (0, 12)},
        DUEL,
        always(on_hit(9, hurt("foe", dice(1, 10, 2)))),
        [
            ("slots>0", maybe(F(13, 20), seen(dice(1, 12)), surely(miss))),
            ("slots=0", also(miss, on_hit(8, hurt("hero", dice(1, 12))))),
        ],
        always(dealt("hero"), marked),
    )


def chosen_targets():
    heroes = {
        "knight": (8, dice(1, 10, 3)),
        "archer": (11, dice(1, 8, 1)),
        "rogue": (9, dice(2, 6)),
    }
    turns = [
        [(f"{name}>0", on_hit(needs, hurt("ogre", damage))), (f"{name}=0", NOTHING)]
        for name, (needs, damage) in heroes.items()
    ]
    return model(
        {"ogre": 80, "knight": 20, "archer": 14, "rogue": 12},
        {"heroes": "ogre=0", "monsters": "knight+archer+rogue=0"},
        *turns,
        [(f"{name}>0", on_hit(7, hurt(name, dice(2, 8)))) for name in heroes],
    )


def free_healing():
    def claw(*targets):
        struck = mix(*((share, hurt(name, dice(2, 8))) for share, name in targets))
        return also(put("troll", "min(85,troll+1)"), on_hit(8, struck))

    return model(
        {"fighter": 44, "cleric": 30, "troll": 85},
        {"win": "troll=0", "lose": "fighter+cleric=0"},
        [("fighter>0", on_hit(8, hurt("troll", dice(1, 10, 3)))), ("fighter=0", NOTHING)],
        [
            ("cleric>0&fighter>0", heal("fighter", 44, dice(1, 8))),
            ("cleric>0", on_hit(11, hurt("troll", dice(1, 6, 1)))),
            ("cleric=0", NOTHING),
        ],
        [
            ("fighter>0&cleric>0", claw((F(2, 3), "fighter"), (F(1, 3), "cleric"))),
            ("cleric=0", claw((1, "fighter"))),
            ("fighter=0", claw((1, "cleric"))),
        ],
    )
