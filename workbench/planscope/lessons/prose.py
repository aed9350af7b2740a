"""A lesson's Markdown as HTML that is safe to show, and that needs no other file."""

import re
from collections.abc import Sequence
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from planscope.lessons.links import Links
from planscope.render.html.highlighting import highlighted

PYTHON = ("python", "python3", "py")

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)

_markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])

Block = list[Token]
"""The tokens of one paragraph, heading, list or the like."""


def blocks_of(text: str, first_line: int = 1) -> list[Block]:
    """Parse Markdown that starts on that line of its file."""
    return blocks_in(_markdown.parse("\n" * (first_line - 1) + text))


def blocks_in(tokens: Sequence[Token]) -> list[Block]:
    """The outermost blocks that the tokens make up."""
    blocks: list[Block] = []
    for token in tokens:
        if token.level == tokens[0].level and token.nesting >= 0:
            blocks.append([])
        blocks[-1].append(token)
    return blocks


def line_of(token: Token) -> int:
    return token.map[0] + 1 if token.map else 1


def language_of(fence: Token) -> str:
    found = re.search(r"\w+", fence.info)
    return found[0].lower() if found else ""


def plain(block: Block) -> str:
    """The words of a paragraph or a heading."""
    parts = (part for token in block for part in token.children or [])
    words = (" " if "break" in part.type else part.content for part in parts if part.type != "image")
    return " ".join(_COMMENT.sub("", "".join(words)).split())


def to_html(blocks: Sequence[Block], links: Links) -> str:
    """Render blocks, with their images and linked files taken in. Raises ParseError."""
    tokens = [token for block in blocks for token in block]
    for token in tokens:
        line = line_of(token)
        for part in (token, *(token.children or [])):
            _adapt(part, line, links)
            if part.type in ("softbreak", "hardbreak"):
                line += 1
    html: str = _markdown.renderer.render(tokens, _markdown.options, {})
    return html


def _adapt(token: Token, line: int, links: Links) -> None:
    match token.type:
        case "html_inline" | "html_block":
            text = escape(_COMMENT.sub("", token.content).strip())
            token.content = f"<p>{text}</p>" if text and token.block else text
        case "fence" if language_of(token) in (*PYTHON, "sql"):
            role = ' class="query"' if "query" in token.meta else ""
            code = highlighted(token.content, language_of(token))
            token.type, token.content = "html_block", f"<pre{role}>{code}</pre>"
        case "heading_open" | "heading_close" if token.tag == "h1":
            token.tag = "h2"
        case "image":
            token.attrSet("src", links.image(str(token.attrs["src"]), line))
        case "link_open":
            token.attrs.update(links.attributes_of(str(token.attrs["href"]), line))
