"""From a corpus to its manifests and the list of what was rejected."""

import csv
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hubbub.corpus import freshness
from hubbub.corpus.convert import Converter
from hubbub.corpus.gather import gather
from hubbub.corpus.manifests import write_utterances
from hubbub.corpus.orthography import describe_orthography
from hubbub.corpus.reading import Reading
from hubbub.corpus.screening import Screened, screen
from hubbub.corpus.selection import select
from hubbub.corpus.settings import MAX_SCORED_WORDS, SPLITS, CorpusSettings
from hubbub.corpus.splits import complete_splits
from hubbub.corpus.tables import as_text_cell
from hubbub.corpus.utterance import Utterance
from hubbub.digests import Digests
from hubbub.errors import InputError
from hubbub.text.normalise import is_event

REJECTED = "rejected.tsv"
CONVERTED = "converted"
_SHOWN_PROBLEMS = 20


@dataclass(frozen=True)
class PreparedCorpus:
    """What a corpus turned out to hold."""

    splits: Mapping[str, list[Utterance]]
    rejected: Counter[str]  # utterances with unusable audio, by cause
    left_out: Counter[str]  # stretches that are neither trained on nor scored, by cause
    examples: Sequence[str]  # the first rejection of each cause
    notes: Sequence[str]
    problems: Sequence[str]  # with any of these, no manifest is written


def prepare(settings: CorpusSettings, folder: Path, threads: int = 1) -> PreparedCorpus:
    """Write the manifests of train, dev and test, and rejected.tsv, or raise all problems as one error."""
    prepared = try_prepare(settings, folder, threads, Digests())
    refuse(prepared.problems)
    return prepared


def refuse(problems: Sequence[str], heading: str = "The corpus") -> None:
    """Raise one `InputError` for any number of problems but none."""
    if distinct := list(dict.fromkeys(problems)):
        lines = [f"- {problem}" for problem in distinct]
        if len(lines) > _SHOWN_PROBLEMS:  # The last are of other kinds than the first.
            lines[_SHOWN_PROBLEMS - 5 : -5] = [f"- ... {len(lines) - _SHOWN_PROBLEMS:,} more ..."]
        count = f"{len(distinct):,} problems" if len(distinct) > 1 else "a problem"
        raise InputError("\n".join([f"{heading} has {count}:", *lines]))


def try_prepare(
    settings: CorpusSettings,
    folder: Path,
    threads: int,
    digests: Digests | None = None,
    earlier: Path | None = None,
) -> PreparedCorpus:
    """As `prepare`, but return the problems, for a caller that has more to check.

    With `digests`, it records what it read. `earlier` is the folder of a call whose conversions may serve.
    """
    folder = folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / freshness.RECORD).unlink(missing_ok=True)
    reading = Reading(settings, folder, digests)
    converter = Converter(folder / CONVERTED, earlier and earlier / CONVERTED)
    gathered = gather(reading)
    given: dict[str, list[Screened]] = {split: [] for split in SPLITS}
    screened = screen([entry for _, entry in gathered], reading, converter, threads)
    for (split, _), item in zip(gathered, screened, strict=True):
        given[split].append(item)
    items = complete_splits(given, reading)
    items = {split: _selected(split, items[split], reading) for split in SPLITS}
    _write_rejected(folder / REJECTED, items)

    splits = {split: _kept(split, items[split]) for split in SPLITS}
    readable = not reading.problems
    # What is held out counts with the training speech: one bad file is a large share of a small split.
    held_out = [item for split in ("dev", "test") if not given[split] for item in items[split]]
    for split in (split for split in SPLITS if given[split]):
        judged = items[split] + (held_out if split == "train" else [])
        reading.problems += _too_many_rejected(split, judged, settings)
    reading.problems += _too_long_to_score(items["dev"] + items["test"])
    if readable and not reading.problems:
        reading.problems += [
            _empty(split, items[split]) for split in SPLITS if not _has_speech(splits[split])
        ]
    if not reading.problems:
        for split in SPLITS:
            write_utterances(folder, split, splits[split])
        converter.remove_unused()
        freshness.record(folder, reading.signatures)
    everything = [item for split in SPLITS for item in items[split]]
    firsts = {_kind(item.rejected): item for item in reversed(everything) if item.rejected}
    return PreparedCorpus(
        splits,
        rejected=_causes(item.rejected for item in everything),
        left_out=_causes(item.left_out for item in everything),
        examples=[_example(item) for item in firsts.values()],
        notes=[*dict.fromkeys(reading.notes), *describe_orthography(everything, settings)],
        problems=reading.problems,
    )


def _selected(split: str, items: list[Screened], reading: Reading) -> list[Screened]:
    if not (where := getattr(reading.settings.select, split)) or not items:
        return items
    try:
        chosen = {
            utterance.id for utterance in select([item.utterance for item in items], where, reading.origins)
        }
    except InputError as error:
        reading.problems.append(f"`select.{split}`: {error}")
        return items
    return [item for item in items if item.utterance.id in chosen]


def _kept(split: str, items: list[Screened]) -> list[Utterance]:
    """Bad audio takes an utterance out of training, but not out of a score."""
    return [i.utterance for i in items if not i.left_out and not (i.rejected and split == "train")]


def _has_speech(utterances: list[Utterance]) -> bool:
    return any(utterance.audio and utterance.words for utterance in utterances)


def _kind(cause: str) -> str:
    return cause.partition(":")[0]


def _example(item: Screened) -> str:
    audio = item.entry.audio
    return f"{item.entry.id} ({audio if isinstance(audio, Path) else item.entry.origin}): {item.rejected}"


def _causes(causes: Iterable[str]) -> Counter[str]:
    return Counter(_kind(cause) for cause in causes if cause)


def describe_causes(causes: Counter[str]) -> str:
    """Such as `missing audio 3, digital silence 1`."""
    return ", ".join(f"{cause} {count:,}" for cause, count in causes.most_common())


def _too_many_rejected(split: str, items: list[Screened], settings: CorpusSettings) -> list[str]:
    usable = [item for item in items if not item.left_out]
    rejected = [item for item in usable if item.rejected]
    refused_commands = any(item.entry.command for item in rejected) and not settings.allow_commands
    if len(rejected) <= settings.max_rejected * len(usable) or refused_commands:
        return []
    return [
        f"{len(rejected):,} of {len(usable):,} {split} utterances are rejected, more than `max_rejected` "
        f"({settings.max_rejected:g}) allows: {describe_causes(_causes(i.rejected for i in rejected))}. "
        f"The first is {_example(rejected[0])}."
    ]


def _too_long_to_score(items: list[Screened]) -> list[str]:
    long = (item for item in items if len(item.utterance.words) > MAX_SCORED_WORDS and not item.left_out)
    counts = ((item.entry, sum(not is_event(word) for word in item.utterance.words)) for item in long)
    return [
        f"{entry.origin}: {entry.id} has {count:,} words, and at most {MAX_SCORED_WORDS:,} can be scored as "
        "one utterance. Divide its recording into segments."
        for entry, count in counts
        if count > MAX_SCORED_WORDS
    ]


def _empty(split: str, items: list[Screened]) -> str:
    cause, *others = {item.left_out for item in items} or {""}
    if cause.startswith("also in") and not others:
        return f"Nothing is left of the {split} split: all its {len(items):,} utterances are {cause}."
    left_out = describe_causes(_causes(item.left_out for item in items))
    advice = f"Left out: {left_out}." if left_out else "Each split needs an utterance with audio and words."
    return f"The {split} split has no transcribed speech. {advice}"


def _write_rejected(path: Path, items: Mapping[str, list[Screened]]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerow(["split", "id", "outcome", "cause", "audio", "listed_at"])
        for split, item in ((name, each) for name in SPLITS for each in items[name]):
            if item.left_out or item.rejected:
                outcome = "left out" if item.left_out else "rejected" if split == "train" else "all deleted"
                cells = [item.entry.id, outcome, item.left_out or item.rejected, str(item.entry.audio or "")]
                table.writerow(map(as_text_cell, [split, *cells, item.entry.origin]))
