"""Whatever is printed or reported can be given back, and means the same."""

import json
import random
from itertools import islice

import pytest

import rulelang
from rulelang.engine.values import display, to_json

PLACES = ["Head", "Left_Arm", "none"]
ARMORS = ["Leather", "Chain Mail", "Ogre's Hide", "Sword and Board", "2-Handed Shield", "Épaulière"]
TYPES = f"""
choice place: {", ".join(PLACES)}
choice decoy: none, head, leather
kind shield:
  size = 1
shield:
  | name          |
  | Kite Shield   |
  | Knight's Ward |
kind armor:
  soak = 1
  share: number = soak / 3
  spikes = d4
  covers: flag per place = yes
  under: list of armor = []
armor:
  | name |
{"".join(f"  | {name} |{chr(10)}" for name in ARMORS)}
"""
KEYS = {"place": PLACES, "shield": ["kite_shield", "knights_ward"]}
LEAVES = ["whole", "number", "flag", "text", "place", "armor"]
TEXTS = ["", "plain", "a, b", 'say \\"yes\\"', "[x]", "back\\\\slash", "# | =", " 6/3 ", "“q"]


class Maker(random.Random):
    def type(self):
        leaf = self.choice([*LEAVES, "dice", "dice", "armor", f"dice of {self.choice(LEAVES)}"])
        lists, pers = (self.choice([0, 0, 0, 1, 1, 2]) for _ in range(2))
        return (
            "list of " * lists + leaf + " per place" * pers + " per shield" * (self.random() < 0.1)
        )

    def formula(self, type):
        first, *pers = type.split(" per ")
        if pers:
            keys, inner = pers[0], " per ".join([first, *pers[1:]])
            return f"[{', '.join(f'{key} = {self.formula(inner)}' for key in KEYS[keys])}]"
        if (inner := type.removeprefix("list of ")) != type:
            return f"[{', '.join(self.formula(inner) for _ in range(self.randint(0, 2)))}]"
        if (inner := type.removeprefix("dice of ")) != type:
            die = f"die([{self.formula(inner)}, {self.formula(inner)}])"
            shapes = ["{}", "dice(2, {})", "dice(0, {})", f"reroll({{}}, [{self.formula(inner)}])"]
            return self.choice(shapes).format(die)
        match type:
            case "whole":
                return str(self.choice([0, -1, 7, 100, 1500, -(10**25)]))
            case "number":
                top = self.choice([-7, -1, 0, 1, 6, 7, 22, 10**20 + 1])
                return f"{top} / {self.choice([1, 2, 3, 4, 7, 1000, 2**30])}"
            case "flag":
                return self.choice(["yes", "no"])
            case "text":
                return f'"{self.choice(TEXTS)}"'
            case "dice":
                return self.dice(2)
            case "place":
                return f"place[{self.randint(1, len(PLACES))}]"
        return f"armor[{self.randint(1, len(ARMORS))}]"

    def pool(self, depth):
        if not depth or self.random() < 0.3:
            plain = ["d4", "2d3", "3d2", "2dF", "d2 + d3", "die([0, 0, 3])", "die(-2 to 0)"]
            return self.choice([*plain, "dice(2, die(2 to 4))"])
        shapes = ["reroll({}, [1])", "explode({}, 1)", "explode({}, 1, on = [1, 2])", "{} + d2"]
        return self.choice([*shapes, "dice(2, {} + 1)"]).format(self.pool(depth - 1))

    def dice(self, depth):
        if self.random() < 0.2:
            rare = ["d%", "die(1 to 66)", "4d3kh3", "3d3dh1", "d2!", "2d2!!kl1", "0d6", "5", "-3"]
            return self.choice([*rare, "keep_lowest(4d2kh3, 1)", "dice(2, 0d6 + 3)"])
        if depth and self.random() < 0.4:
            shapes = ["{} + 2", "{} - 12", "2 * ({})", "-({})", "d2 - ({})", "d2 * ({})", "{} + {}"]
            return self.choice(shapes).format(self.dice(depth - 1), self.dice(0))
        shapes = ["{}", "{}", "keep_highest({}, 1)", "keep_lowest({}, 2)", "successes({}, 2)"]
        shapes += ["successes({}, 3/2)", "extra_dice({}, 1)", "keep_highest(extra_dice({}, 1), 2)"]
        return self.choice(shapes).format(self.pool(depth))

    def own_entry(self, depth=1):
        fields = {
            "name": self.choice(["Leather", "chain mail", "Troll Hide", "custom"]),
            "soak": self.randint(0, 3),
            "share": self.choice([0.1, "7/2", "30%"]),
            "spikes": self.dice(0),
            "covers": {place: self.random() < 0.5 for place in PLACES},
            "under": [self.own_entry(depth - 1), "Leather"] if depth else [],
        }
        return {key: value for key, value in fields.items() if self.random() < 0.6}


def through_json(values):
    return json.loads(json.dumps(to_json(values)))


@pytest.mark.parametrize("seed", range(8))
def test_a_printed_value_reads_back_as_itself(seed):
    make, unread = Maker(seed), []
    types = {f"x{number}": make.type() for number in range(40)}
    lines = [TYPES, "procedure echo:"]
    for name, type in types.items():
        lines.append(f"  output {name}: {type} = {make.formula(type)}")
        lines.append(f"  input {name}_typed: {type} = {make.formula(type)}")
        lines.append(f"  output {name}_is_same = {name} is {name}_typed")
    echo = rulelang.loads("\n".join(lines)).default
    told = echo.explain()
    printed = dict(result.split(" = ", 1) for result in told.results)
    for name, type in types.items():
        texts = {printed[name], display(told[name], echo.outputs[name].type)}
        # A shell takes the quotes off a text, and a very long value is cut short.
        texts = {t for t in texts if type != "text" and not t.endswith("...")}
        for given in (told[name], through_json(told[name]), *texts):
            try:
                assert echo.resolve({f"{name}_typed": given})[f"{name}_is_same"], "another value"
            except (rulelang.RuleError, AssertionError) as error:
                unread.append(f"{type}: {given!r}: {str(error).splitlines()[0]}")
    assert not unread, "\n".join(unread)


FIGHT = """
option issued: armor = leather
procedure attack:
  track hp: whole from -5 = 4
  track worn = issued
  input spare = worn at start
  input in_hand = worn each round
  input vigour = hp / 2 {timing}
  input damage: dice = {damage}
  input kit: armor per place = spare
  input rack: list of armor = [spare, leather]
  {others}
  output hit = spare
  until hp <= 0 "down"
  until worn is rack[2] and hp < vigour "stripped"
  step strike:
    hit = roll(die([kit[head], rack[1], in_hand]))
    stopped = if hit.covers[head] then hit.share + vigour else 0
    hp -= clamp(round_down(roll(damage) + roll(hit.spikes) - stopped), 0, 2)
    worn = rack[2] when hit is spare and chance(1/3)
    hp -= 1 when chance(1/2)
"""


def answers(pipeline, inputs):
    fight = pipeline.fight(inputs, 4)
    return [
        *(pipeline.resolve(inputs, rng=random.Random(seed)) for seed in range(3)),
        dict(pipeline.odds(inputs).joint),
        (fight.mean, fight.endings, fight.ends_on),
        list(islice(pipeline.sample_fights(inputs, rng=random.Random(0)), 5)),
    ]


@pytest.mark.parametrize("seed", range(30))
def test_the_filled_inputs_give_the_same_answers(seed):
    make = Maker(seed)
    types = [make.type() for _ in range(4)]
    others = [f"track x{n}: {type} = {make.formula(type)}" for n, type in enumerate(types)]
    timing = make.choice(["at start", "each round"])
    text = FIGHT.format(timing=timing, damage=make.dice(1), others="\n  ".join(others))
    own = make.own_entry
    offered = {
        "worn": own(),
        "spare": own(),
        "in_hand": own(),
        "vigour": make.choice([0.1, "7/2", 1]),
        "damage": make.dice(1),
        "kit": make.choice([own(), {place: own() for place in PLACES}]),
        "rack": [own(), own()],
    }
    inputs = {name: value for name, value in offered.items() if make.random() < 0.4}
    rules = rulelang.loads(TYPES + text)
    chosen = rules.with_options({"issued": make.choice([own(), "Ogre's Hide"])})
    expected, filled = answers(chosen.default, inputs), chosen.default.filled(inputs)
    assert answers(chosen.default, filled) == expected
    again = rules.with_options(through_json(chosen.options)).default
    assert answers(again, through_json(filled)) == expected
    assert again.filled(through_json(filled)) == filled
