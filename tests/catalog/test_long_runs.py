"""A huge run without spaces costs no more memory than prose does, and hides none of the prose around it."""

import base64
import random
import tracemalloc

import pytest
from support import ids

SIZE = 200_000
DATA = random.Random(1).randbytes(SIZE * 3 // 4)
BASE64 = base64.b64encode(DATA).decode()
RUNS = {
    "image": f"![x](data:image/png;base64,{BASE64})",
    "HTML": f'<code><img src="data:image/png;base64,{BASE64}"></code>',
    "hex": DATA.hex()[:SIZE],
    "minified": "".join(f"node.walk(item[{number % 100}],depth);" for number in range(SIZE // 26)),
    "Chinese": "水獭睡在河边" * (SIZE // 18),
}


def peak_of_reading(memory, folder, run):
    (folder / "otter.md").write_text(f"The otter sleeps {run} while the heron waits.\n", encoding="utf-8")
    tracemalloc.start()
    try:
        [hit] = memory.recall("heron").hits
        memory.lint()
        return hit, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("kind", RUNS)
def test_a_long_run_takes_about_the_memory_of_prose(memory_of, folder, kind):
    memory = memory_of({}, "plain")
    peak_of_reading(memory, folder, "[once](a.md) to load all the modules")
    _, for_prose = peak_of_reading(memory, folder, "and the river runs on " * (SIZE // 22))
    hit, for_run = peak_of_reading(memory, folder, RUNS[kind])
    assert "the heron waits" in hit.snippet
    assert for_run < 2 * for_prose


def test_a_pasted_image_is_no_part_of_the_description(memory_of):
    memory = memory_of({"otter.md": f"{RUNS['image']} The otter sleeps.\n"}, "plain")
    assert memory.show("otter").description == "The otter sleeps."


@pytest.mark.parametrize(("filler", "word"), [("a.b-", "heron"), ("水獭", "苍鹭"), ("f(x);", "heron")])
def test_a_word_is_found_wherever_it_stands_in_a_long_run(memory_of, filler, word):
    places = range(1940, 2010, 4)
    files = {f"n{at}.md": (filler * 2000)[: at - at % len(filler)] + word + filler[1:] + filler * 600 for at in places}
    assert len(ids(memory_of(files, "plain").recall(word, k=50).hits)) == len(places)
