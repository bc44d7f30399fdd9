"""What best play seeks."""

from typing import Any, NamedTuple

from rulelang.analysis.balance.statistics import MEAN, Stat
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
        if (most, least, player, against) == (None,) * 4:
            return None
        from rulelang.engine.api.goals import read_playing

        playing = read_playing(most, least, player, against)
        return cls(playing.goal, playing.aim == "most", player, against)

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
