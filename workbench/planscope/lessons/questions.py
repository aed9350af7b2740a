"""Telling a lesson's questions from their answers, so that no answer is printed for the students."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from planscope.lessons.prose import Block, blocks_in, blocks_of, line_of, plain

_CONTAINERS = ("bullet_list_open", "ordered_list_open", "list_item_open", "blockquote_open")
_FOLDED = re.compile(r"<details>\s*<summary>[^<]*(?:answer|solution)[^<]*</summary>", re.IGNORECASE)
_SHORT_QUESTION = re.compile(r"[*_]*Q ?\d*[*_]*[:.]")


def _label(word: str) -> re.Pattern[str]:
    """Finds "Answer:" and its like, at the start of a line or of a sentence.

    In lower case it must start a paragraph or follow a question. Elsewhere it is a word of a sentence.
    """
    stars = r"[*_]*"
    numbered = rf"{stars}{word}s?(?: ?\d+)?{stars} ?"
    alone = rf"{stars}{word}{stars} ?(?:\.|[-\u2013\u2014] |$)"
    return re.compile(
        rf"(?:(?:^|(?<=[?.!)*_] )){numbered}:|^{alone}|(?:\A|(?<=\?\s))(?i:{numbered}:|{alone})){stars}\s*",
        re.MULTILINE,
    )


_ANSWER, _SOLUTION, _SHORT_ANSWER = map(_label, ("Answer", "Solution", "A"))
_HEADING = re.compile(r"(?:answer(?:s| key)?|solutions?)(?: ?\d+)?\s*(?:[:.]\s*(?P<rest>.*))?", re.IGNORECASE)


class _Piece(NamedTuple):
    """Some blocks, and what they start."""

    blocks: list[Block]
    starts_answer: bool = False
    starts_item: bool = False


class Exercise(NamedTuple):
    """One question, and its answer if it has one."""

    asked: list[Block]
    answer: list[Block] | None


def folded_answer(html: str) -> str:
    """An answer's HTML, hidden until a learner asks for it."""
    return f'<details class="answer"><summary>Show the answer</summary>{html}</details>'


def without_answers(html: str) -> str:
    """A lesson's HTML without what `folded_answer` made. An author's own tags are text by then."""
    return re.sub(r'<details class="answer">.*?</details>', "", html, flags=re.DOTALL)


def is_answer_heading(text: str) -> bool:
    """Whether a heading is "Answer", "Answers", "Solution 2" or the like."""
    return _HEADING.fullmatch(text) is not None


def has_answer(blocks: Sequence[Block]) -> bool:
    """Whether any of the blocks is labelled as an answer."""
    return any(piece.starts_answer for piece in _pieces(blocks, _ANSWER))


def exercises_in(blocks: Sequence[Block]) -> list[Exercise]:
    """The questions of a section. It has as many as it has answers, and one if it has none."""
    labels = [_ANSWER, _SOLUTION]
    if any(_SHORT_QUESTION.match(token.content) for block in blocks for token in block):
        labels.append(_SHORT_ANSWER)
    readings = (list(_pieces(blocks, label)) for label in labels)
    pieces = next((each for each in readings if any(piece.starts_answer for piece in each)), None)
    if pieces is None:
        return [Exercise(list(blocks), None)]

    answers = [index for index, piece in enumerate(pieces) if piece.starts_answer]
    cuts = [_next_question(pieces, *pair) for pair in pairwise([*answers, len(pieces)])]
    exercises = []
    for start, end in pairwise([0, *filter(None, cuts), len(pieces)]):
        middle = next((index for index in answers if start <= index < end), end)
        answer = _blocks(pieces[middle:end]) if middle < end else None
        exercises.append(Exercise(_blocks(pieces[start:middle]), answer))
    return exercises


def split_at_answers(blocks: Sequence[Block]) -> list[tuple[bool, list[Block]]]:
    """A phase's text in stretches, each with whether it is an answer. One ends at a heading or the query."""
    stretches: list[tuple[bool, list[Block]]] = [(False, [])]
    for piece in _pieces(blocks, _ANSWER):
        ends_answer = piece.starts_item or any(
            block[0].type == "heading_open" or "query" in block[0].meta for block in piece.blocks
        )
        if piece.starts_answer or (ends_answer and stretches[-1][0]):
            stretches.append((piece.starts_answer, []))
        stretches[-1][1].extend(piece.blocks)
    return stretches


def _next_question(pieces: list[_Piece], answer: int, next_answer: int) -> int | None:
    """Where the answer at one index ends, if a question starts before the next. In doubt, text is answer."""
    between = range(answer + 1, next_answer)
    if item := next((index for index in between if pieces[index].starts_item), None):
        return item
    if next_answer == len(pieces):
        return None
    kinds = {index: pieces[index].blocks[0][0].type for index in between}
    if heading := next((index for index in between if kinds[index] == "heading_open"), None):
        return heading
    # An answer has a paragraph at least. Under a heading, that is a piece of its own.
    paragraphs = [index for index in between if kinds[index] in ("paragraph_open", "ordered_list_open")]
    paragraphs = paragraphs if pieces[answer].blocks else paragraphs[1:]
    asking = [index for index in paragraphs if "?" in plain(pieces[index].blocks[0])]
    return max(asking or (paragraphs if pieces[next_answer].blocks else []), default=None)


def _pieces(blocks: Sequence[Block], label: re.Pattern[str]) -> Iterator[_Piece]:
    """The blocks, with every list, quotation and paragraph that holds an answer taken apart."""
    for block in blocks:
        kind, line = block[0].type, line_of(block[0])
        if kind == "heading_open" and (found := _HEADING.fullmatch(plain(block))):
            is_label = label is _SOLUTION or found[0].lower().startswith("answer")
            yield _Piece(blocks_of(found["rest"] or "", line), True) if is_label else _Piece([block])
        elif kind == "html_block" and _FOLDED.match(block[0].content):
            text = _FOLDED.sub("", block[0].content).replace("</details>", "")
            yield _Piece(blocks_of(text, line), starts_answer=True)
        elif kind == "html_block" and block[0].content.strip() == "</details>":
            continue
        elif kind == "paragraph_open" and label.search(block[1].content):
            yield from _paragraph_pieces(label.split(block[1].content), line)
        elif kind in _CONTAINERS:
            yield from _container_pieces(block, label)
        else:
            yield _Piece([block])


def _container_pieces(block: Block, label: re.Pattern[str]) -> list[_Piece]:
    inner = list(_pieces(blocks_in(block[1:-1]), label))
    if block[0].type == "list_item_open":
        return [piece._replace(starts_item=index == 0) for index, piece in enumerate(inner)]
    if not any(piece.starts_answer for piece in inner):
        return [_Piece([block])]
    for each in _blocks(inner):  # The items of a tight list are no paragraphs until they stand alone.
        each[0].hidden = each[-1].hidden = False
    return inner


def _paragraph_pieces(texts: list[str], line: int) -> Iterator[_Piece]:
    """`texts` lie before, between and after the labels. The last line before a label is its question."""
    first, *answers, last = texts
    yield from (_Piece([block]) for block in blocks_of(first, line))
    for text in answers:
        answer, _, asked = text.rstrip().rpartition("\n")
        yield _Piece(blocks_of(answer or asked, line), starts_answer=True)
        yield from (_Piece([block]) for block in blocks_of(asked if answer else "", line))
    yield _Piece(blocks_of(last, line), starts_answer=True)


def _blocks(pieces: Sequence[_Piece]) -> list[Block]:
    return [block for piece in pieces for block in piece.blocks]
