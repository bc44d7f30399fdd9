"""Battles worked out in plain Python, from the manual's words and with none of the package."""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from typing import NamedTuple

#: A d4 hits on `needs`, a hit deals a die of damage, and the defender's thorns prick the attacker.
RULES = """
procedure attack:
  attacker input needs = 2
  attacker input die: dice = d2
  defender input thorns = 0
  {own_hp}
  track hp = 3
  until hp <= 0 "slain"

  step strike:
    attack_roll = roll(d4)
    stop when attack_roll < needs
    harm = roll(die)
    hp -= harm
    {prick}

kind fighter for attack:
  rank = 0
"""


class Fighter(NamedTuple):
    name: str
    hp: int
    needs: int = 2
    #: The sides of the damage die, for each blow of its turn.
    dice: tuple[int, ...] = (2,)
    thorns: int = 0
    rank: int = 0


def written(sides, targets=("first", "first"), order="written"):
    """The rule file of the battle `fray`, between `us` and `them`."""
    everyone = dict.fromkeys(fighter for side in sides for fighter in side)
    has_thorns = any(fighter.thorns for fighter in everyone)
    text = RULES.format(
        own_hp="attacker track attacker_hp = 3" * has_thorns,
        prick="attacker_hp -= thorns" * has_thorns,
    )
    text += "\nfighter:\n  | name | hp | needs | die | thorns | rank |\n"
    for name, hp, needs, dice, thorns, rank in everyone:
        blows = " then ".join(f"d{sides}" for sides in dice)
        text += f"  | {name} | {hp} | {needs} | {blows} | {thorns} | {rank} |\n"
    text += f"\nbattle fray:\n  order {order}\n"
    for name, side, how in zip(("us", "them"), sides, targets, strict=True):
        text += f"  side {name} targets {how}: {', '.join(each.name for each in side)}\n"
    return text


class Battle:
    """A state is everyone's hit points, in the order written."""

    def __init__(self, sides, targets=("first", "first"), order="written"):
        self.all, self.targets, self.order = [*sides[0], *sides[1]], targets, order
        self.teams = range(len(sides[0])), range(len(sides[0]), len(self.all))
        #: Fewer states are quicker. To ask how far below 0 the fallen are, lower this.
        self.floor = 0
        self.start = tuple(fighter.hp for fighter in self.all)
        self.finals = cache(self._finals)
        self.rounds = cache(self._rounds)
        self.one_round = cache(self._one_round)

    def ending(self, state):
        us, them = (any(state[n] > 0 for n in team) for team in self.teams)
        return None if us and them else "us" if us else "them" if them else "draw"

    def picks(self, team, standing, state):
        how, _, by = self.targets[team].partition(" ")
        if how in ("lowest", "highest"):
            best = min if how == "lowest" else max
            return [best(standing, key=lambda n: state[n] if by == "hp" else self.all[n].rank)]
        return standing if how == "random" else standing[:1]

    def blow(self, team, n, sides, state, at_start):
        judged = at_start if self.order == "together" else state
        if self.ending(judged) or judged[n] <= 0:
            yield state, 1
            return
        picks = self.picks(team, [foe for foe in self.teams[1 - team] if judged[foe] > 0], state)
        for foe in picks:
            hit = Fraction(5 - self.all[n].needs, 4)
            yield state, (1 - hit) / len(picks)
            for harm in range(1, sides + 1):
                after = list(state)
                after[foe] -= harm
                after[n] -= self.all[foe].thorns
                yield tuple(after), hit / sides / len(picks)

    def _one_round(self, start):
        orders = [(0, 1), (1, 0)] if self.order == "random" else [(0, 1)]
        total = defaultdict(Fraction)
        for order in orders:
            states = {start: Fraction(1, len(orders))}
            blows = ((t, n, s) for t in order for n in self.teams[t] for s in self.all[n].dice)
            for blow in blows:
                before, states = states, defaultdict(Fraction)
                for state, chance in before.items():
                    for after, share in self.blow(*blow, state, start):
                        states[after] += chance * share
            for state, chance in states.items():
                total[state] += chance
        return {state: chance for state, chance in total.items() if chance}

    def onward(self, state):
        """Hit points only fall, so the one way back to a state is a round of misses."""
        after = defaultdict(Fraction)
        for to, chance in self.one_round(state).items():
            after[tuple(max(self.floor, hp) for hp in to)] += chance
        moving = 1 - after[state]
        return moving, {to: chance / moving for to, chance in after.items() if to != state}

    def _finals(self, state, measure):
        """The chance of each value that `measure` has at the end."""
        if self.ending(state):
            return {measure(state): Fraction(1)}
        found = defaultdict(Fraction)
        for to, chance in self.onward(state)[1].items():
            for final, share in self.finals(to, measure).items():
                found[final] += chance * share
        return found

    def _rounds(self, state):
        if self.ending(state):
            return 0
        moving, onward = self.onward(state)
        return 1 / moving + sum(chance * self.rounds(to) for to, chance in onward.items())

    def endings(self):
        return dict.fromkeys(("us", "them", "draw"), 0) | self.finals(self.start, self.ending)
