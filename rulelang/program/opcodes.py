"""The name of each operation. `engine/ir/operations.py` gives each its meaning."""

from typing import Literal, get_args

Comparison = Literal["==", "!=", "<", "<=", ">", ">="]
Logic = Literal["and", "or", "not", "if", "between"]
Arithmetic = Literal["+", "-", "*", "/", "mod", "negate", "abs", "min", "max", "clamp"]
Rounding = Literal["round_down", "round_up", "round_nearest"]
#: `same` changes only the type.
Conversion = Literal["same", "as_dice", "fill", "entry_position"]
ListBuilding = Literal["list", "range", "members", "join", "replace", "replace_member", "without"]
ListReading = Literal["in", "item", "member_item", "length", "highest", "lowest"]
Reduction = Literal["sum", "any", "all", "min_item", "max_item", "sum_dice"]
DiceArithmetic = Literal["dice", "die", "add_dice", "add_bonus", "scale_dice", "multiply_dice"]
Keeping = Literal["keep_highest", "keep_lowest", "drop_highest", "drop_lowest"]
Rerolling = Literal["reroll", "explode", "extra_dice", "successes"]
DiceReading = Literal["average", "lowest_roll", "highest_roll", "dice_of", "bonus_of"]
#: Each of these has a subclass of `Op`, which holds what isn't a value.
Structured = Literal["apply", "lookup", "field", "entry", "bounded", "build", "known", "refuse"]
RollKind = Literal["roll", "rolls", "chance"]
#: What folding and lowering rewrite others to, and the checks that they add.
Lowered = Literal["//", "row", "in_set", "function", "take_fixed", "next_fixed"]
Guard = Literal["nonzero", "times", "writable", "for_roll", "for_rolls", "for_chance"]
#: A decision, and what lowering makes of it.
Deciding = Literal["decide", "offered", "distinct", "unlisted", "take_chosen"]
#: What list fusion adds.
Dealing = Literal[
    "copies", "faces_of", "most_dice", "in_order", "all_dealt", "run", "can_contest", "net_dice"
]
Caught = Literal["has_failed", "unless_failed"]

Opcode = Literal[
    Comparison, Logic, Arithmetic, Rounding, Conversion, ListBuilding, ListReading, Reduction,
    DiceArithmetic, Keeping, Rerolling, DiceReading, Structured, RollKind, "invoke", Lowered, Guard,
    Deciding, Dealing, Caught,
]  # fmt: skip

#: By its text, for an operator or function that is spelled as its opcode is.
OPCODES: dict[str, Opcode] = {name: name for name in get_args(Opcode)}
COMPARISONS: frozenset[Opcode] = frozenset(get_args(Comparison))
