"""The meaning of a generated program, by following every path with every value kept.

It is written from the language's description alone, and has no shortcuts to get wrong.
"""

from collections import defaultdict
from fractions import Fraction

from generated import naive_dice
from generated.naive_dice import ONE, Failure, TooBig, as_dice
from generated.naive_functions import FUNCTIONS, OPERATORS, index_of, swapped, unless, whole_range
from generated.trees import SIZES, Assign, If, Loop, Require, Stop, assignments_in

FAILED, REFUSED = "failed", "refused"
#: The name under which a run holds how often each series of fixed rolls has been used.
USED = "@used"
#: Dice are remembered by value, and to Python, 1 is `True` and `Fraction(1)`.
_AS_TYPE = {"whole": int, "size": int, "flag": bool, "number": Fraction}
_AS_TYPE |= dict.fromkeys(("wholes", "sizes"), lambda results: tuple(map(int, results)))


class Refused(Failure):
    pass


class Naive:
    """A member of `size` is its position from 0, and an entry is its name.

    `fixed` maps the serial numbers of some calls and then a roll, to that roll's results.
    """

    def __init__(self, program, options=None, fixed=None, budget=25_000):
        self.program, self.fixed, self.budget = program, fixed or {}, budget
        #: As the keys of `fixed`, to each result that was seen there.
        self.seen = defaultdict(set)
        self._calls, self._known = (), {}
        self._choices, self._made, self._chance = [], 0, ONE
        self.constants = dict(options or {})
        for option in program.options:
            self.constants.setdefault(option.name, self.value(option.default, {}))
        for name, formula in program.formulas.items():
            if formula.parameters is None:
                self.constants[name] = self.value(formula.body, {})
        self.entries = {name: self._entry(name) for name in program.entries}

    def _entry(self, name):
        like, written = self.program.entries[name]
        written = (self.program.entries[like][1] if like else {}) | written
        fields = {}
        for slot in self.program.fields:
            fields[slot.name] = self.value(written.get(slot.name, slot.default), fields)
        return fields

    # Expressions

    def _spend(self, work):
        self.budget -= work
        if self.budget < 0:
            raise TooBig

    def value(self, expression, values):
        self._spend(1)
        return getattr(self, "_" + expression[0])(values, *expression[1:])

    def _literal(self, values, value, text):
        return value

    def _name(self, values, name):
        return values[name] if name in values else self.constants[name]

    def _if(self, values, test, yes, no):
        return self.value(yes if self.value(test, values) else no, values)

    def _not(self, values, operand):
        return not self.value(operand, values)

    def _negative(self, values, operand):
        return -self.value(operand, values)

    def _binary(self, values, sign, left, right):
        first = self.value(left, values)
        if sign in ("and", "or"):
            return self.value(right, values) if first == (sign == "and") else first
        return _modest(OPERATORS[sign](first, self.value(right, values)))

    def _list(self, values, *items):
        return tuple(self.value(item, values) for item in items)

    _per = _list

    def _item(self, values, owner, position):
        items = self.value(owner, values)
        return items[index_of(items, self.value(position, values))]

    def _member(self, values, owner, member):
        return self.value(owner, values)[self.value(member, values)]

    def _field(self, values, owner, name):
        found = self.value(owner, values)
        return self.entries[found][name] if isinstance(found, str) else dict(found)[name]

    def _build(self, values, item, *clauses):
        if not clauses:
            return (self.value(item, values),)
        (name, source), *rest = clauses
        found = self.value(source, values)
        if not name:
            return self._build(values, item, *rest) if found else ()
        built = []
        for each in found:
            values[name] = each
            built += self._build(values, item, *rest)
        values.pop(name, None)
        return _modest(tuple(built))

    def _named(self, values, name, argument):
        return self.value(argument, values)

    def _call(self, values, function, *arguments):
        given = self._list(values, *arguments)
        if formula := self.program.formulas.get(function):
            return self.value(formula.body, dict(zip(formula.parameters, given, strict=True)))
        if table := self.program.tables.get(function):
            for key, cells in table.rows:
                if _matches(key, given[0]):
                    return self.value(cells[given[1] if table.columns else 0], {})
            raise Failure
        return FUNCTIONS[function](*given)

    def _draw(self, values, function, argument, type, serial):
        operand = self.value(argument, values)
        chances = naive_dice.DRAWS[function](operand if function == "chance" else as_dice(operand))
        path = (*self._calls, serial)
        if path not in self.fixed:
            self.seen[path].add(result := _AS_TYPE[type](self._pick(chances)))
            return result
        results, turn = self.fixed[path], 0
        if len(results) > 1:
            turn = values[USED].count(path)
            values[USED] = tuple(sorted((*values[USED], path)))
        result = results[index_of(results, turn + 1)]
        return unless(result not in dict(chances), result)

    def _decide(self, values, chooser, options, usual):
        offered = self.value(options, values) if options else (False, True)
        usually = self.value(usual, values)
        return self.choose(chooser, offered, unless(usually not in offered, usually))

    def choose(self, chooser, options, usual):
        return usual

    def _invoke(self, values, name, picked, serial, *arguments):
        given = tuple((key, self.value(argument, values)) for key, argument in arguments)
        key = self._calls, serial, given, values[USED]
        if key not in self._known:
            outer = self._calls, self._choices, self._made, self._chance
            self._calls += (serial,)
            self._known[key] = tuple(self.run(name, dict(given), values[USED]).items())
            self._calls, self._choices, self._made, self._chance = outer
        outcome = self._pick(self._known[key])
        if outcome in (FAILED, REFUSED):
            raise Refused if outcome == REFUSED else Failure
        results, values[USED] = outcome
        return dict(results)[picked] if picked else results

    # Every path through one statement: it runs again and again, like an odometer over its draws.

    def _pick(self, chances):
        if self._made == len(self._choices):
            self._choices.append(list(chances))
        result, chance = self._choices[self._made][-1]
        self._made, self._chance = self._made + 1, self._chance * chance
        return result

    def _paths(self, states, act, ends):
        """Each state after `act`, with what `act` gave and its chance. Failures go to `ends`."""
        found = []
        for state, chance in states.items():
            choices = []
            while True:
                self._spend(6)
                self._choices, self._made, self._chance, values = choices, 0, chance, dict(state)
                try:
                    answer = act(values)
                    found.append((frozenset(values.items()), answer, self._chance))
                except Failure as failure:
                    _add(ends, REFUSED if isinstance(failure, Refused) else FAILED, self._chance)
                while choices and len(choices[-1]) == 1:
                    choices.pop()
                if not choices:
                    break
                choices[-1].pop()
        return found

    def _after(self, states, act, ends):
        return _merged((state, chance) for state, _, chance in self._paths(states, act, ends))

    def _by_value(self, expression, states, ends):
        groups = defaultdict(dict)
        for state, value, chance in self._paths(states, lambda v: self.value(expression, v), ends):
            _add(groups[value], state, chance)
        return groups

    # Statements

    def entered(self, procedure, given):
        values = {}
        for port in procedure.ports:
            if port.name in given:
                values[port.name] = given[port.name]
            elif port.default:
                values[port.name] = self.value(port.default, values)
            if port.role != "output":
                self._check_bounds(port, values)
        return values

    def _check_bounds(self, port, values):
        if port.low and values[port.name] < self.value(port.low, values):
            raise Failure
        if port.high and values[port.name] > self.value(port.high, values):
            raise Failure

    def run(self, name, given, used=()):
        """The chance of `FAILED`, of `REFUSED`, and of each pair of named results and `USED`."""
        procedure, ends = self.program.procedures[name], {}
        try:
            states = {frozenset((self.entered(procedure, given) | {USED: used}).items()): ONE}
        except Failure:
            return {FAILED: ONE}
        places = _places(procedure)
        for step, body in procedure.steps.items():
            states = self._modified(places["before", step], states, ends)
            states = self._block(body, states, ends, places)
            states = self._modified(places["after", step], states, ends)
        outcomes = {failure: ends.pop(failure) for failure in (FAILED, REFUSED) if failure in ends}
        ports = procedure.with_role("output", "track")
        for state, chance in (*states.items(), *ends.items()):
            values = dict(state)
            try:
                for port in ports:
                    self._check_bounds(port, values)
                outcome = tuple((port.name, values[port.name]) for port in ports), values[USED]
            except Failure:
                outcome = FAILED
            _add(outcomes, outcome, chance)
        return outcomes

    def _block(self, body, states, ends, places):
        for statement in body:
            skipped = {}
            if when := getattr(statement, "when", None):
                sides = self._by_value(when, states, ends)
                states, skipped = sides[True], sides[False]
            states = self._statement(statement, states, ends, places)
            states = _merged((*states.items(), *skipped.items()))
        return states

    def _statement(self, statement, states, ends, places):
        match statement:
            case Assign():
                states = self._after(states, lambda values: self._assign(statement, values), ends)
                return self._modified(places.get(statement.name, ()), states, ends)
            case If(test, body, otherwise):
                sides = self._by_value(test, states, ends)
                yes = self._block(body, sides[True], ends, places)
                no = self._block(otherwise, sides[False], ends, places)
                return _merged((*yes.items(), *no.items()))
            case Loop(_, over):
                groups = self._by_value(over, states, ends).items()
                finished = [self._looped(statement, *group, ends, places) for group in groups]
                return _merged(pair for group in finished for pair in group.items())
            case Require(test):
                sides = self._by_value(test, states, ends)
                for chance in sides[False].values():
                    _add(ends, REFUSED, chance)
                return sides[True]
            case Stop():
                for state, chance in states.items():
                    _add(ends, state, chance)
                return {}

    def _looped(self, loop, over, states, ends, places):
        if not loop.name and over < 0:
            _add(ends, FAILED, sum(states.values()))
            return {}
        for item in over if loop.name else whole_range(1, over):
            if loop.name:
                states = self._after(states, lambda v, item=item: v.update({loop.name: item}), ends)
            states = self._block(loop.body, states, ends, places)
        return states

    def _assign(self, statement, values):
        name, index = statement.name, None
        if statement.place:
            form, position = statement.place
            index = self.value(position, values)
            index = index if form == "member" else index_of(values[name], index)
        value = self.value(statement.value, values)
        if statement.sign != "=":
            old = values[name] if index is None else values[name][index]
            value = _modest(OPERATORS[statement.sign[0]](old, value))
        values[name] = value if index is None else swapped(values[name], index, value)

    def _modified(self, adjustments, states, ends):
        for group, assignments in adjustments:
            if group:
                states = self._after(states, lambda v, a=assignments: self._group(a, v), ends)
            else:
                states = self._block(assignments, states, ends, {})
        return states

    def _group(self, assignments, values):
        offers = [
            self.value(each.value, values) * (1 if each.sign == "+=" else -1)
            for each in assignments
            if not each.when or self.value(each.when, values)
        ]
        values[assignments[0].name] += max([0, *offers]) + min([0, *offers])


def _places(procedure):
    """What applies before or after a step, or after the statement that sets a name."""
    places, settable = defaultdict(list), {each.name for each in assignments_in(procedure)}
    start = "before", next(iter(procedure.steps))
    for modifier in procedure.modifiers:
        for each in modifier.body:
            here = places[modifier.place or (each.name if each.name in settable else start)]
            group = modifier.group and (modifier.group, each.name)
            if group and group in dict(here):
                dict(here)[group].append(each)
            else:
                here.append((group, [each]))
    return places


def _matches(key, value):
    if isinstance(key, str):
        return key == "else" or key == SIZES[value]
    return key[0] <= value and (key[1] is None or value <= key[1])


def _modest(value):
    if isinstance(value, tuple):
        if len(value.parts if isinstance(value, naive_dice.Dice) else value) > 40:
            raise TooBig
    elif max(abs(value.numerator), value.denominator) > 10**20:
        raise TooBig
    return value


def _add(chances, key, chance):
    chances[key] = chances[key] + chance if key in chances else chance


def _merged(pairs):
    found = {}
    for state, chance in pairs:
        _add(found, state, chance)
    return found
