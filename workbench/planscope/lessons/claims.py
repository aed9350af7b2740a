"""A lesson's claims, such as `equi-join: state = building`: reading them, and holding them against a run."""

import operator
import re
from collections.abc import Callable

from planscope.lessons.lesson import Claim, NoValueError, ParseError, Value
from planscope.lessons.run_values import RunValues
from planscope.lessons.settings import whole_number
from planscope.render.html.guide import Verdict

_ORDERS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_SPELLINGS = {"==": "=", "is": "=", "≤": "<=", "≥": ">="}
_CLAIM = re.compile(r"(.+?)(?:\s*(==|<=|>=|[=<>≤≥])|\s(is|has)\s)\s*(.+)", re.IGNORECASE)
_SUBJECT = re.compile(r"(?:[-*]\s+)?(?:((?:->|[^:=<>])+):)?(.*)")
_USUAL_FIGURE = re.compile(r"(state|colou?r|send|recv|rows|morsels|column|(peak|spilled)_bytes)(\b|_)")


def read_claims(text: str, first_line: int) -> list[Claim]:
    """A line has a subject and a colon, unless it is about the run, and then claims with ; between them."""
    claims = []
    for number, line in enumerate(map(str.strip, text.split("\n")), first_line):
        if not line or line.startswith("#"):
            continue
        parts = _SUBJECT.fullmatch(line.replace("→", "->"))
        assert parts is not None
        for words in parts[2].strip("; ").split(";"):
            found = _CLAIM.fullmatch(words.strip())
            if found is None or "->" in words:
                raise ParseError(number, f'a claim looks like "sort: rows_out = 25", not "{line[:80]}".')
            relation = (found[2] or found[3]).lower()
            relation = _SPELLINGS.get(relation, relation)
            if relation in _ORDERS and whole_number(found[4]) is None:
                raise ParseError(number, f'{relation} needs a whole number after it, not "{found[4]}".')
            claims.append(Claim(number, (parts[1] or "").strip(), found[1].strip(), relation, found[4]))
    return claims


def looks_like_claims(text: str) -> bool:
    """Whether a block that is not marked as claims would pass for some."""
    try:
        claims = read_claims(text, 1)
    except ParseError:
        return False
    return any(claim.subject and _USUAL_FIGURE.match(claim.figure) for claim in claims)


def verdict_on(claim: Claim, values: RunValues) -> Verdict:
    """Whether the claim holds of the run, and what was found."""
    try:
        found = values.of(claim.subject, claim.figure)
        holds = _holds(claim, found, values)
    except NoValueError as error:
        return Verdict(claim=str(claim), holds=False, found=str(error))
    return Verdict(claim=str(claim), holds=holds, found=_shown(found, values))


def _holds(claim: Claim, found: Value, values: RunValues) -> bool:
    items = [_folded(item) for item in re.split(r",|\band\b" if isinstance(found, set) else ",", claim.value)]
    match found, claim.relation:
        case int(), "=":
            return found == whole_number(claim.value)
        case int(), order if order in _ORDERS:
            return _ORDERS[order](found, whole_number(claim.value) or 0)
        case str(), "=":
            return _folded(found) == _folded(claim.value)
        case str(), "has":
            return _folded(claim.value) in _folded(found)
        case list(), "=":
            return list(map(_folded, found)) == items
        case list(), "has":
            return set(items) <= set(map(_folded, found))
        case set(), "=" | "has":
            named = {values.node(item).id for item in items if item not in ("", "none")}
            return named == found if claim.relation == "=" else named <= found
    raise NoValueError(f'{_shown(found, values)}, which "{claim.relation}" does not apply to')


def _shown(found: Value, values: RunValues) -> str:
    match found:
        case set():
            return ", ".join(values.labels(found)) or "none"
        case list():
            return ", ".join(found if len(found) <= 30 else [*found[:30], "…"]) or "none"
        case int():
            return f"{found:,}"
    return found


def _folded(text: str) -> str:
    return " ".join(text.strip(" \"'`“”").casefold().split())
