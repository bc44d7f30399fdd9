"""Each planted flaw is found, and trying every case confirms each finding."""

import re
import shlex
from itertools import pairwise, product
from math import inf
from pathlib import Path

import pytest
from analysis.audit.planted import FLAWS, SOUND, planted
from click.testing import CliRunner

import rulelang
from rulelang.cli.group import cli

#: Every value of every input and option that the games have.
DOMAINS = {"gritty": [False, True], "shield": [False, True], "skill": range(7)}
DOMAINS |= {"agility": range(3, 19), "blows": range(1, 4), "damage": ["1", "d4", "d6", "d12"]}


def audited(text):
    Path("game.rules").write_text(text)
    rules = rulelang.load("game.rules")
    return rules, rulelang.audit(rules, cost="price" if "price" in text else None)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class BruteForce:
    """It knows only the public API, and the words of each finding and its command."""

    def __init__(self, rules, text):
        self.rules, self.text, self._switched = rules, text, {}
        inputs = rules.default.inputs
        self.entries = {k: list(p.type.positions) for k, p in inputs.items() if p.type.is_named}
        self.others = {k: v for k, v in DOMAINS.items() if k in inputs or k in rules.options}
        self.track = next(key for key, port in inputs.items() if port.role == "track")

    def split(self, case):
        options = {k: v for k, v in case.items() if k not in self.rules.default.inputs}
        if (key := tuple(options.items())) not in self._switched:
            self._switched[key] = self.rules.with_options(options).default
        return self._switched[key], {k: v for k, v in case.items() if k not in options}

    def odds(self, case):
        pipeline, inputs = self.split(case)
        try:
            odds = pipeline.odds(inputs)
        except rulelang.RuleError:
            return None
        return {tuple(zip(odds, row, strict=True)): p for row, p in odds.joint.items()}

    def fight(self, case):
        pipeline, inputs = self.split(case)
        return pipeline.fight(inputs)

    def lasts(self, case):
        fight = self.fight(case)
        return fight.never, fight.mean or inf

    def every(self, domains):
        return [dict(zip(domains, row, strict=True)) for row in product(*domains.values())]

    def named(self, finding):
        """The entries that it is about, and the settings that its command fixes."""
        lists = {k: [e for e in finding.about if e in own] for k, own in self.entries.items()}
        words = shlex.split(finding.command)
        pairs = [(flag, *word.split("=")) for flag, word in pairwise(words) if "=" in word]
        fixed = {key: value for flag, key, value in pairs if flag != "--by"}
        varied = {key: value.split(",") for flag, key, value in pairs if flag == "--by"}
        return {key: own for key, own in lists.items() if own}, fixed, varied

    def start(self, case):
        pipeline, inputs = self.split(case)
        return pipeline.filled(inputs)[self.track]

    def immune(self, finding, lists, fixed, varied):
        flag = re.search(r"only with `(\w+)`", finding.message)
        return all(
            dict(row)[self.track] == self.start(fixed | case) or (flag and dict(row)[flag[1]])
            for case in self.every(lists)
            for row in self.odds(fixed | case)
        )

    def backfires(self, finding, lists, fixed, varied):
        if "can heal" in finding.message:
            return all(
                any(dict(row)["hp"] > self.start(fixed | case) for row in self.odds(fixed | case))
                for case in self.every(lists)
            )
        if not varied:
            key, cases = finding.about[0], self.every(lists)
            return all(self.lasts(case | {key: True}) < self.lasts(case) for case in cases)
        foes = self.every({key: own for key, own in lists.items() if key == "weapon"})
        key, (worse, better) = next(iter(varied.items()))
        pairs = [({key: worse}, {key: better})]
        if key in lists:
            halves = finding.message.lower().split(" worse than ")
            sides = ([{key: e} for e in lists[key] if e in half] for half in halves)
            pairs = list(product(*sides))
        return pairs and all(
            self.lasts(fixed | foe | a) < self.lasts(fixed | foe | b)
            for foe in foes
            for a, b in pairs
        )

    def reversal(self, finding, lists, fixed, varied):
        ((key, (good, *level, bad)),) = varied.items()
        own = 1 if "defender" in finding.message else -1
        rounds = {v: own * self.lasts(fixed | {key: v})[1] for v in (good, *level, bad)}
        return rounds[bad] < rounds[good] and all(rounds[v] == rounds[good] for v in level)

    def twins(self, finding, lists, fixed, varied):
        ((key, (first, *rest)),) = lists.items()
        cases = self.every({**self.entries, **self.others, key: [first]})
        return all(self.odds(case) == self.odds(case | {key: e}) for case in cases for e in rest)

    def dominated(self, finding, lists, fixed, varied):
        ((key, (*worse, better)),) = lists.items()
        cases = self.every({**self.entries, **self.others, key: [better]})
        cases = [case for case in cases if self.odds(case)]
        is_defenders = key != "weapon"
        for entry in worse:
            pairs = [(self.lasts(case), self.lasts(case | {key: entry})) for case in cases]
            if not all(a >= b if is_defenders else a <= b for a, b in pairs):
                return False
            prices = [self.price(key, each) for each in (better, entry)]
            if prices[0] > prices[1] or (prices[0] == prices[1] and all(a == b for a, b in pairs)):
                return False
        return True

    def price(self, key, entry):
        row = re.search(rf"(?im)^  \| {entry} .*\| (\d+) +\|$", self.text)
        return int(row[1]) if "price" in self.text else 0

    def dead_rule(self, finding, lists, fixed, varied):
        cases = self.every(self.entries | self.others)
        if varied:
            return all(self.odds(c) == self.odds(c | o) for c in cases for o in self.every(varied))
        lines, at = self.text.split("\n"), int(re.search(r"line (\d+)", finding.message)[1]) - 1
        if "branch" in finding.message:
            lines[at - 1] = re.sub(r"if (.*):", r"if no and (\1):", lines[at - 1])
        else:
            lines[at] = (
                "" if "|" in lines[at] else re.sub(r"( when .*)?$", " when no", lines[at], count=1)
            )
        less = BruteForce(rulelang.loads("\n".join(lines)), self.text)
        return all(self.odds(case) == less.odds(case) for case in cases)

    def endless(self, finding, lists, fixed, varied):
        return all(self.fight(fixed | case).never > 0 for case in self.every(lists))

    def fails(self, finding, lists, fixed, varied):
        for case in self.every(lists):
            with pytest.raises(rulelang.RuleError) as failure:
                self.fight(fixed | case)
            assert type(failure.value) is rulelang.RuleError
        return True

    def confirms(self, finding):
        return getattr(self, finding.code.replace("-", "_"))(finding, *self.named(finding))


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_game_has_no_flaw(name):
    _, audit = audited(SOUND[name])
    # With no prices, heavier armor is simply better.
    assert [each.code for each in audit.findings] == ["dominated"] * (name == "class")
    assert not audit.not_covered


@pytest.mark.parametrize("name", FLAWS)
def test_a_planted_flaw_is_found_and_nothing_false_is_claimed(name):
    rules, audit = audited(text := planted(name))
    code, subject = FLAWS[name][:2]
    assert any(each.code == code and subject in each.about for each in audit.findings)
    brute_force = BruteForce(rules, text)
    for finding in audit.findings:
        assert brute_force.confirms(finding), finding.message
        shown = CliRunner().invoke(cli, [*shlex.split(finding.command)[1:]], catch_exceptions=False)
        assert shown.exit_code == (finding.code == "fails"), (finding.command, shown.output)
        if finding.measure == "mean rounds":
            rounds = [figure.value for figure in finding.figures.values()]
            texts = (each if each == "endless" else f"{float(each):.2f}" for each in rounds)
            assert all(text in shown.output for text in texts)
