"""Puts decisions into generated programs, and finds best play by trying every history."""

import random
from dataclasses import replace
from fractions import Fraction

from generated.expressions import Expressions
from generated.naive import FAILED, REFUSED, Naive
from generated.naive_dice import ONE, Failure, TooBig
from generated.pieces import binary, call, literal, plain_dice
from generated.programs import Writer, make_program
from generated.shapes import make_shaped
from generated.trees import Assign, Loop, Procedure, Program, Slot, Stop, statements_in

CHOOSERS = ("me", "me", "you")
_TYPES = ("whole", "whole", "size", "number", "text", "dice", "wholes", "per")


class Choosing(Writer):
    """Writes decisions of every type, and has the results depend on them."""

    def _new(self, scope, depth):
        if self.make.sometimes(0.4):
            return super()._new(scope, depth)
        make, type, still = self.make, self.rng.choice(_TYPES), replace(scope, may_roll=False)
        usual = make.any(type, still, 1)
        items = [usual, *(make.any(type, still, 1) for _ in range(self.rng.randint(1, 2)))]
        options = ("list", *self.rng.sample(items, len(items)))
        if type == "whole" and make.sometimes(0.5):
            top = call("mod", make.any("whole", still, 1), literal(3))
            options, usual = binary("to", literal(0), top), self.rng.choice((top, literal(0)))
        if type in ("number", "dice"):  # so that it is no narrower type
            options = (*options, make.constant(type))
        name = f"value{next(make.serials)}"
        scope.names[name] = type
        return Assign(name, "=", ("decide", self.rng.choice(CHOOSERS), options, usual))


class _Wagers:
    """Small programs in which the best pick turns on what has been rolled, in callers too."""

    def __init__(self, rng):
        self.rng, self.make = rng, Expressions(rng, Program())

    def program(self, fight):
        made, rng = self.make.program, self.rng
        if rng.random() < 0.5:
            ports = [Slot("input", "stake", "whole", literal(1))]
            ports.append(Slot("output", "out0", "whole", literal(0)))
            made.procedures["helper"] = Procedure("helper", ports, steps=self._steps(["stake"], 1))
        ports = [Slot("output", "out0", "whole", literal(rng.randint(0, 2)))]
        main = Procedure(
            "main", ports, steps=self._steps(["hp"] * fight, rng.randint(1, 2 - fight))
        )
        if fight:
            hp, swing = (
                ("name", "hp"),
                binary("-", call("mod", ("name", "out0"), literal(5)), literal(2)),
            )
            ports.insert(0, Slot("track", "hp", "whole", literal(3)))
            main.untils = {
                "low": binary("<=", hp, literal(0)),
                "high": binary(">=", hp, literal(6)),
            }
            main.steps["step0"].append(Assign("hp", "+=", swing))
        made.procedures["main"] = main
        return made

    def _steps(self, names, wagers):
        names = [*names, "out0"]
        return {"step0": [line for _ in range(wagers) for line in self._wager(names)]}

    def _named(self, names, value):
        names.append(f"value{next(self.make.serials)}")
        return Assign(names[-1], "=", value)

    def _roll(self):
        return self.make.draw("roll", plain_dice(1, self.rng.randint(2, 4)), "whole")

    def _wager(self, names):
        rng, helper = self.rng, self.make.program.procedures.get("helper")
        lines = [self._named(names, self._roll())]
        seen, other = ("name", names[-1]), ("name", rng.choice(names))
        if helper and rng.random() < 0.7:
            serial = next(self.make.serials)
            lines.append(self._named(names, ("invoke", "helper", "out0", serial, ("stake", other))))
            gain = call("abs", binary("-", ("name", names[-1]), binary("*", seen, literal(2))))
            return [*lines, Assign("out0", "+=", gain)]
        low, high = literal(0), call("min", seen, literal(2))
        options, usual = rng.choice(
            [
                (None, binary(">", seen, other)),
                (binary("to", low, high), rng.choice((low, high))),
                (("list", other, literal(1), seen), seen),
            ]
        )
        inner = list(names)
        body = [self._named(inner, ("decide", rng.choice(CHOOSERS), options, usual))]
        pick = ("name", inner[-1]) if options else ("if", ("name", inner[-1]), literal(2), low)
        blind = binary("+", self._roll(), pick)
        gain = rng.choice(
            [
                call("abs", binary("-", blind, binary("+", seen, other))),
                call("mod", binary("*", blind, seen), literal(rng.randint(3, 5))),
                ("if", binary(">", pick, low), blind, binary("+", seen, other)),
            ]
        )
        body.append(Assign("out0", rng.choice(("+=", "-=")), gain))
        if "hp" not in names and "stake" not in names and rng.random() < 0.2:
            body.append(Stop(binary("==", pick, seen)))
        return lines + ([Loop(None, literal(2), body)] if rng.random() < 0.2 else body)


def make_choosing(seed, fight):
    rng = random.Random(seed)
    if seed % 2:
        return _Wagers(rng).program(fight)
    program = make_shaped(seed, fight) if seed % 8 == 0 else make_program(seed, fight, Choosing)
    for procedure in program.procedures.values():
        for body in procedure.steps.values():
            inner = [getattr(each, "body", []) for each in statements_in(body)]
            for block in (body, *inner):
                _let_a_chooser_skip(block, rng)
    return program


def _let_a_chooser_skip(block, rng):
    """A change is made only if it was chosen, some lines earlier and so without seeing them."""
    for statement in list(block):
        if not isinstance(statement, Assign) or statement.value[0] == "decide":
            continue
        is_change = statement.sign != "=" or statement.name.startswith(("out", "hp"))
        if is_change and rng.random() < 0.5:
            name = f"pick{rng.getrandbits(24)}"
            made = ("decide", rng.choice(CHOOSERS), None, literal(rng.random() < 0.7))
            before = next(n for n, each in enumerate(block) if each is statement)
            block.insert(rng.randint(0, before), Assign(name, "=", made))
            when = statement.when
            statement.when = binary("and", ("name", name), when) if when else ("name", name)


class _Fork(Exception):
    """A run has come to the end of its history. Who moves, and the ways on."""


class _Forgetful(dict):
    def __contains__(self, key):
        return False


class Histories(Naive):
    """Runs one history at a time, so a chooser knows all that has happened, and nothing merges."""

    def __init__(self, program, players, budget=60_000):
        """`players` maps a chooser to `max` or `min`. Any other plays as usual."""
        super().__init__(program, budget=budget)
        self.players, self._known = players, _Forgetful()

    def _next(self, mover, ways):
        if len(ways) == 1:
            return ways[0][0]
        if not self._history:
            raise _Fork(mover, ways)
        return self._history.pop()

    def _pick(self, chances):
        return self._next(None, list(chances))

    def choose(self, chooser, options, usual):
        if chooser not in self.players:
            return usual
        return self._next(self.players[chooser], [(option, ONE) for option in options])

    def tree(self, given, leaf, history=()):
        """`(mover, [(subtree, chance)])`, down to what `leaf` makes of the results."""
        self._history, self._calls = list(reversed(history)), ()
        try:
            (outcome,) = self.run("main", given)
        except _Fork as fork:
            mover, ways = fork.args
            return mover, [(self.tree(given, leaf, (*history, way)), p) for way, p in ways]
        if outcome in (FAILED, REFUSED):
            raise Failure
        return "leaf", leaf(dict(outcome[0]))


def expectimax(tree, worth=Fraction):
    mover, below = tree
    if mover == "leaf":
        return worth(below)
    if mover:
        return mover(expectimax(each, worth) for each, _ in below)
    return sum(expectimax(each, worth) * chance for each, chance in below)


def chance_of_ending(histories, label):
    """With best play, as the limit of fights cut short after more and more rounds."""
    main = histories.program.procedures["main"]
    tracks = [port.name for port in main.with_role("track")]

    def state_of(values):
        if (state := tuple((name, values[name]) for name in tracks)) not in states:
            states.append(state)
        return states.index(state)

    states, trees = [], []
    state_of(histories.entered(main, {}))
    for state in states:  # grows as rounds lead to others
        if len(states) > 25:
            raise TooBig
        values = histories.entered(main, dict(state))
        ended = [name for name, test in main.untils.items() if histories.value(test, values)]
        trees.append(float(ended[0] == label) if ended else histories.tree(dict(state), state_of))
    worths = [0.0] * len(states)
    for _ in range(300):
        before = list(worths)
        for n, tree in enumerate(trees):
            worths[n] = tree if isinstance(tree, float) else expectimax(tree, worths.__getitem__)
        if all(new - old <= 1e-12 * new for new, old in zip(worths, before, strict=True)):
            return worths[0]
    raise TooBig
