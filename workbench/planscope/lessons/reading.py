"""From a lesson's file to a Lesson. Reading it runs nothing."""

import re
import textwrap
from dataclasses import dataclass, field
from html import escape
from pathlib import Path, PurePath

from markdown_it.token import Token

from planscope.lessons.claims import looks_like_claims, read_claims
from planscope.lessons.headings import end_in, names_experiments, phases_in, question_in
from planscope.lessons.lesson import Claim, Lesson, LessonError, ParseError, Question, Section, located
from planscope.lessons.links import Links
from planscope.lessons.prose import PYTHON, Block, blocks_of, language_of, line_of, plain, to_html
from planscope.lessons.questions import (
    exercises_in,
    folded_answer,
    has_answer,
    is_answer_heading,
    split_at_answers,
)
from planscope.lessons.settings import read_settings, refuse_stray_setting
from planscope.queries.query_file import QueryFile
from plantext import did_you_mean, printable

MAX_BYTES = 1_000_000

_CHECK = ("check", "checks")
_MEANS_CHECK = re.compile(r"(claim|assert|assertion|expect|verify|test)s?")
_SETS_QUERY = re.compile(r"^\s*query\s*(:[^=\n]+)?=(?!=)", re.MULTILINE)
_IMPORTS_POLARS = re.compile(r"^ *import polars as pl\b", re.MULTILINE)
# People mean these as headings, although Markdown does not: "##Phase 2", and a line of "**Phase 2**".
_TIGHT_HEADING = re.compile(r" {0,3}(#{1,6})([^\W\d].*)")
_BOLD_HEADING = re.compile(r"\*\*((?:phases? ?\d|end\b|questions?\b)[^*]*)\*\*:?\s*", re.IGNORECASE)


@dataclass
class _Part:
    """A section, while its blocks are gathered."""

    section: Section
    depth: int = 0
    question: str | None = None
    blocks: list[Block] = field(default_factory=list)

    @property
    def is_step(self) -> bool:
        return self.section.phases is not None or self.section.is_end

    @property
    def has_experiments(self) -> bool:
        return names_experiments(self.section.heading)


def read_lesson(content: bytes, file: str, folder: Path | None = None) -> Lesson:
    """`folder` is where the file lies, if it lies on this disk. Raises LessonError."""
    try:
        return _lesson(_lines(content), file, folder)
    except ParseError as mistake:
        raise LessonError(located(file, mistake.line, str(mistake))) from None


def _lines(content: bytes) -> list[str]:
    if len(content) > MAX_BYTES:
        raise ParseError(None, f"it is larger than {MAX_BYTES // 10**6} MB, the limit for a lesson.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ParseError(
            content.count(b"\n", 0, error.start) + 1, "this is not UTF-8 text. Save it as UTF-8."
        ) from None
    if not text.strip():
        raise ParseError(None, "it is empty.")
    return re.split(r"\r\n|\r|\n", text.replace("\N{NO-BREAK SPACE}", " "))


def _lesson(lines: list[str], file: str, folder: Path | None) -> Lesson:
    name = printable(PurePath(file).stem)
    settings = read_settings(lines)
    # Empty lines take the place of the settings, so that every line keeps its number.
    blocks = _blocks([""] * settings.length + lines[settings.length :])
    fence = _query_fence(blocks)
    title = _take_title(blocks) or settings.words.get("title") or name
    is_sql = language_of(fence) == "sql"
    text, ending = textwrap.dedent(fence.content), "sql" if is_sql else "py"
    query = QueryFile(name=title, file=f"{name}.{ending}", text=text, folder=folder, reads_tpch=is_sql)
    opening, *parts = _parts(blocks)
    summary = next((plain(block) for block in opening.blocks if block[0].type == "paragraph_open"), "")

    links, unchecked = Links(folder), list[tuple[int, str]]()
    questions, closing = [], []
    for part in (opening, *parts):
        (part if part.is_step else opening).section.claims += _take_claims(part.blocks, unchecked)
        if part.is_step or part is opening:
            part.section.html = _text(part.blocks, links)
        elif part.question is not None or (has_answer(part.blocks) and not part.has_experiments):
            questions += _questions(part, links)
        else:
            html = _text(part.blocks, links)
            closing.append(f'<section class="experiments">{html}</section>' if part.has_experiments else html)
    return Lesson(
        name=name,
        file=file,
        title=title,
        byline=" · ".join(settings.words[key] for key in ("author", "date") if key in settings.words),
        summary=summary,
        query=query,
        query_line=line_of(fence) + 1,
        options=settings.options.model_copy(update={"working_folder": folder}),
        opens_on_overview=settings.opens_on_overview,
        introduction=opening.section,
        steps=[part.section for part in parts if part.is_step],
        questions=questions,
        closing="".join(closing),
        warnings=[located(file, *warning) for warning in sorted(links.broken + unchecked)],
    )


def _blocks(lines: list[str]) -> list[Block]:
    for token, *_ in blocks_of("\n".join(lines)):
        if token.type == "fence":
            _check_closed(token, lines)
        elif token.type in ("paragraph_open", "heading_open"):
            for index in range(*token.map or (0, 0)):
                refuse_stray_setting(lines[index], index + 1)
                if token.type == "heading_open":
                    continue
                if found := _TIGHT_HEADING.fullmatch(lines[index]):
                    lines[index] = f"{found[1]} {found[2]}"
                elif found := _BOLD_HEADING.fullmatch(lines[index]):
                    lines[index] = f"## {found[1]}"
    return blocks_of("\n".join(lines))


def _check_closed(fence: Token, lines: list[str]) -> None:
    start, end = fence.map or (0, 0)
    marked = [line.strip() for line in lines[start + 1 : end] if line.strip().startswith(fence.markup)]
    if len(marked) != 1 or marked[0].strip(fence.markup):
        raise ParseError(start + 1, f"the block that starts here needs a line of {fence.markup} after it.")


def _query_fence(blocks: list[Block]) -> Token:
    fences = [token for block in blocks for token in block if token.type == "fence"]
    code = [fence for fence in fences if language_of(fence) in (*PYTHON, "")]
    for fence in code:
        if _SETS_QUERY.search(fence.content):
            if found := _IMPORTS_POLARS.search(fence.content):
                line = line_of(fence) + 1 + fence.content.count("\n", 0, found.start())
                raise ParseError(line, "a lesson runs on morselflow. Write `import morselflow as pl`.")
            fence.info, fence.meta["query"] = "python", True
            return fence
    if sql := next((fence for fence in fences if language_of(fence) == "sql"), None):
        sql.meta["query"] = True
        return sql
    if code:
        raise ParseError(
            line_of(code[0]), "no block of Python sets `query`, as in `query = pl.LazyFrame(...)`."
        )
    raise ParseError(
        1, "the lesson has no query. Add a ```python block that sets `query`, or a ```sql block."
    )


def _take_title(blocks: list[Block]) -> str | None:
    index, block = next((each for each in enumerate(blocks) if each[1][0].type == "heading_open"), (0, None))
    if block is None or (index > 0 and block[0].tag != "h1") or _opened_by(block):
        return None
    return plain(blocks.pop(index))


def _opened_by(block: Block) -> _Part | None:
    """The phase, the end or the question that a heading starts."""
    text, line, depth = plain(block), line_of(block[0]), int(block[0].tag[1])
    if tied := phases_in(text, line):
        return _Part(Section(tied[1], line, phases=tied[0]), depth)
    if heading := end_in(text):
        return _Part(Section(heading, line, is_end=True), depth)
    question = question_in(text)
    return None if question is None else _Part(Section(text, line), depth, question)


def _parts(blocks: list[Block]) -> list[_Part]:
    """The introduction, and all that follows it. Any other heading starts a closing section."""
    parts = [_Part(Section("", 1))]
    for block in blocks:
        if block[0].type == "heading_open":
            if part := _opened_by(block):
                _refuse_duplicate(part, parts)
                parts.append(part)
                continue
            depth = int(block[0].tag[1])
            if depth <= parts[-1].depth and not _answers(parts[-1], plain(block)):
                parts.append(_Part(Section(plain(block), line_of(block[0])), depth))
        parts[-1].blocks.append(block)
    return parts


def _answers(part: _Part, heading: str) -> bool:
    """Whether a heading starts the answer to what a part asks. A "Solution" may be a section too."""
    return is_answer_heading(heading) and (part.question is not None or heading.lower().startswith("answer"))


def _refuse_duplicate(new: _Part, parts: list[_Part]) -> None:
    place = new.section.phases, new.section.is_end
    old = next((part.section for part in parts if (part.section.phases, part.section.is_end) == place), None)
    if new.is_step and old:
        problem = f"{old.heading.split(':')[0]} already has its text, on line {old.line}."
        raise ParseError(new.section.line, problem)


def _take_claims(blocks: list[Block], unchecked: list[tuple[int, str]]) -> list[Claim]:
    """Take the blocks of claims out of the text. A doubtful one stays, and is noted in `unchecked`."""
    claims = []
    for token in (token for block in blocks for token in block if token.type == "fence"):
        language, line = language_of(token), line_of(token)
        if language in _CHECK or _MEANS_CHECK.fullmatch(language):
            try:
                claims += read_claims(token.content, line + 1)
                token.type, token.content = "html_block", ""
            except ParseError as mistake:
                if language in _CHECK:
                    raise
                unchecked.append((mistake.line or line, f"this block is shown, and not checked: {mistake}"))
        elif hint := did_you_mean(language, _CHECK[:1]):
            raise ParseError(line, f'a block marked "{token.info}" would not be checked.{hint}')
        elif did_you_mean(language, ["claims"]) or (
            "query" not in token.meta and looks_like_claims(token.content)
        ):
            unchecked.append((line, "this block is shown, and not checked. Start it with ```check."))
    return claims


def _text(blocks: list[Block], links: Links) -> str:
    """The HTML of a section that is no question. Any answer in it is folded away all the same."""
    stretches = ((is_answer, to_html(each, links)) for is_answer, each in split_at_answers(blocks))
    return "".join(folded_answer(html) if is_answer else html for is_answer, html in stretches)


def _questions(part: _Part, links: Links) -> list[Question]:
    lead = f"<p>{escape(part.question)}</p>" if part.question else ""
    questions = []
    for asked, answer in exercises_in(part.blocks):
        questions.append(Question(lead + to_html(asked, links), to_html(answer, links) if answer else None))
        lead = ""
    return [question for question in questions if question.html or question.answer]
