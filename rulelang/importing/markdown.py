"""Reads the tables of a page: those with bars, and Pandoc's, whose columns are ruled with dashes.

A conforming parser would drop a row's surplus cells, pass over a table whose rule is a cell short,
and read the stars of `2d6*10 or 3d6*10` as emphasis.
"""

import html
import re
from itertools import groupby, pairwise

from rulelang.diagnostics import Source, Span
from rulelang.importing.job import Job, Row, Sheet, line_spans

_BAR = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"[\s|:+]*+[-–—=][-–—=\s|:+]*")
_RULED = re.compile(r" {0,8}-{2,}+(?: +-{2,}+)+ *")
_HEADING = re.compile(r"#{1,6}\s+(.*)|(?:Table:\s*)(.*)|(\*\*[^*]+\*\*):?")
_FOOTNOTE = re.compile(r"(\\\*|[†‡¹²³]|\[\^|<sup>|\*++(?!.*\*)\S)")
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\((?:[^()]|\([^()]*\))*\)")
_STRESS = re.compile(r"(?<![\w\\*])(\*{1,3}|_{1,3}|`)(?![\s*_])(.{1,300}?)(?<![\s\\])\1(?!\w)")
_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|small|center|code|nobr|p|div)(?:\s[^<>]*)?>", re.I)
_RAISED = re.compile(r"<sup>([^<>]{1,12})</sup>|\^([\w,]{1,4})\^", re.I)


def is_markdown(source: Source) -> bool:
    """Whether it has a rule row, or most of its lines start with a bar."""
    lines = [line.strip("> \t") for line in source.text.splitlines() if line.strip()]
    has_rule = any("|" in line and "-" in line and _RULE.fullmatch(line) for line in lines)
    has_rule = has_rule or any(map(_RULED.fullmatch, lines))
    return has_rule or sum(line.startswith("|") for line in lines) * 2 > len(lines)


def read_markdown(job: Job, source: Source) -> list[Sheet]:
    sheets: list[Sheet] = []
    title = above = ""
    for has_bars, block in groupby(line_spans(source), lambda span: "|" in span.text):
        lines = list(block)
        rules = [bool(_RULE.fullmatch(line.text.lstrip("> "))) for line in lines]
        if has_bars and len(lines) > 1 and (any(rules[1:]) or lines[0].text.lstrip()[0] == "|"):
            rows = [_row(line) for line, is_rule in zip(lines, rules, strict=True) if not is_rule]
            sheets.append(Sheet(title, rows, has_header=rules[1]))
            continue
        end = 0
        for at, line in enumerate(lines):
            text = line.text.strip("> \t")
            if at < end:
                continue
            if _RULED.fullmatch(line.text):
                rows, end = _ruled_rows(job, lines, at, has_header := bool(above))
                sheets.append(Sheet(title, rows, has_header=has_header))
            elif heading := _HEADING.fullmatch(text):
                title = _plain(heading[heading.lastindex or 0]).strip("# ")
            elif above and re.fullmatch("===+|---+", text):
                title = _plain(above)
            elif re.fullmatch("[A-Z][A-Z &]{2,40}", text):
                title = text
            elif sheets and _FOOTNOTE.match(text):
                job.remarks.append(_plain(text))
            above = text
    return sheets


def _ruled_rows(job: Job, lines: list[Span], rule: int, has_header: bool) -> tuple[list[Row], int]:
    """The rows around a rule, and the position of the line after them."""
    starts = [dashes.start() for dashes in re.finditer("-+", lines[rule].text)][1:]
    is_boxed = not has_header or (rule > 1 and bool(_RULE.fullmatch(lines[rule - 2].text)))
    end = rule + 1
    while end < len(lines) and not _RULE.fullmatch(text := lines[end].text):
        if not (is_boxed or text.strip()):
            break
        end += 1
    body = lines[rule + 1 : end]
    job.limits.check("tokens", len(body) * len(starts))
    blocks = [
        list(each) for filled, each in groupby(body, lambda s: bool(s.text.strip())) if filled
    ]
    if len(blocks) == 1:  # with blank lines between the rows, each may take several lines
        blocks = [[line] for line in blocks[0]]

    def cut(text: str) -> list[str]:
        # A cell that is set flush right may start early.
        cuts = [text.rfind(" ", 0, at + 1) + 1 if at < len(text) else at for at in starts]
        return [text[left:right].strip() for left, right in pairwise([0, *cuts, len(text)])]

    def row(block: list[Span]) -> Row:
        columns = zip(*(cut(line.text) for line in block), strict=True)
        return Row(block[0], tuple(_plain(" ".join(column).strip()) for column in columns))

    return list(map(row, [[lines[rule - 1]]] * has_header + blocks)), end + 1


def _row(span: Span) -> Row:
    line = _WIKI_LINK.sub(r"\1", span.text.strip().lstrip("> \t")).removeprefix("|")
    cells = [cell.strip() for cell in _BAR.split(line)]
    if not cells[-1]:
        cells.pop()
    is_stressed = bool(cells) and cells[0].startswith(("*", "_", "<b>", "<strong>", "<em>"))
    return Row(span, tuple(map(_plain, cells)), is_stressed)


def _plain(text: str) -> str:
    if text.isalnum():
        return text
    text = re.sub(r"<br\s*/?>", "\n", _LINK.sub(r"\1", text), flags=re.I)
    text = _TAG.sub("", _RAISED.sub(lambda found: f"[^{found[1] or found[2]}]", text))
    text = _STRESS.sub(r"\2", _STRESS.sub(r"\2", text))
    text = re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", text)
    return re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), text)
