"""Both questions."""

from rulelang.analysis.balance.fight_question import FightQuestion
from rulelang.analysis.balance.odds_question import OddsQuestion

__all__ = ["FightQuestion", "OddsQuestion"]
