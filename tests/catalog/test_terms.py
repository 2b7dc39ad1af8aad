"""Notes are analysed by a quicker route than queries, and both must give the same terms."""

from hypothesis import example, given
from hypothesis import strategies as st

from memfold.catalog.terms import UNINDEXED, analyse, inner_terms, terms_of

PIECES = [*"sSaB19_-./:'’#+“(,)@é中文のカ", "the", "The", "get", "User", "HTTP", "ran", "Boxes", "++", "::", "x" * 47]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join))
@example("[it's](https://example.org/the/ranBoxes_v2#c++)")
def test_a_note_and_a_query_give_the_same_terms(chunk):
    expected = [term for term, word in terms_of(chunk) if word not in UNINDEXED] + inner_terms(chunk)
    assert analyse(chunk).split() == expected
