"""However a teacher sets out questions, their answers are kept apart."""

import re

import pytest

from planscope.lessons.questions import without_answers
from tests.workbench.lessons.writing import changed, read

ONE = "## Question\n\nWhy?\n\nAnswer: Because.\n"


def words(markup):
    return " ".join(re.sub(r"<[^>]*>", " ", markup).split())


def questions_of(text):
    lesson = read(changed(ONE, text))
    assert lesson.closing == ""
    return [(words(each.html), each.answer and words(each.answer)) for each in lesson.questions]


@pytest.mark.parametrize(
    "text",
    [
        "## Questions\n\nWhy?\n\nAnswer: Because.\n\nHow?\n\nAnswer: So.",
        "## Questions\nWhy?\nAnswer: Because.\nHow?\nAnswer: So.",
        "## Questions\n\n1. Why?\n   Answer: Because.\n2. How?\n   Answer: So.",
        "## Questions\n\n1. Why?\n\n   **Answer:** Because.\n\n2. How?\n\n   *Answer*: So.",
        "## Questions\n\n1. Why?\n\nAnswer: Because.\n\n2. How?\n\nAnswer: So.",
        "## Questions\n\n- Why? Answer: Because.\n- How? answer: So.",
        "## Questions\n\n- Why?\n  - Answer: Because.\n- How?\n  - Answer: So.",
        "## Questions\n\nWhy?\n\n> Answer: Because.\n\nHow?\n\n> Answer: So.",
        "## Questions\n\n### Why?\n\nAnswer: Because.\n\n### How?\n\nAnswer: So.",
        "## Questions\n\nWhy?\n\n### Answer\n\nBecause.\n\nHow?\n\n### Answer\n\nSo.",
        "## Questions\n\n### Question 1\n\nWhy?\n\nAnswer: Because.\n\n### Question 2: How?\n\nAnswer - So.",
        "## Questions\n\nWhy?\n\nSolution: Because.\n\nHow?\n\nSolution: So.",
        "## Q1\n\nWhy?\n\n## Answer 1\n\nBecause.\n\n## Q2\n\nHow?\n\n## Solution\n\nSo.",
        "## Questions\n\nWhy?\n\n<details><summary>Answer</summary>\n\nBecause.\n\n</details>\n\n"
        "How?\n\n<details><summary>Show the answer</summary>So.</details>",
    ],
)
def test_several_questions_each_get_their_answer(text):
    assert questions_of(text) == [("Why?", "Because."), ("How?", "So.")]


@pytest.mark.parametrize(
    ("text", "questions"),
    [
        ("## Quiz\n\nWhy?\n\nAnswer: Because.", [("Quiz Why?", "Because.")]),
        ("## Questions\n\nQ: Why?\nA: Because.", [("Q: Why?", "Because.")]),
        ("## Question\n\nWhich?\nA: this\nB: that", [("Which? A: this B: that", None)]),
        ("## Question\n\nWhich?\n\n- this\n- that\nAnswer: That.", [("Which? this that", "That.")]),
        (
            "## Questions\n\n1. Why?\n2. How?\n\n## Answers\n\n1. Because.\n2. So.",
            [("Why? How?", "Because. So.")],
        ),
        ("## Questions\n\n1. Why?\n   Answer: Because.\n2. How?", [("Why?", "Because."), ("How?", None)]),
        (
            ONE + "\nIt is the\nanswer. Is it?\n\n### More\n\nYes.",
            [("Why?", "Because. It is the answer. Is it? More Yes.")],
        ),
    ],
)
def test_other_layouts_show_no_answer_and_lose_no_word(text, questions):
    assert questions_of(text) == questions


def test_an_answer_in_a_phase_is_folded_up_to_the_next_heading():
    html = (
        read(changed("It sends them.", "When?\n\nAnswer: Now.\n\nAt once.\n\n### More\n\nSolution: a sort."))
        .steps[1]
        .html
    )
    assert words(html) == "When? Show the answer Now. At once. More Solution: a sort."
    assert words(without_answers(html)) == "When? More Solution: a sort."
