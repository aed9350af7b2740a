"""The viewer makes the same whole phases of a view as Python has."""

import json

from planscope.render.html.assets import read
from planscope.render.html.view import view_of
from tests.workbench.recording.concats import concat_of

UNPACK = """async ([history, source, text]) => {
    const urlOf = code => URL.createObjectURL(new Blob([code], {type: "text/javascript"}));
    const unpack = await import(urlOf(source.replace("./history.js", urlOf(history))));
    const view = JSON.parse(text);
    return JSON.stringify([unpack.unpackRecording(view.recording), unpack.unpackWaits(view.waits)]);
}"""


def test_a_long_run_is_unpacked_as_python_has_it(browser):
    view = view_of(concat_of("morselflow", "sorted", 10))
    sources = [read(f"viewer/recording/{name}.js") for name in ("history", "unpack")]
    with browser.new_page() as page:
        whole = page.evaluate(UNPACK, [*sources, view.model_dump_json()])
    recording, waits = json.loads(whole)
    assert recording == view.recording.model_dump(mode="json")
    assert waits == [each.model_dump() for each in view.waits]
