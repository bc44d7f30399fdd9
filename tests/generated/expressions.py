"""Makes random expressions of a wanted type."""

from dataclasses import replace
from fractions import Fraction
from itertools import count

from generated import naive_dice
from generated.pieces import binary, call, literal, member, percentage, plain_dice
from generated.trees import SIZES, parts_of

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
ITEMS = {"wholes": "whole", "numbers": "number", "flags": "flag", "sizes": "size", "grid": "wholes"}
_ENDS = ("highest", "lowest")
#: What else may stand for a type. A `pool` is dice with no bonus, and none dropped.
_FITS = {"number": ("whole",), "dice": ("pool",)}


class Expressions:
    def __init__(self, rng, program):
        self.rng, self.program = rng, program
        self.serials = count()
        #: How often an operation is left able to fail. In most programs, never.
        self.risk = rng.choice((0, 0, 0, 0.1, 0.3))
        #: Whether entries and tables can be read yet.
        self.is_ready = False

    def sometimes(self, share):
        return self.rng.random() < share

    def pick(self, *makers):
        """Tries makers at random until one has something to offer."""
        while not (made := self.rng.choice(makers)()):
            pass
        return made

    def any(self, type, scope, depth=2):
        if depth <= 0 or self.sometimes(0.15):
            return self.leaf(type, scope)
        if self.sometimes(0.22) and (made := self._of_any_type(type, scope, depth)):
            return made

        def of(inner=type):
            return self.any(inner, scope, depth - 1)

        if type in ITEMS:
            return self._list(type, scope, of, depth)
        return getattr(self, f"_{type}")(scope, of)

    def leaf(self, type, scope):
        names = scope.of_type(type, *_FITS.get(type, ()))
        if names and self.sometimes(0.7):
            return ("name", self.rng.choice(names[-6:] if self.sometimes(0.5) else names))
        if scope.may_roll and type in ("whole", "flag") and self.sometimes(0.25):
            if type == "flag":
                return self.draw("chance", percentage(25 * self.rng.randint(1, 3)), type)
            return self.draw("roll", plain_dice(1, self.rng.choice((2, 2, 3, "F"))), type)
        return self.constant(type)

    def constant(self, type):
        rng = self.rng
        if type in ITEMS:
            return ("list", *(self.constant(ITEMS[type]) for _ in range(rng.randint(1, 3))))
        return {
            "whole": lambda: literal(rng.choice((-3, -2, -1, 0, 0, 1, 1, 1, 2, 2, 3, 4, 5, 7))),
            "number": lambda: literal(Fraction(rng.randint(-7, 9), rng.choice((2, 4, 5)))),
            "flag": lambda: literal(self.sometimes(0.5)),
            "text": lambda: literal(rng.choice(("cut", "Bash", ""))),
            "size": lambda: member(rng.randrange(3)),
            "gear": lambda: ("literal", *[rng.choice(list(self.program.entries))] * 2),
            "per": lambda: ("per", *(self.constant("whole") for _ in SIZES)),
            "pool": lambda: plain_dice(rng.choice((1, 1, 2, 2, 3)), rng.choice((1, 2, 2, 3, "F"))),
            "dice": self._written_dice,
        }[type]()

    def _written_dice(self):
        number, kept = self.rng.randint(2, 3), self.rng.randint(1, 2)
        _, pool, text = plain_dice(number, self.rng.randint(2, 4))
        return self.rng.choice(
            [
                ("literal", naive_dice.keep_highest(pool, kept), f"{text}kh{kept}"),
                ("literal", naive_dice.keep_lowest(pool, kept), f"{text}kl{kept}"),
                ("literal", naive_dice.keep_highest(pool, number - 1), f"{text}dl1"),
                ("literal", naive_dice.explode(naive_dice.die((1, 2))), "d2!!"),
                ("literal", naive_dice.keep_highest(pool, number - 1), f"{text}d1"),
                *(plain_dice(1, sides) for sides in (2, 3, 4)),
            ]
        )

    def draw(self, function, argument, type):
        return ("draw", function, argument, type, next(self.serials))

    def risky(self, expression, scope):
        """The expression if it may be left to fail. A certain failure is an error on load."""
        if scope.may_fail and self.sometimes(self.risk):
            varying = {name for name in scope.names if not name.startswith("fixed")}
            is_plain = not any(part[0] in ("if", "build") for part in parts_of(expression))
            if is_plain and any(p[0] == "name" and p[1] in varying for p in parts_of(expression)):
                return expression

    def between(self, low, high, scope, of):
        """A whole that is nearly always in this range."""
        value = of("whole")
        return self.risky(value, scope) or self.rng.choice(
            [
                literal(self.rng.randint(low, high)),
                call("clamp", value, literal(low), literal(high)),
                binary("+", call("mod", value, literal(high - low + 1)), literal(low)),
            ]
        )

    def _divisor(self, type, scope, of):
        value = of(type)
        return self.risky(value, scope) or self.rng.choice(
            [
                literal(self.rng.choice((2, 3, -2, -3))),
                binary("+", call("abs", value), literal(1)),
                call("min", value, literal(-1)),
            ]
        )

    def filled(self, type, scope, of):
        items = of(type)
        return self.risky(items, scope) or binary("+", items, ("list", of(ITEMS[type])))

    def _of_any_type(self, type, scope, depth):
        def of(inner=type):
            return self.any(inner, scope, depth - 1)

        program, makers = self.program, [lambda: ("if", of("flag"), of(), of())] * 2
        for name, formula in program.formulas.items():
            if formula.type == type and formula.parameters and scope.may_fail:
                makers.append(lambda n=name, f=formula: call(n, *map(of, f.parameters.values())))
        for slot in program.fields if self.is_ready else ():
            if slot.type == type:
                makers.append(lambda slot=slot: ("field", of("gear"), slot.name))
        for name, procedure in program.procedures.items() if scope.may_roll else ():
            for port in procedure.with_role("output", "track"):
                if port.type == type:
                    makers.append(lambda p=procedure, n=port.name: self.invoke(p, n, of))
                    makers += [
                        lambda held=held, n=port.name: ("field", ("name", held), n)
                        for held in scope.of_type(name) * 2
                    ]
        return self.rng.choice(makers)()

    def invoke(self, procedure, picked, of):
        ports = procedure.with_role("input", "track")
        passed = [(p.name, of(p.type)) for p in ports if p.role == "track" or self.sometimes(0.6)]
        self.rng.shuffle(passed)
        return ("invoke", procedure.name, picked, next(self.serials), *passed)

    def lookup(self, name, *keys):
        return self.is_ready and name in self.program.tables and call(name, *(k() for k in keys))

    def _whole(self, scope, of):
        rng = self.rng
        rounding = rng.choice(("round_down", "round_up", "round_nearest"))

        def key():
            return self.between(-3, 4, scope, of)

        def position():
            return self.risky(of(), scope) or literal(1)

        return self.pick(
            *[lambda: binary(rng.choice("++--*"), of(), of())] * 5,
            *[lambda: scope.may_roll and self.draw("roll", of("dice"), "whole")] * 3,
            lambda: ("negative", of()),
            lambda: call(rounding, of("number")),
            lambda: call(rounding, binary("/", of("number"), self._divisor("number", scope, of))),
            lambda: call(rounding, binary("*", of("number"), percentage(5 * rng.randint(-9, 45)))),
            lambda: call("abs", of()),
            lambda: call("mod", of(), self._divisor("whole", scope, of)),
            lambda: call(rng.choice(("min", "max")), *(of() for _ in range(rng.randint(2, 3)))),
            lambda: call("clamp", of(), self.between(-2, 1, scope, of), literal(rng.randint(1, 4))),
            lambda: call(rng.choice(("sum", "sum", "length")), of(rng.choice(("wholes", "per")))),
            lambda: call(rng.choice(("min", "max")), self.filled("wholes", scope, of)),
            lambda: self._best_built("whole", scope),
            lambda: call("count", of("flags")),
            lambda: call("rank", of("size")),
            lambda: call(rng.choice(("bonus_of", "highest_roll", "lowest_roll")), of("dice")),
            lambda: ("item", self.filled("wholes", scope, of), position()),
            lambda: ("member", of("per"), of("size")),
            lambda: self.lookup("band", key),
            lambda: self.lookup("cross", key, lambda: of("size")),
        )

    def _best_built(self, type, scope):
        name = f"each{next(self.serials)}"
        item = self.any(type, scope.including(**{name: "whole"}), 1)
        built = ("build", item, (name, self.constant("wholes")))
        return call(self.rng.choice(("min", "max")), built)

    def _number(self, scope, of):
        rng = self.rng
        faces = call("die", self.constant("numbers"))
        return self.pick(
            *[lambda: binary(rng.choice("+-*"), of(), of())] * 2,
            *[lambda: binary("/", of(), self._divisor("number", scope, of))] * 2,
            *[lambda: of("whole")] * 2,
            lambda: ("negative", of()),
            lambda: call("abs", of()),
            lambda: call("mod", of(), self._divisor("number", scope, of)),
            lambda: call(rng.choice(("min", "max")), of(), of()),
            lambda: call("sum", of("numbers")),
            lambda: call("average", of("dice")),
            lambda: scope.may_roll and self.draw("roll", faces, "number"),
            lambda: (
                scope.may_roll
                and self.draw("roll", call("dice", literal(rng.randint(0, 3)), faces), "number")
            ),
        )

    def _flag(self, scope, of):
        rng = self.rng

        def compared(*types, signs=COMPARISONS):
            type = rng.choice(types)
            return binary(rng.choice(signs), of(type), of(type))

        def chance():
            return self.draw(
                "chance", binary("/", self.between(0, 3, scope, of), literal(3)), "flag"
            )

        within = rng.choice(("in", "not in"))
        return self.pick(
            *[lambda: compared("whole", "whole", "whole", "number", "size")] * 3,
            *[lambda: binary(rng.choice(("and", "or")), of(), of())] * 3,
            *[lambda: self.threshold(scope)] * 4,
            lambda: compared("flag", "text", "wholes", "per", signs=("==", "!=", "is", "is not")),
            lambda: self.is_ready and compared("gear", signs=("is", "is not")),
            lambda: ("not", of()),
            lambda: binary(within, of("whole"), of(rng.choice(("wholes", "per")))),
            lambda: binary(within, of("number"), self._range(scope, of)),
            lambda: binary(within, of("size"), of("sizes")),
            lambda: call(rng.choice(("any", "all")), of("flags")),
            lambda: scope.may_roll and chance(),
            lambda: (
                scope.may_roll and self.draw("roll", call("die", self.constant("flags")), "flag")
            ),
        )

    def wide_roll(self, scope):
        """Dice that the odds would rather split in two than go through."""
        wide = (plain_dice(1, 13), plain_dice(2, 3), plain_dice(2, "F"), self.any("dice", scope, 1))
        return self.draw("roll", self.rng.choice(wide), "whole")

    def threshold(self, scope):
        """A roll, with some offsets, that is only compared."""
        rng, names = self.rng, scope.of_type("compared")
        if not scope.may_roll:
            return None
        side = (
            ("name", rng.choice(names)) if names and self.sometimes(0.7) else self.wide_roll(scope)
        )
        still = replace(scope, may_roll=self.sometimes(0.1))

        def other():
            return self.any(rng.choice(("whole", "whole", "number")), still, rng.choice((0, 0, 1)))

        for _ in range(rng.choice((0, 0, 1, 1, 2))):
            side = binary(rng.choice("+-"), *rng.sample([side, other()], 2))
        if self.sometimes(0.15):
            return binary("in", side, self._range(still, lambda t: self.leaf(t, still)))
        return binary(rng.choice(COMPARISONS), *rng.sample([side, other()], 2))

    def _range(self, scope, of):
        ends = self.between(-1, 2, scope, of), self.between(0, 3, scope, of)
        # The one way to write out a range that is always empty.
        is_backward = ends[0][0] == ends[1][0] == "literal" and ends[0][1] > ends[1][1]
        return binary("to", *((literal(1), literal(0)) if is_backward else ends))

    def _size(self, scope, of):
        faces = call("die", self.constant("sizes"))
        return self.pick(
            lambda: call(self.rng.choice(("min", "max")), of(), of()),
            lambda: call("max", self.filled("sizes", scope, of)),
            lambda: scope.may_roll and self.draw("roll", faces, "size"),
        )

    def _text(self, scope, of):
        return ("if", of("flag"), of(), of())

    _gear = _text

    def _per(self, scope, of):
        return ("per", *(of("whole") for _ in SIZES))

    def _pool(self, scope, of):
        return self.pick(
            lambda: binary("+", of(), of()),
            *[lambda: call("dice", self.between(0, 2, scope, of), of("dice"))] * 2,
            lambda: call("die", self.filled("wholes", scope, of)),
            lambda: call("reroll", of(), of("wholes")),
            lambda: self._chained("explode", of(), scope, of),
            lambda: call("dice_of", binary("+", of(), of("whole"))),
            lambda: self.lookup("by_size", lambda: of("size")),
        )

    def _chained(self, function, pool, scope, of):
        # Joined lists, since plain faces that plain dice can't show are a mistake.
        faces = binary("+", of("wholes"), ("list", literal(self.rng.randint(1, 3))))
        on = [("named", "on", faces)] * self.sometimes(0.5)
        return call(function, pool, self.between(0, 2, scope, of), *on)

    def kept(self, scope, of):
        """A pool, maybe with some members added or dropped."""
        pool = of("pool")
        if self.sometimes(0.25):
            # Several dice, as the naive `dice(n, d)` always totals its `d`.
            pool = binary("+", self.rng.choice((pool, plain_dice(1, 3))), plain_dice(2, 2))
            pool = self._chained("extra_dice", pool, scope, of)
        while self.sometimes(0.45):
            function = f"{self.rng.choice(('keep', 'keep', 'drop'))}_{self.rng.choice(_ENDS)}"
            pool = call(function, pool, self.between(0, 3, scope, of))
            pool = binary("+", pool, self.constant("pool")) if self.sometimes(0.3) else pool
        return pool

    def _dice(self, scope, of):
        rng = self.rng
        return self.pick(
            *[lambda: self.kept(scope, of)] * 3,
            lambda: binary(rng.choice("+-"), of(), of()),
            *[lambda: binary(rng.choice("++-*"), *rng.sample([of(), of("whole")], 2))] * 2,
            lambda: binary("*", self.constant("pool"), self.constant("pool")),
            lambda: ("negative", of()),
            lambda: call("successes", self.kept(scope, of), of("number")),
            lambda: call("sum", ("list", of(), of())),
        )

    def _list(self, type, scope, of, depth):
        rng, item = self.rng, ITEMS[type]
        makers = [
            lambda: ("list", *(of(item) for _ in range(rng.randint(1, 3)))),
            lambda: binary("+", of(), of()),
            *[lambda: self._built(item, scope, depth)] * 3,
        ]
        if type in ("wholes", "sizes"):
            selecting = rng.choice(_ENDS)
            makers += [
                lambda: call(selecting, of(), self.between(0, 3, scope, of)),
                lambda: call("without", of(), of(item)),
                lambda: call("replace", self.filled(type, scope, of), literal(1), of(item)),
            ]
        if type == "wholes":
            makers += [
                lambda: self._range(scope, of),
                lambda: ("item", self.filled("grid", scope, of), literal(1)),
                *[lambda: scope.may_roll and self.draw("rolls", self.kept(scope, of), type)] * 2,
            ]
        if type == "sizes" and scope.may_roll:
            pool = call("dice", literal(2), call("die", self.constant("sizes")))
            makers.append(lambda: self.draw("rolls", pool, type))
        return self.pick(*makers)

    def source(self, scope, depth):
        """Something to go through, and the type of its items."""
        if self.sometimes(0.15):
            return ("literal", (0, 1, 2), "size"), "size"
        if self.is_ready and self.sometimes(0.08):
            return ("literal", tuple(self.program.entries), "gear"), "gear"
        type = self.rng.choice(("wholes", "wholes", "wholes", "wholes", "per", "flags", "grid"))
        return self.any(type, scope, depth), ITEMS.get(type, "whole")

    def _built(self, item, scope, depth):
        clauses = []
        for _ in range(self.rng.choice((1, 1, 1, 2))):
            source, type = self.source(scope, min(1, depth - 1))
            clauses.append((name := f"each{next(self.serials)}", source))
            scope = scope.including(**{name: type})
            if self.sometimes(0.3):
                clauses.append((None, self.any("flag", scope, 1)))
        return ("build", self.any(item, scope, max(1, depth - 1)), *clauses)
