"""One rolled fight, told blow by blow."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from rulelang.analysis.balance.sweep import Sweep
from rulelang.analysis.case import battle_of
from rulelang.analysis.resolution import Story
from rulelang.engine.api.ruleset import Pipeline
from rulelang.engine.resolve.outcome import Explanation
from rulelang.engine.trace import Event
from rulelang.engine.values import changes, display
from rulelang.names import counted, shorten
from rulelang.program.declarations import Battle
from rulelang.program.nodes import Slot
from rulelang.report.balance.view import battle_lines, heading
from rulelang.report.document.blocks import Bullets, InlineList, Item, Section, say, statements
from rulelang.report.terms import ending_text, not_offered_note

#: Of one blow's rolls and choices.
_MOST_DRAWS = 8


def story_document(sweep: Sweep, story: Story, with_hints: bool = True) -> Section:
    title, blocks = heading(sweep)
    blocks += [InlineList([[line]]) for line in battle_lines(sweep)]
    notes = list(map(not_offered_note, story.rounds[-1].not_offered))
    if with_hints:
        notes += ["A larger --rounds follows it further."] * (not story.rounds[-1].ending)
        notes.append(f"To roll the same dice again, add --seed {story.seed}")
    return Section(title, [*blocks, *_sections(story), *statements(notes)], "answer")


def _sections(story: Story) -> list[Section]:
    pipeline, (start, *rounds) = story.case.pipeline, story.rounds
    tracks, sections = pipeline.procedure.with_role("track"), []
    call = pipeline.call(story.case.inputs)
    pairs = zip(call.compiled.slots, call.values, strict=True)
    unknown = {slot.key for slot, value in pairs if value is None}
    battle = battle_of(pipeline)
    if rolled := [f"{_title(s, battle)} {_shown(start, s)}" for s in tracks if s.key in unknown]:
        sections.append(_lines("At the start", rolled))
    if battle:
        sections += [_round(n, each.trace, battle) for n, each in enumerate(rounds, 1)]
    else:
        lines = [
            f"Round {n:,}{_draws(now.trace)}: {_changes(tracks, was, now)}"
            for n, (was, now) in enumerate(pairwise(story.rounds), 1)
        ]
        sections += statements(lines, is_note=True)
    last, length = story.rounds[-1], counted(len(rounds), "round")
    verdict = f"After {length}: {ending_text(pipeline, last.ending or 'still going')}."
    return [*sections, _lines(verdict, list(_left(pipeline, start, last)))]


def _title(track: Slot, battle: Battle | None) -> str:
    whose, _, field = track.key.partition(".")
    names = (name for side in (battle.sides if battle else ()) for name in side.combatants)
    return next((f"{n.spelling}: {field}" for n in names if n.key == whose), track.name.spelling)


def _lines(title: str, lines: Sequence[str]) -> Section:
    items = [Item(say("{}", shorten(line, 1000))) for line in lines]
    return Section(title, [Bullets(items)] * bool(items), "answer")


def _round(number: int, trace: Sequence[Event], battle: Battle) -> Section:
    """A battle's own events are at depth 0, and those of each blow's procedure beneath them."""
    names = {name.key: name.spelling for s in battle.sides for name in (s.name, *s.combatants)}
    title, lines, inside, target = f"Round {number:,}", list[str](), list[Event](), ""
    for event in trace:
        if event.depth:
            inside.append(event)
        elif event.kind == "order":
            title += f", {names[event.name]} first"
        elif event.kind == "blow":
            lines.append(event.text)
            inside, target = [], names[event.rule]
        elif event.kind == "effect":
            # What changed says enough. Where nothing did, the outputs say why.
            is_idle = ": " not in event.text
            why = f"{event.why}, " * bool(is_idle and event.why)
            lines[-1] += f"{_draws(inside)}: {why}{event.text.removeprefix(f'{target}: ')}"
        elif event.kind in ("down", "cut"):
            lines.append(event.text + f": {event.why}" * (event.why not in ("", "down")))
    return _lines(title, lines)


def _draws(events: Sequence[Event]) -> str:
    """Such as ` (rolls 15, 6; defender chooses blocks = yes)`."""
    results = ((e.name, e.text.partition(f" on {e.dice}")[0]) for e in _few(events, "roll"))
    rolls = [text.removeprefix(f"{name} = ") for name, text in results]
    choices = [event.text for event in _few(events, "choice")]
    parts = [f"rolls {', '.join(rolls)}"] * bool(rolls) + choices
    is_cut = sum(e.kind in ("roll", "choice") for e in events) > len(rolls) + len(choices)
    return f" ({'; '.join(parts)}{'; ...' * is_cut})" if parts else ""


def _few(events: Sequence[Event], kind: str) -> list[Event]:
    return [event for event in events if event.kind == kind][:_MOST_DRAWS]


def _changes(tracks: Sequence[Slot], was: Explanation, now: Explanation) -> str:
    moves = (changes(s.name.spelling, s.type, was[s.key], now[s.key], 200) for s in tracks)
    return shorten(", ".join(chain.from_iterable(moves)), 1000) or "no effect"


def _left(pipeline: Pipeline, start: Explanation, last: Explanation) -> Iterator[str]:
    """Of whoever is still standing, the first track and any that have changed."""
    battle, tracks = battle_of(pipeline), pipeline.procedure.with_role("track")

    def listed(prefix: str) -> str:
        own = [slot for slot in tracks if slot.key.startswith(prefix)]
        shown = own[:1] + [slot for slot in own[1:] if start[slot.key] != last[slot.key]]
        return ", ".join(f"{s.name.spelling.removeprefix(prefix)} {_shown(last, s)}" for s in shown)

    if not battle:
        yield from [listed("")] * bool(tracks)
    for name in (name for side in (battle.sides if battle else ()) for name in side.combatants):
        if last.get(f"{name.key}.standing", not last.ending):
            yield f"{name.spelling} is left with {listed(f'{name.key}.')}"


def _shown(run: Explanation, slot: Slot) -> str:
    return shorten(display(run[slot.key], slot.type), 200)
