"""Odds of many dice at once: sums, kept dice, opposed pools and explosions."""

import operator

import icepool
from attacks import power
from dyce import H, P, explode_n
from dyce.p import survey_outcome_order_descending
from workload import Workload, in_order

TOTAL = """
procedure throw:
  input pool: dice
  output total: whole
  step add_up:
    total = roll(pool)
"""

big_sum = Workload(
    "sum",
    TOTAL,
    lambda throw, count: in_order(throw.odds({"pool": f"{count}d6"})["total"]),
    {"8d6": {"count": 8}, "100d6": {"count": 100}},
)


@big_sum.dyce
@big_sum.icepool
def repeated(d, count):
    return count @ d[6]


@big_sum.icepool
def by_squaring(d, count):
    return power(d[6], count)


mixed = Workload(
    "mixed damage, save for half",
    """
procedure blast:
  input count = 2
  output taken: whole
  step burn:
    fire = roll(dice(count, d6))
    cold = roll(dice(count, d8))
    shock = roll(dice(count, d12))
    taken = round_down(fire / 2) + max(0, cold - 5) + shock
    taken = round_down(taken / 2) when roll(d20) + 5 >= 17
""",
    lambda blast, count: in_order(blast.odds({"count": count})["taken"]),
    {"2 dice of each": {"count": 2}, "30 dice of each": {"count": 30}},
)


@mixed.dyce
def operators(d, count):
    cold = (count @ d[8]).apply(lambda dealt: max(0, dealt - 5))
    dealt = (count @ d[6]) // 2 + cold + count @ d[12]
    return dealt.apply(lambda total, saved: total // 2 if saved else total, d[20].ge(12))


@mixed.icepool
def if_else(d, count):
    dealt = (count @ d[6]) // 2 + (count @ d[8] - 5).clip(0) + count @ d[12]
    return (d[20] >= 12).if_else(dealt // 2, dealt)


keep = Workload(
    "keep highest",
    TOTAL,
    lambda throw, count, sides, kept: in_order(
        throw.odds({"pool": f"{count}d{sides}kh{kept}"})["total"]
    ),
    {
        "4d6kh3": {"count": 4, "sides": 6, "kept": 3},
        "20d10kh10": {"count": 20, "sides": 10, "kept": 10},
    },
)


@keep.dyce
def survey(d, count, sides, kept):
    def take(state, face, showing):
        left, total = state
        taken = min(showing, left)
        return left - taken, total + face * taken

    return (count @ P(d[sides])).survey(
        accumulate=take,
        initial=(kept, 0),
        order=survey_outcome_order_descending,
        settle=operator.itemgetter(1),
    )


@keep.dyce
def at(d, count, sides, kept):
    return (count @ P(d[sides])).at(slice(-kept, None))


@keep.icepool
def highest(d, count, sides, kept):
    return d[sides].highest(count, kept)


opposed = Workload(
    "opposed successes",
    """
procedure clash:
  input attack = 6
  input defence = 4
  output net: whole
  step compare:
    hits = roll(successes(dice(attack, d10), 7))
    blocks = roll(successes(dice(defence, d10), 8))
    net = max(0, hits - blocks)
""",
    lambda clash, **pools: in_order(clash.odds(pools)["net"]),
    {"6 against 4": {"attack": 6, "defence": 4}, "80 against 60": {"attack": 80, "defence": 60}},
)


@opposed.dyce
def difference(d, attack, defence):
    hits, blocks = attack @ d[10].ge(7).lowest_terms(), defence @ d[10].ge(8)
    return (hits - blocks).apply(lambda net: max(0, net))


@opposed.icepool
def clipped_difference(d, attack, defence):
    return (attack @ (d[10] >= 7).simplify() - defence @ (d[10] >= 8)).clip(0)


@opposed.icepool
def summed_pools(d, attack, defence):
    return ((d[10] >= 7).pool(attack).sum() - (d[10] >= 8).pool(defence).sum()).clip(0)


paired = Workload(
    "opposed dice, paired high to low",
    """
procedure clash:
  input attack = 3
  input defence = 2
  output wins: whole
  step compare:
    mine = rolls(dice(attack, d6))
    theirs = rolls(dice(defence, d6))
    wins = count([mine[n] > theirs[n] for n in 1 to defence])
""",
    lambda clash, **pools: in_order(clash.odds(pools)["wins"]),
    {"3 against 2": {"attack": 3, "defence": 2}, "6 against 5": {"attack": 6, "defence": 5}},
)


@paired.dyce
def every_roll(d, attack, defence):
    mine = H.from_counts((attack @ P(d[6])).rolls_with_counts(slice(-defence, None)))
    theirs = H.from_counts((defence @ P(d[6])).rolls_with_counts())
    return mine.apply(lambda ours, others: sum(map(operator.gt, ours, others)), theirs)


@paired.icepool
def sort_pair(d, attack, defence):
    return d[6].pool(attack).sort_pair(">", d[6].pool(defence), extra="drop").size()


exploding = Workload(
    "exploding damage to wounds",
    """
procedure attack:
  input damage: dice = 2d6
  input toughness = 6
  output wounds: whole
  step hurt:
    dealt = roll(explode(damage))
    wounds = max(0, round_down((dealt - toughness) / 4))
""",
    lambda attack, count, sides: in_order(attack.odds({"damage": f"{count}d{sides}"})["wounds"]),
    {"2d6!": {"count": 2, "sides": 6}, "12d10!": {"count": 12, "sides": 10}},
)


def wounds(dealt):
    return max(0, (dealt - 6) // 4)


@exploding.dyce
def inside_out(d, count, sides):
    die = d[sides]
    for _ in range(10):
        plain = dict.fromkeys(range(1, sides), die.total)
        die = H(plain | {sides + value: weight for value, weight in die.items()})
    return (count @ die).apply(wounds)


@exploding.dyce
def with_explode_n(d, count, sides):
    return (count @ explode_n(d[sides], n=10)).apply(wounds)


@exploding.icepool
def explode(d, count, sides):
    return (count @ d[sides].explode(depth=10)).map(wounds)


armor_dice = Workload(
    "armor dice, sixes and ones",
    """
procedure attack:
  input armor = 3
  input damage: dice = d8
  output taken: whole
  output ruined = 0
  step absorb:
    faces = rolls(dice(armor, d6))
    taken = max(0, roll(damage) - count([face == 6 for face in faces]))
    ruined = count([face == 1 for face in faces]) when taken > 0
""",
    lambda attack, armor: in_order(attack.odds({"armor": armor}).joint),
    {"3 dice": {"armor": 3}, "14 dice": {"armor": 14}},
)


def absorb(counts, dealt):
    """The sixes ride in the hundreds, and the ones in the units."""
    sixes, ones = divmod(counts, 100)
    return (dealt - sixes, ones) if dealt > sixes else (0, 0)


def tally(face):
    return 100 if face == 6 else 1 if face == 1 else 0


@armor_dice.dyce
def packed_counts(d, armor):
    return (armor @ d[6].apply(tally)).apply(absorb, d[8])


@armor_dice.icepool
def packed_sum(d, armor):
    return icepool.map(absorb, armor @ d[6].map(tally), d[8], star=False)


WORKLOADS = [big_sum, mixed, keep, opposed, paired, exploding, armor_dice]
