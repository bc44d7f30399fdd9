"""Makes programs that are nearly all logic: options, and flags and sizes that depend on them."""

import random
from fractions import Fraction
from itertools import count

from generated.pieces import binary, literal, member
from generated.trees import Assign, If, Loop, Modifier, Procedure, Program, Require, Slot, Stop

_PORTS = {
    "input": {"given": "flag", "build": "size"},
    "output": {"first": "flag", "second": "flag", "result": "size"},
}


def make_switched(seed):
    return _Writer(random.Random(seed)).program()


class _Writer:
    def __init__(self, rng):
        self.rng, self.serials, self.main = rng, count(), Procedure("main")

    def program(self):
        main, options = self.main, {"gritty": "flag", "heroic": "flag", "scale": "size"}
        names = options | _PORTS["input"] | _PORTS["output"]
        for role, types in _PORTS.items():
            main.ports += [Slot(role, n, type, self.constant(type)) for n, type in types.items()]
        main.ports.append(Slot("output", "total", "whole", literal(0)))
        for number in range(3):
            main.steps[f"step{number}"] = self.block(names, 2)
            if self.rng.random() < 0.3:
                self.modify(self.change(names), ("after", f"step{number}"))
        slots = [Slot("option", name, type, self.constant(type)) for name, type in options.items()]
        return Program(options=slots, procedures={"main": main})

    def constant(self, type):
        return literal(self.rng.random() < 0.3) if type == "flag" else member(self.rng.randrange(3))

    def name(self, type, names):
        return "name", self.rng.choice([name for name in names if names[name] == type])

    def value(self, type, names):
        rng = self.rng
        if rng.random() < 0.6:
            return self.constant(type)
        if type == "flag":
            return self.test(names)
        choice = "if", self.test(names), self.constant(type), self.name(type, names)
        return rng.choice((choice, self.name(type, names)))

    def test(self, names, depth=2):
        rng, form = self.rng, self.rng.randrange(8 if depth else 5)
        if form < 2:
            return self.name("flag", names)
        if form < 4:
            sign = rng.choice(("is", "is", "is not", "<", ">="))
            return binary(sign, self.name("size", names), self.constant("size"))
        if form == 4:
            return "draw", "chance", literal(Fraction(1, 2)), "flag", next(self.serials)
        if form == 5:
            return "not", self.test(names, depth - 1)
        sides = self.test(names, depth - 1), self.test(names, depth - 1)
        return binary(rng.choice(("and", "or")), *sides)

    def guard(self, names):
        return self.test(names) if self.rng.random() < 0.7 else None

    def modify(self, line, place=None, group=None):
        self.main.modifiers.append(Modifier(f"rule{next(self.serials)}", [line], place, group))

    def change(self, names):
        name, type = self.rng.choice(list(_PORTS["output"].items()))
        return Assign(name, "=", self.value(type, names), self.guard(names))

    def block(self, names, depth):
        return [self.statement(names, depth) for _ in range(self.rng.randint(1, 3))]

    def statement(self, names, depth):
        rng, form = self.rng, self.rng.randrange(12 if depth else 8)
        if form < 3:
            return self.change(names)
        if form < 5:
            return Assign("total", "+=", literal(1), self.guard(names))
        if form < 7:
            return self.modified(names)
        if form == 7:
            test = binary("and", self.test(names, 0), self.test(names, 0))
            return rng.choice((Stop(test), Require(("not", test), self.guard(names))))
        if form == 8:
            return Loop(None, literal(2), self.block(dict(names), depth - 1))
        branch = If(self.test(names), *(self.block(dict(names), depth - 1) for _ in range(2)))
        if form > 9:
            name, type = f"value{next(self.serials)}", rng.choice(("flag", "size"))
            for side in (branch.body, branch.otherwise):
                side.append(Assign(name, "=", self.value(type, names), None, type))
            names[name] = type
        return branch

    def modified(self, names):
        """The one line that sets a new output, which its modifiers therefore follow."""
        name = f"amount{next(self.serials)}"
        self.main.ports.append(Slot("output", name, "whole", literal(0)))
        for group in self.rng.choice(([None], [None, None], ["best", "best"])):
            self.modify(Assign(name, "+=", literal(1), self.guard(names)), None, group)
        return Assign(name, "=", literal(1), self.guard(names))
