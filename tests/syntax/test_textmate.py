import json
import re

from rulelang import shipped
from rulelang.syntax.glossary import KEYWORDS
from rulelang.syntax.lexer import keywords


def test_editors_know_every_keyword_of_the_grammar():
    file = shipped.GRAMMAR / "rules.tmLanguage.json"
    rules = json.loads(file.read_text("utf-8"))["repository"]
    patterns = [
        pattern.get("match", "") for rule in rules.values() for pattern in rule.get("patterns", ())
    ]
    coloured = set(re.findall("[a-z]+", re.sub(r"\\.", " ", " ".join(patterns))))
    assert set(keywords()) | set(KEYWORDS) <= coloured
