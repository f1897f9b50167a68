"""Lhotse manifests, read and written without Lhotse, whose import takes longer than most jobs."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hubbub.corpus.utterance import Audio, Mark, Utterance

_STM = "STM"  # No metadata has this key, as headings are in lower case.


def manifest_paths(folder: Path, split: str) -> tuple[Path, Path, Path]:
    """A split's recordings, its supervisions, and the supervisions that have no usable audio.

    The last are kept apart because Lhotse refuses a supervision without a recording.
    """
    return (
        folder / f"recordings_{split}.jsonl",
        folder / f"supervisions_{split}.jsonl",
        folder / f"unheard_{split}.jsonl",
    )


def write_utterances(folder: Path, split: str, utterances: Iterable[Utterance]) -> None:
    """Write a split's manifests. Utterances of one `recording` must have the same audio."""
    ordered = sorted(utterances, key=_order)
    audio: dict[str, Audio] = {}
    for utterance in ordered:
        if utterance.audio and audio.setdefault(utterance.recording, utterance.audio) != utterance.audio:
            raise ValueError(f"recording {utterance.recording} has two audio files")
    folder.mkdir(parents=True, exist_ok=True)
    recordings, supervisions, without_audio = manifest_paths(folder, split)
    _write(recordings, (_recording(name, file) for name, file in audio.items()))
    _write(supervisions, (_supervision(u) for u in ordered if u.audio))
    _write(without_audio, (_supervision(u) for u in ordered if not u.audio))


def share_recordings(folder: Path, split: str, source: Path) -> None:
    """Take the recordings of a split from the manifests in `source`, which know where the corpus now lies."""
    link = manifest_paths(folder, split)[0]
    link.unlink()
    link.symlink_to(manifest_paths(source, split)[0].relative_to(folder, walk_up=True))


def read_utterances(folder: Path, split: str) -> list[Utterance]:
    """A split's utterances, sorted by speaker and id."""
    recordings, supervisions, without_audio = manifest_paths(folder, split)
    audio = {
        row["id"]: Audio(
            Path(row["sources"][0]["source"]),
            row["sampling_rate"],
            row["num_samples"],
            len(row["channel_ids"]),
        )
        for row in _read(recordings)
    }
    utterances = [_utterance(row, audio[row["recording_id"]]) for row in _read(supervisions)]
    utterances += [_utterance(row, None) for row in _read(without_audio)]
    return sorted(utterances, key=_order)


def _order(utterance: Utterance) -> tuple[str, str]:
    return utterance.speaker, utterance.id


def _recording(name: str, audio: Audio) -> dict[str, Any]:
    channels = list(range(audio.channels))
    return {
        "id": name,
        "sources": [{"type": "file", "channels": channels, "source": str(audio.path)}],
        "sampling_rate": audio.rate,
        "num_samples": audio.frames,
        "duration": audio.duration,
        "channel_ids": channels,
    }


def _supervision(utterance: Utterance) -> dict[str, Any]:
    every_channel = list(range(utterance.audio.channels if utterance.audio else 1))
    alignment = {
        tier: [[mark.label, utterance.start + mark.start, mark.end - mark.start, None] for mark in marks]
        for tier, marks in utterance.marks.items()
    }
    stm = {"file_and_channel": utterance.file_and_channel, "optional": utterance.optional}
    return {
        "id": utterance.id,
        "recording_id": utterance.recording,
        "start": utterance.start,
        "duration": utterance.duration,
        "channel": every_channel if utterance.channel is None else utterance.channel,
        "text": " ".join(utterance.words),
        "speaker": utterance.speaker,
        "gender": utterance.metadata.get("gender"),
        "custom": dict(sorted(utterance.metadata.items())) | ({_STM: stm} if any(stm.values()) else {}),
    } | ({"alignment": alignment} if alignment else {})


def _utterance(row: dict[str, Any], audio: Audio | None) -> Utterance:
    stm = row["custom"].pop(_STM, {})
    return Utterance(
        id=row["id"],
        speaker=row["speaker"],
        words=tuple(row["text"].split()),
        optional=tuple(stm.get("optional", ())),
        recording=row["recording_id"],
        file_and_channel=tuple(stm["file_and_channel"]) if stm.get("file_and_channel") else None,
        start=row["start"],
        duration=row["duration"],
        channel=None if isinstance(row["channel"], list) else row["channel"],
        metadata=row["custom"],
        marks={
            tier: tuple(
                Mark(label, at - row["start"], at - row["start"] + length) for label, at, length, _ in items
            )
            for tier, items in row.get("alignment", {}).items()
        },
        audio=audio,
    )


def _write(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    with path.open("w", encoding="ascii") as file:  # Escaped, so that Lhotse reads it in any locale.
        file.writelines(json.dumps(row) + "\n" for row in rows)


def _read(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8") as file:
        yield from map(json.loads, file)
