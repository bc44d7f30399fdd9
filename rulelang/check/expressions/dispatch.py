"""Checks an expression, by handing it to the rule for its sort."""

from rulelang.check import messages
from rulelang.check.expressions import calls, collections, operators, percentages
from rulelang.check.expressions.checker import Checker
from rulelang.check.expressions.dice import dice_literal
from rulelang.check.resolution.context import Abandoned
from rulelang.dice import building
from rulelang.program import types
from rulelang.program.nodes import Const, Expr, Op, Role
from rulelang.program.types import TEXT, Type
from rulelang.syntax import tree


class ExpressionChecker(Checker):
    def check(self, node: tree.Node, hint: Type | None = None) -> Expr:
        context = self.context
        context.count_part(node.span)
        context.depth += 1
        try:
            context.limit("depth", context.depth, node.span)
            match node:
                case tree.Literal(value=str(text)):
                    context.limit("list_length", len(text), node.span)
                    return Const(TEXT, text)
                case tree.Literal(type="whole", value=0) if hint and hint.leaf.is_dice_of_words:
                    # No number fits such dice, but `0` still means none at all.
                    return Const(hint.leaf, building.constant(context.meter, 0))
                case tree.Literal():
                    return Const(types.BUILT_IN[node.type], node.value)
                case tree.Name():
                    return self._name(node, hint)
                case tree.Binary():
                    return operators.binary(self, node, hint)
                case tree.Call():
                    return self.own_call(node) or calls.call(self, node, hint)
                case tree.FieldAccess():
                    return self.own_field(node) or self._field(node)
                case tree.DiceLiteral():
                    return dice_literal(self.context, node)
                case tree.Unary():
                    return operators.unary(self, node)
                case tree.Conditional():
                    return self._conditional(node, hint)
                case tree.Index():
                    return collections.index(self, node)
                case tree.Collection():
                    return collections.collection(self, node, hint)
                case tree.Comprehension():
                    return collections.comprehension(self, node, hint)
                case tree.Unreadable():
                    context.fail(node.problem())
            context.fail(messages.values.not_a_value(node))
        finally:
            context.depth -= 1

    def note_use(
        self, name: tree.Name, declared: tree.Name, role: Role, found: Type | None
    ) -> None:
        super().note_use(name, declared, role, found)
        if self.context.percentages:
            percentages.note_use(self, name, declared)

    def _name(self, name: tree.Name, hint: Type | None) -> Expr:
        key = name.key
        owners = self.vocabulary.owners.get(key, [])
        wanted = hint.leaf if hint else None
        if wanted and wanted.form == "dice":
            wanted = wanted.inner
        # A battle's targets are a choice that no file declares, and so not among the owners.
        if wanted and key in wanted.positions:
            is_local = key in self.bound or self.owns(key)
            is_global = key in self.declared.values and not self.context.is_under_way("value", key)
            if (is_local or is_global) and self._shares_type(name, wanted):
                self.fail(messages.values.value_or_member(name, wanted))
            owners = [wanted]
        elif self.has_value(key):
            return self.value(name)
        if len(owners) == 1 and (not wanted or not name.formula or wanted == owners[0]):
            (owner,) = owners
            position = owner.positions[key]
            role: Role = "member" if owner.form == "choice" else "entry"
            self.note_use(name, owner.members[position], role, owner)
            return self.member(owner, position, name.span)
        wants_name = wanted is not None and wanted.is_named
        is_words = isinstance(name.formula, tree.Unreadable) and not key[0].isdigit()
        formula = None if is_words and wanted in (None, TEXT) else name.formula
        if formula and (not wants_name or isinstance(formula, tree.Conditional)):
            return self.check(formula, hint)
        if owners and not wants_name:
            self.fail(messages.values.ambiguous(name, owners))
        self.explain_unknown(name)
        self.fail_unknown(name, wanted)

    def _shares_type(self, name: tree.Name, wanted: Type) -> bool:
        """Whether the value of this name could stand here too. One that isn't set yet can't."""
        problems = self.context.problems
        reported, found = len(problems), self.context.found
        try:
            return self.peek(name) == wanted
        except Abandoned:
            if self.owns(name.key):
                del problems[reported:]
                self.context.found = found
            return False

    def _field(self, node: tree.FieldAccess) -> Expr:
        if isinstance(node.owner, tree.Call) and calls.is_procedure_call(self, node.owner):
            return calls.procedure_call(self, node.owner, node.name)
        owner = self.check(node.owner, self._owner_hint(node))
        kind = self.declared.kinds.get(owner.type.name) if owner.type.form == "kind" else None
        if not kind:
            self.fail(messages.values.no_fields(node, owner.type))
        if node.name.key not in kind.fields:
            self.fail(messages.values.unknown_field(node.name, kind.name.key, kind.fields))
        read = self.symbols.read_field(owner, node.name.key, node.span)
        self.note_use(node.name, kind.fields[node.name.key].name, "field", read.type)
        return read

    def _owner_hint(self, node: tree.FieldAccess) -> Type | None:
        """In `shield.soak`, the field tells which kind's `shield` is meant."""
        if not isinstance(node.owner, tree.Name) or self.has_value(node.owner.key):
            return None
        kinds = self.declared.kinds
        fitting = [
            owner
            for owner in self.vocabulary.owners.get(node.owner.key, ())
            if owner.name in kinds and node.name.key in kinds[owner.name].fields
        ]
        return fitting[0] if len(fitting) == 1 else None

    def _conditional(self, node: tree.Conditional, hint: Type | None) -> Expr:
        condition = self.condition(node.condition)
        then, otherwise = self.alike([node.then, node.otherwise], hint)
        return Op("if", then.type, (condition, then, otherwise), node.span)
