"""The quick reader of simple headers gives what the YAML parser gives, or nothing."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memfold.markdown.header import load_yaml
from memfold.markdown.simple_yaml import load_simple_yaml

PIECES = st.sampled_from([*"ab1é ,:#-?[]{}\"'\\&*!|>%@`~.\t\x85\xa0", "a", "b c", ", ", ": ", " #", "---"])
TEXT = st.lists(PIECES, max_size=3).map("".join)
SCALARS = st.builds(str.format, st.sampled_from(["", "{}", "a{}", "a{}b", '"{}"', "'{}'"]), TEXT)
VALUES = SCALARS | st.lists(SCALARS, max_size=3).map(lambda items: f"[{', '.join(items)}]")
STARTS = st.sampled_from(["a: ", "b:  ", "a:", "b:\n  - ", "c:\n- ", "d:\n  e: ", "- ", "  - ", "  f: ", "    - ", " "])
LINES = st.tuples(STARTS, VALUES, st.sampled_from(["\n", "\r\n", " \n"])).map("".join)


def with_types(tree):
    if isinstance(tree, dict):
        return [(key, with_types(value)) for key, value in tree.items()]
    return [with_types(item) for item in tree] if isinstance(tree, list) else (type(tree), tree)


@given(st.lists(LINES, min_size=1, max_size=3).map("".join))
def test_it_agrees_with_the_parser(source):
    if (tree := load_simple_yaml(source)) is not None:
        assert with_types(tree) == with_types(load_yaml(source))


@pytest.mark.parametrize(
    "source",
    [
        "title: C# at 09:30\r\ntags: [a, 'b, c', \"[[d]]\"]\r\nempty:\r\n",
        'tags:\n  - a\n  - "[[b]]"\nrelated:\n- c\nnone: []\n',
        "name: port\nmetadata:\n  type: project\n  tags: [a]\n",
    ],
)
def test_it_reads_the_usual_headers(source):
    assert with_types(load_simple_yaml(source)) == with_types(load_yaml(source))
