import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from issue_cases import context_of, issues, last_fifth
from sklearn.feature_extraction.text import TfidfVectorizer

from effortdb.estimators import Context, preprocessor
from effortdb.estimators.text.tfidf import Tfidf
from effortdb.estimators.text.words import MOST_CHARACTERS, Text


def names(strings, **options):
    fitted = Tfidf.fit(Text(strings), np.arange(len(strings)), min_rows=1, **options)
    return [fitted.name(column) for column in range(len(fitted.terms))]


def test_the_weights_are_scikit_learns():
    strings = issues(120).description.tolist()
    fitted = Tfidf.fit(Text(strings), np.arange(80))
    theirs = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit(strings[:80])
    order = [theirs.vocabulary_[fitted.name(column)] for column in range(len(fitted.terms))]
    assert len(order) == len(theirs.vocabulary_) > 100
    expected = theirs.transform(strings).toarray()[:, order]
    np.testing.assert_allclose(fitted.transform(np.arange(120)).toarray(), expected)


def test_words_in_any_script_and_their_stems():
    assert names(["Größe_ändern!", "修正"], pairs=False) == ["grösse", "ändern", "修", "正"]
    stems = names(["Migrating, migration", "component17"], pairs=False, stems=True)
    assert stems == [",", "component17", "migrat"]


def test_a_pair_never_spans_two_rows():
    assert names(["a b", "", "c"]) == ["a", "b", "c", "a b"]


def test_a_long_description_does_not_crowd_out_the_title():
    text = Context.of({"description": ["x " * MOST_CHARACTERS + "late"], "title": ["y"]}).all_text
    assert text.terms.words == ["x", "y"]


@given(
    st.lists(st.text("ab .é\n修", max_size=12), min_size=5, max_size=8), st.text(), st.booleans()
)
def test_a_row_keeps_its_bits_whatever_another_test_row_says(strings, other, stems):
    def weights(last):
        fitted = Tfidf.fit(Text([*strings, last]), np.arange(4), stems=stems)
        return fitted.transform(np.arange(len(strings))).toarray().tolist()

    assert weights(other) == weights("")


def test_dense_learners_get_only_the_commonest_terms_after_their_own_columns():
    frame, spec = issues(), preprocessor("tfidf")
    folds = last_fifth(frame.points, np.arange(300)[:, None])
    for settings, added in (({}, 300), ({"terms": 7}, 7)):
        wider = spec.transform(folds, spec.settings(settings), context_of(frame))
        assert wider.source.tolist() == [[0] + [-1] * added]
        assert wider.features(0)[:, 0].tolist() == list(range(300))
