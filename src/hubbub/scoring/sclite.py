"""Align hypotheses with their references, by NIST's sclite."""

import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from hubbub.corpus.settings import MAX_SCORED_WORDS
from hubbub.errors import InputError
from hubbub.scoring.errors import Alignment, ErrorCounts
from hubbub.text.normalise import is_event

type Pair = tuple[Sequence[str], Sequence[str]]
"""A reference and a hypothesis."""


WORDS_PER_CALL = 400_000
"""sclite keeps about 1 kB for every word that it has read."""

_PATH = re.compile(r'<PATH id="\(s\d+_(\d+)\)"[^>]*>(.*?)</PATH>', re.DOTALL)


def count_errors(pairs: Sequence[Pair]) -> list[ErrorCounts]:
    """The errors of each (reference, hypothesis). Words match only if equal; event tags are no words."""
    return [ErrorCounts.of(alignment) for alignment in align(pairs)]


def align(pairs: Sequence[Pair]) -> list[Alignment]:
    """The alignment of each (reference, hypothesis), without its event tags."""
    vocabulary = {word for pair in pairs for side in pair for word in side}
    # To sclite, braces, parentheses, `@`, `/` and `;;` are syntax, so it only ever sees numbered tokens.
    tokens = {word: f"w{number}" for number, word in enumerate(vocabulary) if not is_event(word)}

    def encode(words: Sequence[str]) -> list[str]:
        encoded = [tokens[word] for word in words if word in tokens]
        if len(encoded) > MAX_SCORED_WORDS:
            raise InputError(
                f"The utterance that begins '{' '.join(words[:8])}' has {len(encoded):,} words, and at most "
                f"{MAX_SCORED_WORDS:,} can be scored as one. Divide its recording into segments."
            )
        return encoded

    encoded = [(encode(reference), encode(hypothesis)) for reference, hypothesis in pairs]
    return [alignment for batch in _batches(encoded) for alignment in run_sclite(batch)]


def run_sclite(pairs: Sequence[Pair]) -> list[Alignment]:
    """One call of sclite on tokens in its own syntax, in which `{ a / b }` is a choice of words."""
    with tempfile.TemporaryDirectory(prefix="hubbub-sclite-") as scratch:
        for side, name in enumerate(("ref", "hyp")):
            lines = (f"{' '.join(pair[side])} ({speaker_id(n)}_{n})\n" for n, pair in enumerate(pairs))
            Path(scratch, name).write_text("".join(lines), encoding="utf-8")
        sgml = run_sctk("sclite -r ref trn -h hyp trn -i spu_id -s -f 0 -o sgml stdout", folder=scratch)
    steps = {int(number): body.strip() for number, body in _PATH.findall(sgml)}
    if len(steps) != len(pairs):
        raise RuntimeError(f"sclite aligned {len(steps)} of {len(pairs)} utterances")
    return ["".join(step[:1] for step in steps[number].split(":")) for number in range(len(pairs))]


def speaker_id(number: int) -> str:
    """A made-up speaker for the utterance with this number.

    SCTK searches through its speakers, and through each one's utterances, so both lists are kept short.
    """
    return f"s{number // 200}"


def run_sctk(command: str, *, stdin: str = "", folder: str | None = None) -> str:
    """What an SCTK program prints. `command` is fixed text, and no shell reads it."""
    done = subprocess.run(
        command.split(), input=stdin, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise RuntimeError(f"`{command}` ended with status {done.returncode}: {done.stderr[-1000:]}")
    return done.stdout


def _batches(pairs: Sequence[Pair]) -> Iterator[Sequence[Pair]]:
    start = size = 0
    for end, (reference, hypothesis) in enumerate(pairs, 1):
        size += len(reference) + len(hypothesis) + 1
        if size >= WORDS_PER_CALL or end == len(pairs):
            yield pairs[start:end]
            start = end
            size = 0
