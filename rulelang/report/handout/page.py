"""Rules as a handout: the options in force, the tables, and each procedure in plain words."""

from collections.abc import Iterable, Iterator, Sequence

from rulelang.engine.api.ruleset import Ruleset
from rulelang.program import merged
from rulelang.program.nodes import Const, Role, Slot
from rulelang.program.roles import role_of
from rulelang.program.types import Type
from rulelang.report.document.blocks import (
    Block,
    Bullets,
    Item,
    Paragraph,
    Run,
    Section,
    Table,
    plain,
    say,
)
from rulelang.report.handout.battles import battle_blocks
from rulelang.report.handout.steps import Steps
from rulelang.report.handout.tables import in_words, kind_section, lookup_section
from rulelang.report.handout.wording import Wording, joined, lead, sentence
from rulelang.syntax import tree

#: For each sort of port: its heading, and its default as a column and as a sentence.
_PORTS = {
    "input": ("What you need to know", "default", "Unless stated, {}"),
    "track": ("What to keep track of", "starts at", "Starts at {}"),
    "output": ("What comes of it", "starts at", "Starts at {}"),
}
_TIMINGS = {"": "", "at start": ", at the start of the fight", "each round": ", anew each round"}


def handout(
    rules: Ruleset, procedure: str | None = None, *, as_typed: bool = False, brief: bool = False
) -> Section:
    """With a `procedure`, only that one and what it needs.

    `as_typed` is for someone at a terminal: names keep the spelling that commands take.
    `brief` is for players: only the switched options, the tables, and each step's description.
    """
    return _Handout(rules, as_typed, brief).whole(procedure)


def ruleset_list(rulesets: Iterable[Ruleset]) -> Section:
    rows = [(each.name, each.title, "".join(each.program.declared.about[:1])) for each in rulesets]
    hint = say("To read one, add its name: {}", Run(f"rulelang show {rows[0][0]}", "code"))
    return Section("Bundled rulesets", [Table(("name", "title", "about"), rows), Paragraph(hint)])


class _Handout:
    def __init__(self, rules: Ruleset, as_typed: bool, is_brief: bool) -> None:
        self.rules, self.wording, self.is_brief = rules, Wording(rules, as_typed), is_brief
        self.program, self.declared = rules.program, rules.program.declared

    def whole(self, only: str | None) -> Section:
        declared, wording = self.declared, self.wording
        wanted = [self.rules[only].name] if only else list(declared.procedures)
        procedures, formulas = self._follow(wanted)
        plain_ones = procedures.keys() - self.program.battles.keys()
        ports = (self.program.procedures[key].ports.values() for key in plain_ones)
        types = [port.type for each in ports for port in each]
        mentioned = {key for key, _ in wording.mentioned}
        kinds = [key for key, entries in declared.entries.items() if entries]
        if only:
            typed = self._type_names(types)
            kinds = [k for k in kinds if k in typed or mentioned & {k, *declared.entries[k]}]
        blocks = lead(" ".join(map(sentence, declared.about)))
        blocks += self._options()
        blocks += [kind_section(key, wording) for key in kinds]
        tables = (each for key, each in self.program.tables.items() if not only or key in mentioned)
        blocks += [lookup_section(table, wording) for table in tables]
        blocks += procedures.values()
        terms = [*formulas, *self._choices(types, kinds)]
        blocks += [Section("Terms", [Bullets(terms)])] * bool(terms and not self.is_brief)
        if declared.sources:
            blocks.append(Paragraph(say("Source: {}", self._credit()), is_note=True))
        return Section(self.rules.title, blocks, "sheet" if self.is_brief else "part")

    def _credit(self) -> str:
        """A `source` line that ends in a comma goes on in the next."""
        *earlier, last = self.declared.sources
        return "".join(f"{line}{';' * (line[-1:] not in ',;.:')} " for line in earlier) + last

    def _follow(self, wanted: Sequence[str]) -> tuple[dict[str, Section], list[Item]]:
        """The procedures, with all the procedures and formulas that their words lead to."""
        declared = self.declared
        procedures = {key: self._procedure(key) for key in wanted}
        defines = {(key, "define"): node for key, node in declared.values.items()}
        defined = defines | {(key, "function"): node for key, node in declared.functions.items()}
        if not wanted:
            self.wording.mentioned |= dict.fromkeys(defined)
        formulas: dict[tuple[str, str], Item] = {}
        seen: set[tuple[str, str]] = set()
        while fresh := [name for name in self.wording.mentioned if name not in seen]:
            seen.update(fresh)
            for key, role in fresh:
                if isinstance(node := defined.get((key, role)), tree.Define):
                    formulas[key, role] = self._formula(node)
                elif role == "function" and key in declared.procedures and key not in procedures:
                    procedures[key] = self._procedure(key)
        return procedures, [formulas[name] for name in sorted(formulas)]

    def _formula(self, node: tree.Define) -> Item:
        wording = self.wording
        name = say("{}", wording.strong(node.name))
        if node.parameters is None:
            constant = self.program.values[node.name.key]
            value = self.rules.instance.values[constant]
            meaning = say("{}", in_words(value, constant.type, wording, [node.value.span.text]))
        else:
            name = say("{}({})", name, joined(wording.term(each.name) for each in node.parameters))
            template = "yes if {}, otherwise no" if wording.is_test(node.value) else "{}"
            meaning = say(template, wording.value(node.value))
        if node.description:
            return Item(say("{}: {} It is {}.", name, sentence(node.description), meaning))
        return Item(say("{} is {}.", name, meaning))

    def _type_names(self, types: Iterable[Type]) -> set[str]:
        """The choices and kinds in these types, and in the fields of those kinds."""
        names: set[str] = set()
        pending = list(types)
        while pending:
            found = pending.pop()
            pending += [part for part in (found.item, found.keys) if part]
            if found.is_named and found.name not in names:
                names.add(found.name)
                kind = self.program.kinds.get(found.name)
                pending += [field.type for field in kind.fields.values()] if kind else []
        return names

    def _choices(self, types: Sequence[Type], kinds: Sequence[str]) -> Iterator[Item]:
        """Those whose members no table of inputs or results has listed, or that say more."""
        listed = {found.name for found in types}
        used = self._type_names([*types, *(self.program.kinds[key].type for key in kinds)])
        mentioned = {key for key, role in self.wording.mentioned if role == "member"}
        for key, choice in self.declared.choices.items():
            is_used = key in used or any(member.key in mentioned for member in choice.members)
            if is_used and (key not in listed or choice.description):
                members, about = self.wording.members(choice.members), sentence(choice.description)
                name = self.wording.strong(choice.name)
                yield Item(say("{} is {}.{}", name, members, about and " " + about))

    def _options(self) -> Iterator[Section]:
        rows = []
        for key, option in self.program.options.items():
            if self.is_brief and not self._is_switched(key):
                continue
            node = self.declared.values[key]
            value = self.rules.instance.values[self.program.values[key]]
            assert isinstance(node, tree.Slot)
            written = [node.default.span.text] if node.default else []
            setting = in_words(value, option.type, self.wording, written)
            meaning = self._meaning(option, node, with_members=self.wording.as_typed)
            rows.append((self.wording.name(option.name.spelling), setting, meaning))
        if rows:
            blocks: list[Block] = [_without_blank_columns(("option", "in force", "meaning"), rows)]
            if self.wording.in_force.has_settled and not self.is_brief:
                note = say("The steps leave out whatever these options switch off.")
                blocks.append(Paragraph(note, is_note=True))
            yield Section("Options in force", blocks, "table")

    def _is_switched(self, option: str) -> bool:
        """From the first file's default, which is what its descriptions were written for."""
        constant, instance = self.program.values[option], self.rules.instance
        default = instance.fold(constant.value)
        is_kept = isinstance(default, Const) and default.value == instance.values[constant]
        return not is_kept or constant.span.source is not self.rules.documents[0].span.source

    def _procedure(self, key: str) -> Section:
        procedure, wording = self.declared.procedures[key], self.wording
        name, blocks = wording.title(procedure.name.spelling), lead(procedure.description.strip())
        hint = [Paragraph(say("To run it, add {}.", Run(f"-p {key}", "code")))]
        hint *= wording.as_typed and not self.is_brief and key != self.rules.default.name
        if isinstance(procedure, merged.Battle):
            return Section(name, [*blocks, *battle_blocks(procedure, wording), *hint])
        if self.is_brief:
            return Section(name, blocks + Steps(key, wording).summary(), "table")
        blocks += hint
        given = [*self._ports(key, "input"), *self._ports(key, "track")]
        steps = list(Steps(key, wording).sections())
        # Someone at a terminal looks for what to type, and a player for what to do.
        blocks += [*given, Section("Steps", steps)] if wording.as_typed else [*steps, *given]
        blocks += self._ports(key, "output")
        if endings := [self._ending(until) for until in wording.in_force.untils(key)]:
            title = "Round after round, it ends" + " at the first of these" * (len(endings) > 1)
            blocks.append(Section(title, [Bullets(endings)], "table"))
        return Section(name, blocks)

    def _ending(self, until: tree.Until) -> Item:
        label = Run(until.label[:1].upper() + until.label[1:], "strong")
        start = say("{} when", label) if until.label else say("When")
        return Item(say("{} {}.", start, self.wording.condition(until.condition)))

    def _ports(self, key: str, role: Role) -> Iterator[Section]:
        title, column, template = _PORTS[role]
        rows, nodes = [], self.declared.procedures[key].ports
        # With no role marked, nothing says that there are two parties.
        has_roles = any(node.combatant for node in nodes.values())
        for port in self.program.procedures[key].with_role(role):
            node = nodes[port.key]
            default = plain(self.wording.value(node.default)) if node.default else ""
            default += _TIMINGS[node.timing]
            name, whose = self.wording.name(port.name.spelling), role_of(node) * has_roles
            rows.append((name, whose, self._meaning(port, node), default))
        if rows and self.wording.as_typed:
            missing = "" if role == "output" else "must be given"
            filled = [(*row, default or missing) for *row, default in rows]
            yield Section(
                title, [_without_blank_columns((role, "whose", "meaning", column), filled)]
            )
        elif rows:
            items = [
                _term(name, whose, meaning, default and template.format(default))
                for name, whose, meaning, default in rows
            ]
            yield Section(title, [Bullets(items, is_note=True)], "table")

    def _meaning(self, slot: Slot, node: tree.Slot, with_members: bool = True) -> str:
        """Its description, and the values that it can have."""
        wording, allowed = self.wording, ""
        if slot.type.form == "choice" and with_members:
            allowed = plain(wording.members(slot.type.members))
        elif node.type and slot.role != "output":
            ends = (node.type.low, node.type.high)
            low, high = (plain(wording.operand(end)) if end else "" for end in ends)
            if low and high:
                allowed = f"{low} to {high}"
            elif high or (low and (wording.as_typed or low != "0")):
                allowed = f"{low} or more" if low else f"{high} or less"
        if slot.description and allowed:
            return f"{slot.description} ({allowed})"
        return slot.description or allowed


def _term(name: str, whose: str, *sentences: str) -> Item:
    owner = f" (the {whose}'s)" * (whose not in f"{name} {sentences[0]}".lower())
    text = " ".join(sentence(each) for each in sentences if each)
    return Item(say("{}{}{}", Run(name, "strong"), owner, text and f": {text}"))


def _without_blank_columns(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    kept = [n for n in range(len(header)) if any(row[n] for row in rows)]
    return Table([header[n] for n in kept], [[row[n] for n in kept] for row in rows])
