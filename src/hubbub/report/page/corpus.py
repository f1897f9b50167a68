"""The section on what a corpus holds, and what of it was rejected."""

from collections import Counter
from collections.abc import Iterator

from hubbub.corpus.manifests import read_utterances
from hubbub.corpus.prepare import REJECTED, Prepared
from hubbub.corpus.summary import summarise
from hubbub.report.page.markup import Content, row, table, tag
from hubbub.report.page.run import Run
from hubbub.report.page.stored import read_tsv
from hubbub.report.render import Table

MOST_REJECTED = 20


def contents(run: Run, corpus: str) -> Iterator[Content]:
    """What `hubbub check` says."""
    folder = run.corpora[corpus]
    splits = {split: read_utterances(folder, split) for split in ("train", "dev", "test")}
    lines = summarise(Prepared(splits, Counter(), Counter(), (), (), ()), run.rates)
    header, *sizes = (line.split() for line in lines[: len(splits) + 1])
    remarks = [line for line in lines[len(splits) + 1 :] if line]

    rejected = list(read_tsv(folder / REJECTED))
    if not rejected:
        remarks.append("No utterance was rejected.")
    yield row(
        table(Table(f"Size of {corpus}", [name.capitalize() for name in header], sizes)),
        tag("ul", (tag("li" + ".warning" * line.startswith("Warning"), line) for line in remarks)),
    )
    if rejected:
        # A cause's details follow a colon. They and the other columns may name the user's files.
        kinds: dict[tuple[str, ...], list[str]] = {}
        for line in rejected:
            kinds.setdefault((line["split"], line["outcome"], line["cause"].partition(":")[0]), []).append(
                line["id"]
            )
        rows = [
            (*kind, ", ".join(ids[:3]) + ", …" * (len(ids) > 3), f"{len(ids):,}")
            for kind, ids in sorted(kinds.items(), key=lambda item: -len(item[1]))[:MOST_REJECTED]
        ]
        header = ["Split", "Outcome", "Cause", "Utterances", "Number"]
        note = f"details/{corpus}/{REJECTED} lists all {len(rejected):,}."
        yield table(Table("Rejected and left out", header, rows, labels=4, notes=[note]))
