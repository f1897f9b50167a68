"""The section on what a corpus holds, and what of it was rejected."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from hubbub.corpus.manifests import read_utterances
from hubbub.corpus.prepare import REJECTED, PreparedCorpus
from hubbub.corpus.summary import summarise
from hubbub.formats.tsv import read_tsv
from hubbub.report.page.markup import Content, row, table, tag
from hubbub.report.page.run import RunResults
from hubbub.report.render import FormattedTable, commonest
from hubbub.text.normalise import is_event

MOST_CAUSES = 20


def contents(run: RunResults, corpus: str) -> Iterator[Content]:
    """What `hubbub check` says."""
    folder = run.corpora[corpus]
    splits = {split: read_utterances(folder, split) for split in ("train", "dev", "test")}
    lines = summarise(PreparedCorpus(splits, Counter(), Counter(), (), (), ()), run.rates)
    header, *rows = (line.split() for line in lines[: len(splits) + 1])
    sizes = pd.DataFrame(rows, columns=[name.capitalize() for name in header]).set_index("Split")
    # A tag may hold a whole remark, as in <she told me to leave>.
    remarks = [line for line in lines[len(splits) + 1 :] if line and not any(map(is_event, line.split()))]

    # A cause's details follow a colon. They and the other columns may name the user's files.
    causes = Counter(
        f"{r['split']}, {r['outcome']}: {r['cause'].partition(':')[0]}" for r in read_tsv(folder / REJECTED)
    )
    if not causes:
        remarks.append("No utterance was rejected.")
    items = (tag("li.warning" if line.startswith("Warning") else "li", line) for line in remarks)
    yield row(table(FormattedTable(f"Size of {corpus}", sizes)), tag("ul", items))
    if causes:
        note = f"details/{corpus}/{REJECTED} lists all {causes.total():,}."
        yield table(commonest("Rejected and left out", "Cause", causes, MOST_CAUSES, [note]))
