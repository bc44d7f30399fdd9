"""Small programs made almost wholly of shapes that have passes, and of near misses."""

import random
from dataclasses import replace

from generated.expressions import COMPARISONS, Expressions
from generated.pieces import Scope, binary, call, literal, member, plain_dice
from generated.programs import Writer
from generated.trees import Assign, If, Loop, Procedure, Program, Slot, Stop


def make_shaped(seed, fight=False):
    program = Program()
    make = Expressions(random.Random(seed), program)
    if fight:
        program.procedures["main"] = make.rng.choice((_located_fight, _counted_fight))(make)
    else:
        program.procedures["main"] = _Shaped(make).write()
    return program


class _Shaped(Writer):
    """Named rolls that meet in one formula, and pools that are counted or read at one end."""

    def __init__(self, make):
        super().__init__(make, Scope(), "main")

    def write(self):
        for role, name in (("input", "input0"), ("output", "out0"), ("output", "out1")):
            self.add_port(Slot(role, name, "whole", self.make.constant("whole")))
        scope = self.scope.including()
        self.procedure.steps["step0"] = self._shapes(scope, 2)
        return self.procedure

    def _shapes(self, scope, depth):
        make, rng, body = self.make, self.rng, []
        terms = [self._term(scope, body) for _ in range(rng.randint(1, 2 + (depth == 2)))]
        for _ in range(rng.choice((0, 0, 1, 2))):
            between = self._nested(scope, depth) or self._aside(scope)
            body.insert(rng.randint(0, len(body)), between)
        for _ in range(rng.randint(1, 2)):
            picked = [term() for term in terms if make.sometimes(0.85)] or [terms[0]()]
            total = call(rng.choice(("min", "max")), literal(1), *picked)
            if make.sometimes(0.7):
                total = picked[0]
                for term in picked[1:]:
                    total = binary(rng.choice("++-*"), total, term)
            name, sign = rng.choice(("out0", "out1")), rng.choice(("=", "+=", "+="))
            if make.sometimes(0.25):
                test = binary(rng.choice(COMPARISONS), total, make.leaf("whole", scope))
                body.append(rng.choice((Assign(name, "+=", literal(1), test), Stop(test))))
            else:
                body.append(Assign(name, sign, total))
        return body

    def _nested(self, scope, depth):
        make, rolling = self.make, replace(scope, may_roll=True)
        if depth and make.sometimes(0.4):
            if make.sometimes(0.5):
                return If(make.any("flag", rolling, 1), self._shapes(scope, depth - 1), [])
            times = self.rng.choice((literal(2), make.draw("roll", plain_dice(1, 2), "whole")))
            return Loop(None, times, self._shapes(scope, depth - 1))

    def _aside(self, scope):
        rolling = replace(scope, may_roll=self.make.sometimes(0.5))
        if self.make.sometimes(0.2):
            return Stop(self.make.any("flag", rolling, 1))
        name = self.rng.choice(("input0", "out0", "out1"))
        return Assign(name, self.rng.choice(("=", "+=")), self.make.any("whole", rolling, 1))

    def _term(self, scope, body):
        """Adds a roll to the body, and gives a maker of wholes that read it."""
        make, rng, name = self.make, self.rng, f"value{next(self.make.serials)}"
        number = call("clamp", make.leaf("whole", scope), literal(0), literal(2))
        pool = rng.choice(
            (plain_dice(1, 3), plain_dice(2, 2), call("dice", number, plain_dice(1, 3)))
        )
        if make.sometimes(0.2):
            pool = make.kept(scope, make.constant)
        if make.sometimes(0.55):
            body.append(Assign(name, "=", make.draw("rolls", pool, "wholes")))
            faces, end = ("name", name), rng.choice(("highest", "lowest"))
            if make.sometimes(0.3):
                body.append(self._over_each_die(faces, scope))
            elif make.sometimes(0.4):
                return lambda: self._end(faces, end, scope)
            return lambda: self._tally(faces, scope)
        pool = plain_dice(1, rng.randint(9, 20)) if make.sometimes(0.15) else pool
        body.append(Assign(name, "=", make.draw("roll", pool, "whole")))
        if make.sometimes(0.4):
            sign, rolling = rng.choice(("+=", "*=")), replace(scope, may_roll=True)
            when = make.any("flag", rolling, 1) if make.sometimes(0.4) else None
            body.append(Assign(name, sign, make.leaf("whole", rolling), when))
        return lambda: self._reading(("name", name), scope)

    def _reading(self, value, scope):
        other = self.make.leaf("whole", scope)
        return self.rng.choice(
            [
                value,
                call("max", literal(0), binary("-", value, other)),
                call("round_down", binary("/", value, literal(2))),
                call(
                    "mod",
                    other,
                    self.make.risky(value, scope) or binary("+", call("abs", value), literal(1)),
                ),
                ("if", binary(">", value, other), value, other),
            ]
        )

    def _over_each_die(self, pool, scope):
        make, rng, face = self.make, self.rng, f"each{next(self.make.serials)}"
        inner = Scope({"input0": "whole"}) if make.sometimes(0.8) else scope
        test = binary(rng.choice(COMPARISONS), ("name", face), make.leaf("whole", inner))
        name, sign = rng.choice(("out0", "out1")), rng.choice(("+=", "+=", "-=", "="))
        amount, when = self._reading(("name", face), inner), rng.choice((test, None))
        return Loop(face, pool, [Assign(name, sign, amount, when)])

    def _end(self, pool, end, scope):
        count = call("max", literal(0), self.make.leaf("whole", scope))
        end = end if self.make.sometimes(0.9) else "highest"
        return call("sum", call(end, pool, self.rng.choice((literal(1), literal(2), count))))

    def _tally(self, pool, scope):
        make, rng, face = self.make, self.rng, f"each{next(self.make.serials)}"
        inner = scope.including(**{face: "whole"})

        def test():
            return binary(rng.choice(COMPARISONS), ("name", face), make.any("whole", inner, 1))

        def built(item):
            return ("build", item, (face, pool), *[(None, test())] * make.sometimes(0.4))

        return rng.choice(
            [
                call(rng.choice(("sum", "length")), pool),
                call(rng.choice(("sum", "length")), built(self._reading(("name", face), inner))),
                call("count", built(test())),
                ("if", call(rng.choice(("any", "all")), built(test())), literal(1), literal(0)),
            ]
        )


def _located_fight(make):
    """Hit points for each member. Some are struck alike, unless something tells them apart."""
    rng, hp, place = make.rng, ("name", "hp"), ("name", "place")

    def per(low, high):
        values = [literal(rng.randint(low, high)) for _ in range(3)]
        return ("per", *(values[:1] * 3 if make.sometimes(0.5) else values))

    def any_member():
        return rng.choice((place, place, member(rng.randrange(3))))

    faces = call(
        "die", ("list", *map(member, [0, 1, 2, *rng.choices((0, 1, 2), k=rng.randint(0, 2))]))
    )
    hurt = make.draw("roll", plain_dice(1, rng.choice((2, "F"))), "whole")
    struck, here = ("member", hp, place), ("member", place)
    armored = binary("-", hurt, ("member", ("name", "armor"), place))
    body = [
        Assign("place", "=", make.draw("roll", faces, "size")),
        Assign("taken", "=", rng.choice((hurt, call("max", literal(0), armored)))),
        Assign(
            "hp",
            "=",
            call("clamp", binary("-", struck, ("name", "taken")), literal(0), literal(3)),
            place=here,
        ),
    ]
    tests = [
        binary("is", place, member(rng.randrange(3))),
        binary("==", ("member", hp, any_member()), literal(1)),
        binary("<", call(rng.choice(("sum", "max")), hp), literal(rng.randint(2, 5))),
        binary("==", ("member", hp, ("name", "guarded")), literal(1)),
        binary("==", hp, per(1, 2)),
        binary("in", literal(1), hp),
        make.draw("chance", binary("/", literal(1), literal(3)), "flag"),
    ]
    for test in rng.sample(tests, rng.choice((0, 1, 1, 2))):
        aside = rng.choice(
            [
                Stop(test),
                Assign("shaken", "=", test),
                Assign("guarded", "=", any_member(), test),
                Assign("hp", "=", literal(rng.randint(0, 2)), test, place=("member", any_member())),
            ]
        )
        body.insert(rng.randint(1, len(body)), aside)
    untils = {
        "one": binary("<=", call("min", hp), literal(0)),
        "total": binary("<=", call("sum", hp), literal(2)),
        "named": binary("<=", ("member", hp, member(rng.randrange(3))), literal(0)),
        "shaken": binary("and", ("name", "shaken"), binary("<", call("sum", hp), literal(5))),
    }
    ports = [
        Slot("track", "hp", "per", per(1, 2)),
        Slot("track", "shaken", "flag", literal(False)),
        Slot(rng.choice(("input", "track")), "guarded", "size", member(rng.randrange(3))),
        Slot("input", "armor", "per", per(0, 1)),
        Slot("output", "out0", "whole", literal(0)),
    ]
    endings = dict(rng.sample(list(untils.items()), rng.randint(1, 3)))
    return Procedure("main", ports, endings, [], {"step0": body})


def _counted_fight(make):
    """Tracks that are only added to, or very nearly, with stops and bounds among them."""
    rng, tracks = make.rng, ("wounds", "dents")
    scope = Scope({"input0": "whole", "out0": "whole"}, may_roll=True, may_fail=True)

    def now():
        return scope.including(**{rng.choice(tracks): "whole"}) if make.sometimes(0.25) else scope

    def statement(depth):
        test = make.any("flag", now(), 1)
        when = test if make.sometimes(0.4) else None
        amount = binary(
            "+", make.draw("roll", plain_dice(1, "F"), "whole"), make.leaf("whole", now())
        )
        if depth and make.sometimes(0.25):
            body = [statement(depth - 1) for _ in range(rng.randint(1, 2))]
            return rng.choice((If(test, body, [statement(0)]), Loop(None, literal(2), body)))
        added = Assign(
            rng.choice(tracks), "+=", call("mod", amount, literal(rng.randint(2, 3))), when
        )
        return rng.choice((added, added, added, Assign("out0", "=", amount, when), Stop(test)))

    def high(number):
        return literal(number) if make.sometimes(0.2) else None

    ports = [
        *(Slot("track", name, "whole", literal(0), high=high(5)) for name in tracks),
        Slot("input", "input0", "whole", ("name", "dents") if make.sometimes(0.2) else literal(1)),
        Slot("output", "out0", "whole", literal(0), high=high(4)),
    ]
    untils = {name: binary(">=", ("name", name), literal(rng.randint(1, 4))) for name in tracks}
    return Procedure(
        "main", ports, untils, [], {"step0": [statement(2) for _ in range(rng.randint(2, 4))]}
    )
