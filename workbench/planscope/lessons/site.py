"""The lessons as a static site. Each page is whole in itself, so it can also be passed on alone."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from planscope.files import replacing
from planscope.lessons.lesson import LessonError, located
from planscope.lessons.pages import Page, page_of
from planscope.lessons.questions import without_answers
from planscope.lessons.running import LessonRun
from planscope.render.html.assets import for_script, read, stylesheet, viewer_script
from plantext import printable

_MANIFEST = ".planscope-site"
"""Lists the files that were written last time, which are the only ones that may be replaced or removed."""

_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["printable"] = printable
_templates.filters["without_answers"] = without_answers


def site_of(lessons: Sequence[LessonRun]) -> dict[str, str]:
    """The text of each file, by its path. Raises LessonError."""
    if clashes := [run.lesson.file for run in lessons if run.lesson.name.lower() == "index"]:
        raise LessonError(located(clashes[0], None, "the site has an index of its own. Rename this file."))
    following = [lesson_run.lesson for lesson_run in lessons[1:]]
    return dict(_files([page_of(*pair) for pair in zip(lessons, [*following, None], strict=True)]))


def _files(pages: list[Page]) -> Iterator[tuple[str, str]]:
    for_paper = "\n".join(read(f"viewer/{name}.css") for name in ("base", "lesson", "tokens"))

    def filled(template: str, styles: str = for_paper, **values: object) -> str:
        return _templates.get_template(template).render(styles=styles, **values)

    for before, page, after in zip([None, *pages], pages, [*pages[1:], None], strict=False):
        name, view = page.lesson.name, for_script(page.view.model_dump_json())
        around = {"before": before, "after": after, "viewer": viewer_script()}
        yield f"{name}.html", filled("lesson.html", stylesheet(), page=page, view=view, **around)
        yield f"handouts/{name}.html", filled("handout.html", page=page)
        for moment in page.moments:
            yield f"slides/{name}/{moment.file}", filled("slide.svg", page=page, moment=moment)
    yield "print/worksheet.html", filled("worksheet.html", pages=pages, answers=False)
    yield "print/answer-key.html", filled("worksheet.html", pages=pages, answers=True)
    yield "index.html", filled("index.html", pages=pages)


def write_site(files: Mapping[str, str], folder: Path) -> None:
    """Replace the site that is there, and leave all else. Raises LessonError and OSError."""
    manifest = folder / _MANIFEST
    earlier = manifest.read_text("utf-8").splitlines() if manifest.exists() else []
    if in_the_way := [name for name in files if name not in earlier and (folder / name).exists()]:
        problem = "it is not from an earlier site, and would be lost. Move it, or write to another folder."
        raise LessonError(located(str(folder / in_the_way[0]), None, problem))

    # Both lists go in first, so that a write which fails half way can be tried again.
    _write(manifest, "\n".join(dict.fromkeys([*earlier, *files])))
    for name, text in files.items():
        _write(folder / name, text)
    # On a disk that ignores case, a page whose name changed only in case is still the same file.
    written = {(folder / name).stat().st_ino for name in files}
    for path in (folder / name for name in earlier):
        if (
            path.is_file()
            and path.stat().st_ino not in written
            and folder.resolve() in path.resolve().parents
        ):
            path.unlink()
            with suppress(OSError):
                path.parent.rmdir()
    _write(manifest, "\n".join(files))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
