"""Makes small programs that do little but roll lists and read them, in every way that is fused."""

import random
from itertools import count

_POOLS = (
    *("3d3", "2d4", "4d2", "dice(k - 1, d3)", "2d3 + d4", "2dF", "4d3kh3", "4d3kl2", "d3 + 3d2kh2"),
    *("drop_lowest(drop_highest(4d3, 1), 1)", "reroll(3d3, [1])", "explode(2d2, 1)"),
    *("extra_dice(2d3, 1)", "keep_highest(extra_dice(2d2, 2), 2)", "dice(2, d2 + d2)"),
    *("keep_lowest(extra_dice(2d3, 1, on = [1, 3]), 2)", "keep_highest(d2 + dice(2, d2 + 2), 2)"),
)
_SIGNS = ("==", "!=", "<", "<=", ">", ">=")
_HEAD = """\
define over(xs, least) = [v for v in xs if v >= least]
define top(xs) = max(xs + [0])
table worth:
  | face | score |
  | 1    | 0     |
  | 2-4  | 2     |
procedure blow:
  input force = 1
  output dealt: whole from 0 = 0
  step strike: dealt = force + roll(d2) - 1
procedure main:
  output x = 0
  output y = 0
"""


def make_pooled(seed):
    """The text of a rule file. A fifth of them are fights."""
    writer = _Writer(random.Random(seed))
    lines = ["k = roll(d3)", "x = k", *writer.block(2, 4), "y += k"]
    head = _HEAD
    if seed % 5 == 0:
        head += "  track hp = 2\n  until hp <= 0\n"
        lines = ["y = hp", *lines, "hp -= mod(x + y, 3)"]
    return head + "  step only:\n" + "".join(f"    {line}\n" for line in lines)


class _Writer:
    def __init__(self, rng):
        self.rng, self.serials = rng, count()
        self.lists, self.wholes, self.sources = [], ["k", "x", "y"], 0

    def pick(self, *forms):
        """Each form is text, whose fields are filled in by the methods that they name."""
        return self.rng.choice(forms).format_map(self)

    def __getitem__(self, field):
        return getattr(self, field)()

    def within(self, *forms):
        """`V` in a form is a new name, which its fields may read."""
        name = f"v{next(self.serials)}"
        head, _, tail = self.rng.choice(forms).replace("V", name).partition("|")
        outer = self.pick(tail)
        self.wholes += [name] * 3
        inner = self.pick(head)
        del self.wholes[-3:]
        return inner.replace("@", outer)

    def name(self):
        return self.rng.choice(self.lists)

    def sign(self):
        return self.rng.choice(_SIGNS)

    def pool(self):
        return self.rng.choice(_POOLS)

    def small(self):
        return self.pick("1", "2", "2", "3", *self.wholes[-2:], "k")

    def size(self):
        return self.pick("0", "1", "1", "2", "2", "4", "k", "k", "k - 2")

    def whole(self):
        if self.rng.random() < 0.15:
            return self.reading()
        risky = ("worth({small})", "round_down(6 / {small})") if self.rng.random() < 0.3 else ()
        return self.pick(*self.wholes[-3:], "{small}", "({small} - {small})", *risky)

    def test(self):
        return self.pick(f"{self.wholes[-1]} {{sign}} {{whole}}", "{whole} {sign} {small}")

    def view(self):
        if self.rng.random() < 0.55:
            return self.name()
        return self.within(
            "[V for V in @ if {test}]|{view}",
            "[{whole} for V in @]|{view}",
            "@|highest({view}, {size})",
            "@|lowest({view}, {size})",
            "@|without({view}, {whole})",
            "@|({view} + [{small}])",
            "@|([2, 1] + {view})",
            "@|({view} + {view})",
            "@|over({view}, {small})",
            "[count([w == V for w in {name}]) for V in @]|{keys}",
            "[sum([w for w in {name} if w == V]) for V in @]|{keys}",
            "[count([w == V and w {sign} {whole} for w in {name}]) for V in @]|{keys}",
            "[count([u > {small} for u in [w for w in {name} if w == V]]) for V in @]|{keys}",
            "[V + w for V in @ for w in {keys}]|{view}",
            "[V for V in @ if V in {name}]|{keys}",
            "[{name}[V] - {name}[V] for V in @]|{positions}",
            "[V for V in @ if {name}[V] {sign} {name}[V]]|{positions}",
            "[{name}[V + 1] - {name}[V] for V in @]|{positions}",
        )

    def keys(self):
        return self.pick("1 to 3", "0 to k", "[3, 1]", "[2, 2, 5]", "{name}")

    def positions(self):
        return self.pick("1 to 2", "1 to k - 1", "2 to 2", "1 to length({name}) - 1")

    def reading(self):
        return self.within(
            "count([{test} for V in @])|{view}",
            "(if any([{test} for V in @]) then 1 else 2)|{view}",
            "(if all([{test} for V in @]) then 1 else 2)|{view}",
            "count([{name}[V] {sign} {name}[V] for V in @])|{positions}",
            *("@|sum({view})", "@|sum({view})", "@|length({name})", "@|top({view})"),
            *("@|max({view})", "@|min({view} + [3])", "@|{view}[{small}]"),
            "@|(if length({name}) > 2 then {name}[3] else 0)",
            "@|(if {small} in {view} then 1 else 0)",
            "@|(if {whole} in {view} then 1 else 0)",
            "@|(if {view} == {keys} then {whole} else 0)",
        )

    def source(self):
        name, self.sources = f"list{next(self.serials)}", self.sources + 1
        forms = [
            *["L = rolls({pool})"] * 6,
            "L = [roll(d3) for i in 1 to k]",
            "L = [roll(d2) + i for i in 1 to 3 if chance(50%)]",
            "L = [f for f in rolls({pool}) if f > 1]",
            "L = [1]\nrepeat k times:\n  L += [roll(d2)]\n  y += 1",
            "L: list of whole = []\nfor each i in 1 to 2:\n  L += rolls(dice(i, d2))",
        ]
        if self.lists:
            forms += [
                "L = [if f == 1 then roll(d3) else f for f in {view}]",
                "L = rolls(dice(clamp({reading}, 0, 2), d3))",
            ]
        lines = self.pick(*forms).replace("L", name).split("\n")
        self.lists.append(name)
        return lines

    def block(self, depth, most):
        lists = len(self.lists)
        lines = [] if lists else self.source()
        lines += [line for _ in range(self.rng.randint(1, most)) for line in self.statement(depth)]
        while len(self.lists) > lists:
            # A value that is never read is an error.
            others, self.lists = self.lists[:-1], self.lists[-1:]
            lines.append(self.pick("y += {reading}"))
            self.lists = others
        return lines

    def statement(self, depth):
        form = self.rng.randrange(14 if depth else 10)
        if form == 0:
            return self.pick("repeat {reading} times:\n  stop when {test}\n  y += 1").split("\n")
        if form < 5:
            return [self.pick("x += {reading}", "y += {reading}", "x = {reading} when {test}")]
        if form == 5:
            name = self.name()
            again = f"{name} = " + self.pick(f"without({name}, {{small}})", f"{name} + {{view}}")
            changes = again, f"{again} when {{test}}", f"{name} = rolls({{pool}}) when {{test}}"
            return [self.pick("k = mod(k + roll(d2), 4)", "stop when {test}", *changes)]
        if form < 8:
            lines = [f"list{(serial := next(self.serials))} = {self.view()}"]
            self.lists.append(f"list{serial}")
            return lines
        if form < 10:
            return self.source() if self.sources < 2 else self.loop()
        if form < 12:
            return self.loop()
        then, otherwise = (_indented(self.block(depth - 1, 2)) for _ in range(2))
        return [f"if {self.test()}:", *then, *["else:", *otherwise] * (form == 12)]

    def loop(self):
        steps = self.rng.choices(
            (
                *("x += V when {test}", "y += roll(d2) when {test}", "x = max(x, {whole})"),
                *(
                    "y = V when V != 2",
                    "stop when {test}",
                    "x += blow(force = V).dealt",
                    "y -= 1 when V > y",
                ),
            ),
            k=self.rng.randint(1, 2),
        )
        body = "".join(f"\n  {step}" for step in steps)
        return self.within(
            f"for each V in [1, 3]:\n  x += {{reading}}{body}|",
            *[f"for each V in @:{body}|{{view}}"] * 3,
            f"for each V in @:\n  y = V when count([w == V for w in {{name}}]) > y{body}|{{keys}}",
            f"for each V in @:\n  y += 1 when {{name}}[V] > {{name}}[V]{body}|{{positions}}",
        ).split("\n")


def _indented(lines):
    return [f"  {line}" for line in lines]
