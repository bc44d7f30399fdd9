"""What best play seeks."""

from typing import Any, NamedTuple

from rulelang.analysis.balance.statistics import MEAN, Stat
from rulelang.diagnostics import Fault
from rulelang.names import name_key


class Goal(NamedTuple):
    #: As `--most` or `--least` takes it.
    text: str
    is_most: bool
    player: str | None = None
    against: str | None = None

    @classmethod
    def of(
        cls, most: str | None, least: str | None, player: str | None, against: str | None
    ) -> "Goal | None":
        text = least if most is None else most
        if most is not None and least is not None:
            raise Fault("bad-goal", "Best play seeks either the most or the least, not both.").at(
                None
            )
        if text is None and (player or against):
            hint = "Say what is sought, as in `--most rounds` or `--least taken`."
            raise Fault("bad-goal", "A player is named, but no goal.", hint).at(None)
        return None if text is None else cls(text, most is not None, player, against)

    @property
    def seeks(self) -> str:
        return "most" if self.is_most else "least"

    @property
    def arguments(self) -> dict[str, Any]:
        """As `Pipeline.odds` and `Pipeline.fight` take them."""
        return {self.seeks: self.text, "player": self.player, "against": self.against}

    def in_a_fight(self) -> tuple[str, Stat]:
        """The track, or "" if it is one of the fight's own figures; and the statistic."""
        name, equals, label = self.text.partition("=")
        if equals:
            return "", Stat("ending", label.strip())
        return "" if name_key(name) == "rounds" else name_key(name), MEAN
