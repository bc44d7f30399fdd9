"""Seeded fights of a few small tracks, with the many ways that one can bear on another."""

import random

HEAD = """
choice limb: arm, leg, head
kind foe:
  bite: whole
foe:
  | name | bite |
  | rat  | 1    |
  | wolf | 2    |
procedure blow:
  input guard: whole
  track left = 3
  output taken = 0
  step s:
    stop when roll(d6) <= 2
    taken = max(0, roll(d3) - guard)
    left = max(0, left - taken)
procedure main:
  input edge = 1
"""
PER = "[arm = {n}, leg = {n}, head = {n}]"
#: Each sort of track, with the ways to read it, to change it, and to end on it.
TRACKS = {
    "track a = {n}": (
        ["a", "a"],
        [
            "a -= {roll}",
            "a = max(0, a - {roll})",
            "a = min(4, a + {roll}) when a > 0",
            "a = blow(guard = min(1, max(0, {number})), left = max(0, a)).left",
            "a = clamp(a - {number} + 1, 0, 4)",
        ],
        ["a <= 0"],
    ),
    "track b = {n}": (
        ["b", "min(b, 2)"],
        [
            "b = max(0, b - {roll})",
            "b = mod(b + {number}, 4)",
            "b -= 1 when b > 0 and {test}",
            "b = clamp({number}, 0, 3) when b > 0",
            "b = max(0, b - blow(guard = edge, left = 1).taken)",
        ],
        ["b == 0", "b == 0 and {test}"],
    ),
    f"track hp: whole per limb from -9 to 3 = {PER}": (
        [
            "hp[arm]",
            "max(hp)",
            "min(hp)",
            "sum(hp)",
            "count([x > 1 for x in hp])",
            "length([p for p in limb if hp[p] > 0])",
            "max(hp[arm], hp[leg], 1)",
            "sum(highest(hp, 2))",
        ],
        [
            "hp[leg] = max(0, hp[leg] - {roll})",
            "{name} = roll(die(limb))\nhp[{name}] -= {roll} when hp[{name}] > 0",
            "{name} = roll(die([p for p in limb if hp[p] > 0]))\nhp[{name}] -= {roll}",
            "for each {name} in limb:\n  hp[{name}] = clamp(hp[{name}] - roll(d2) + 1, 0, 3)",
            "hp[if {test} then arm else head] = clamp({number}, 0, 2) when max(hp) > 0",
            "hp[arm] = hp[head] when hp[arm] > 0",
            "hp = [arm = hp[leg], leg = hp[head], head = max(0, hp[arm] - 1)]",
        ],
        ["max(hp) <= 0", "min(hp) <= 0", "sum(hp) <= 2", "any([x <= 0 for x in hp])"],
    ),
    "track pack: whole per foe = 1": (
        ["pack[rat]", "sum([pack[f] * f.bite for f in foe])"],
        ["{name} = roll(die(foe))\npack[{name}] = max(0, pack[{name}] - roll(d2) + 1)"],
        ["all([pack[f] == 0 for f in foe])"],
    ),
    "track angry = no": (
        ["(if angry then 2 else 0)"],
        ["angry = {test} when not angry", "angry = not angry when chance(1/3)"],
        ["angry and {test}"],
    ),
    "track half: number = 1.5": (
        ["round_up(half)"],
        ["half = max(0, half - roll(d2) / 2)"],
        ["half <= 0"],
    ),
    "track scars = [1]": (
        ["sum(scars)"],
        ["scars = highest(scars + [roll(d2)], 2)"],
        ["sum(scars) >= 4"],
    ),
    # It has no bound of its own, but can't outlast the fuse.
    "track fuse = {n}\ntrack rage = 0": (
        ["min(rage, 2)", "fuse"],
        ["if fuse > 0 and chance(1/2):\n  fuse -= 1\n  rage += 15 * roll(d2)"],
        ["fuse == 0 and rage > 15"],
    ),
}


class _Writer:
    def __init__(self, seed):
        self.rng, self.names = random.Random(seed), 0
        self.tracks = self.rng.sample(list(TRACKS), self.rng.choice((1, 2, 2, 3)))

    def pick(self, column):
        return self.rng.choice(TRACKS[self.rng.choice(self.tracks)][column])

    def fill(self, text):
        self.names += 1
        text = text.replace("{name}", f"v{self.names}")
        while "{" in text:
            start, stop = text.index("{"), text.index("}")
            text = text[:start] + getattr(self, text[start + 1 : stop])() + text[stop + 1 :]
        return text

    def n(self):
        return str(self.rng.randint(1, 3))

    def roll(self):
        return self.rng.choice(
            ("1", "roll(d2)", "roll(d3)", "roll(2d2 - 2)", "roll(d2 - 1) * edge")
        )

    def number(self):
        shapes = (*["{}", "{}", "({} - {})", "max({}, {})"] * 4, "round_down(4 / {})")
        return self.rng.choice(shapes).format(self.pick(0), self.pick(0))

    def test(self):
        pick = self.rng.choice
        one = f"{self.number()} {pick(('>', '<=', '!='))} {pick(('{n}', '{number}'))}"
        return f"({one} {pick(('and', 'or'))} {{test}})" if self.rng.random() < 0.2 else one

    def statement(self, depth=0):
        shapes = (
            "if {test}:\n@",
            "if {test} and roll(d4) > 1:\n@\nelse:\n@",
            "if chance(1/2):\n@",
            "if roll(d6) > {number}:\n@",
            "repeat 2 times:\n@\n@",
            "repeat clamp({number}, 0, 2) times:\n@",
        )
        choice = self.rng.random()
        if choice < 0.08:
            return self.fill("stop when {test} and roll(d3) > 1")
        if choice < 0.6 or depth == 2:
            return self.fill(self.pick(1))
        text = self.fill(self.rng.choice(shapes))
        while "@" in text:
            text = text.replace("@", _indented(self.statement(depth + 1)), 1)
        return text


def _indented(text):
    return "\n".join(f"  {line}" for line in text.split("\n"))


def make_fight(seed):
    writer = _Writer(seed)
    rng, tracks = writer.rng, writer.tracks
    ports = [writer.fill(track) for track in tracks]
    for number, track in enumerate(tracks):
        if not number or rng.random() < 0.6:
            ports.append(writer.fill(f'until {rng.choice(TRACKS[track][2])} "end {number}"'))
    body = [writer.statement() for _ in range(rng.randint(1, 4))]
    body.append(writer.fill(TRACKS[tracks[0]][1][0]))
    if rng.random() < 0.15:  # it barely ends
        body[-1] = f"if chance(1 / {10 ** rng.randint(3, 40)}):\n{_indented(body[-1])}"
    return HEAD + _indented("\n".join([*ports, "step s:", _indented("\n".join(body))])) + "\n"
