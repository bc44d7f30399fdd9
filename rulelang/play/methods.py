"""What the page can ask: all that `serve` answers, and its own cards, documents and editing.

An exported site runs this too.
"""

from rulelang.play.cards import CARDS
from rulelang.play.documents import DOCUMENTS
from rulelang.play.editing import EDITING
from rulelang.service.methods import METHODS

PAGE_METHODS = METHODS | CARDS | DOCUMENTS | EDITING
