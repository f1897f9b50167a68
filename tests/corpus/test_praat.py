from hypothesis import given, settings
from hypothesis import strategies as st
from praatio import textgrid

from hubbub.corpus.praat import read_interval_tiers

LABELS = st.text('až 1"!=[]', min_size=1, max_size=8).map(str.strip).filter(bool)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(LABELS, max_size=4), st.sampled_from(["long_textgrid", "short_textgrid"]))
def test_what_praatio_writes_is_read_back(tmp_path_factory, labels, form):
    intervals = [(n + 5e-05, n + 0.5, label) for n, label in enumerate(labels)]
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("item [1]", intervals, 0, 5))
    path = tmp_path_factory.getbasetemp() / "grid.TextGrid"
    grid.save(str(path), form, includeBlankSpaces=True)
    assert read_interval_tiers(path, "utf-8") == [("item [1]", intervals)]


def test_real_textgrids_read_as_praatio_reads_them(shared):
    for path in sorted((shared / "formats/textgrid").glob("*.TextGrid")):
        theirs = textgrid.openTextgrid(str(path), includeEmptyIntervals=False).tiers[0]
        ((name, intervals),) = read_interval_tiers(path, "utf-8")
        assert name == theirs.name
        assert [(start, end, label.strip()) for start, end, label in intervals] == list(
            map(tuple, theirs.entries)
        )
