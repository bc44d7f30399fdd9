"""Hands tokens to Lark's parser, settling on the way which words are keywords."""

from typing import Any

from lark import UnexpectedToken

from rulelang.diagnostics import Span
from rulelang.limits import Limits, OverLimit
from rulelang.syntax import tree
from rulelang.syntax.builder import TooDeep
from rulelang.syntax.grammar import lark_parser
from rulelang.syntax.lexer import keywords
from rulelang.syntax.tokens import ASSIGNMENTS, RESERVED, Token

#: The parser's stacks at one moment.
Saved = tuple[list[int], list[Any]]


class Unexpected(Exception):
    """The parser can't take the token at `position`, or the line's end if that is past them."""

    def __init__(self, position: int) -> None:
        self.position = position


class Feeder:
    def __init__(self, start: str, limits: Limits) -> None:
        self._parser: Any = lark_parser().parse_interactive("", start)
        self._state: Any = self._parser.parser_state
        self.limits = limits
        self._keywords = keywords()

    def feed(self, tokens: list[Token], closing: str) -> Any:
        """Feeds one line and then `closing`, a layout token."""
        position = 0
        try:
            for position, token in enumerate(tokens):
                if token.word in self._keywords:
                    if self._is_name(tokens, position):
                        token.type = "NAME"
                elif len(token.word) > self.limits.digits and token.type in ("NUMBER", "DICE"):
                    raise OverLimit(self.limits, "digits").at(token.span)
                self._state.feed_token(token)
            position = len(tokens)
            return self.feed_layout(closing, tokens[-1].span)
        except UnexpectedToken:
            raise Unexpected(position) from None
        except TooDeep as tall:
            raise OverLimit(self.limits, "depth").at(tall.span) from None

    def feed_layout(self, terminal: str, span: Span) -> Any:
        """At `$END`, gives what was parsed."""
        try:
            piece = self._parser.feed_token(Token(terminal, "", span))
        except TooDeep as tall:
            raise OverLimit(self.limits, "depth").at(tall.span) from None
        if piece and piece.height > self.limits.depth:
            for root in piece.value if isinstance(piece.value, tuple) else [piece.value]:
                _check_depth(root, self.limits)
        return piece and piece.value

    def accepts(self, terminal: str) -> bool:
        """Unlike Lark's `accepts`, this builds no nodes and looks at one terminal only."""
        table, stack = self._state.parse_conf.states, list(self._state.state_stack)
        while terminal in table[stack[-1]]:
            _, rule = table[stack[-1]][terminal]
            if isinstance(rule, int):
                return True
            del stack[len(stack) - len(rule.expansion) :]
            stack.append(table[stack[-1]][rule.origin.name][1])
        return False

    def save(self) -> Saved:
        return list(self._state.state_stack), list(self._state.value_stack)

    def restore(self, saved: Saved) -> None:
        self._state.state_stack[:], self._state.value_stack[:] = saved

    def _is_name(self, tokens: list[Token], position: int) -> bool:
        token = tokens[position]
        if token.word in RESERVED:
            return False
        after = tokens[position + 1].word if position + 1 < len(tokens) else ""
        is_indexed = after == "[" and token.touches(tokens[position + 1])
        if after in ASSIGNMENTS or after == "." or (is_indexed and self.accepts("NAME")):
            return True
        if after == "chooses" and token.word in ("stop", "require", "repeat"):
            # `repeat chooses times:` counts to a value called `chooses`.
            return any(later.word in ("from", "usually") for later in tokens[position + 3 :][:1])
        if (position == 0 and after in (":", ",")) or (token.word, after) == ("each", "in"):
            return True
        return not self.accepts(token.type)


def _check_depth(root: tree.Node, limits: Limits) -> None:
    """Everything after the parser recurses over the tree, so its depth is bounded here."""
    level = [root]
    for _ in range(limits.depth):
        level = [child for node in level for child in tree.children(node)]
        if not level:
            return
    raise OverLimit(limits, "depth").at(level[0].span)
