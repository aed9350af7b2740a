"""Presenting a lesson with a remote control, and noting what the room gets to see."""

import html
import re

PROJECTOR = {"width": 1280, "height": 720}
_MOST_PRESSES = 80

# After each key, it notes the blocks of text whose first and last lines are on the screen, uncovered.
# A block that is taller than the screen can show its two ends at different times.
_WATCH = """() => {
    const column = document.querySelector(".guide");
    const isInView = (block, y) => {
        const { left, width } = block.getBoundingClientRect();
        return block.contains(document.elementFromPoint(left + width / 2, y));
    };
    const [starts, ends] = [new Set(), new Set()];
    window.seen = new Set();
    window.look = () => {
        for (const block of column.querySelectorAll("h2, p, li, tr, pre")) {
            if (!block.checkVisibility()) continue;
            const { top, bottom, height } = block.getBoundingClientRect();
            const [start, end] = [isInView(block, top + 4), isInView(block, bottom - 4)];
            if (start) starts.add(block);
            if (end) ends.add(block);
            const isTall = height > 0.8 * Math.min(column.clientHeight, innerHeight / 2);
            if (isTall ? starts.has(block) && ends.has(block) : start && end) seen.add(block.textContent);
        }
        const scrolled = [column, column.closest(".run")].map((each) => each.scrollTop);
        return JSON.stringify([location.search, scrolled, column.querySelectorAll("[open]").length]);
    };
}"""


def click_through(tab, key):
    """Press a key until it changes nothing. Returns the text of each block that was in view."""
    tab.page.evaluate(_WATCH)
    place = None
    for _ in range(_MOST_PRESSES):
        before, place = place, tab.page.evaluate("look()")
        if place == before:
            return {_squeezed(text) for text in tab.page.evaluate("[...seen]")}
        tab.page.keyboard.press(key)
    raise AssertionError(f"{key} still moves on after {_MOST_PRESSES} presses")


def words_in(markup):
    """The text of each paragraph, item, row and block of code."""
    blocks = re.findall(r"<(p|li|tr|pre)\b[^>]*>(.*?)</\1>", markup, flags=re.DOTALL)
    return [_squeezed(html.unescape(re.sub(r"<[^>]*>", "", inner))) for _, inner in blocks]


def unseen(lesson, seen):
    """The blocks of the lesson's file, its answers too, that were never in view."""
    markup = [lesson.introduction.html, *(step.html for step in lesson.steps), lesson.closing]
    markup += [question.html + question.answer for question in lesson.questions]
    wanted = [*words_in("".join(markup)), *(_squeezed(step.heading) for step in lesson.steps)]
    assert len(wanted) > 10
    return [text for text in wanted if text not in seen]


def _squeezed(text):
    return "".join(text.split())
