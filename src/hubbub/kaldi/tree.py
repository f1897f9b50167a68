"""Kaldi's phonetic decision trees: reading them, asking them, and having Kaldi grow them."""

import re
import struct
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from hubbub.arrays import Floats, Ints
from hubbub.kaldi.binaries import run
from hubbub.kaldi.objects import BINARY

Sets = Sequence[Sequence[int]]

_WHOLE = "ContextDependency 3 1 ToPdf {} EndContextDependency\n"
MIN_GAIN = 300
"""The log-likelihood that a split must gain. With less, trees of small corpora learn their speakers."""


@dataclass(frozen=True)
class Tree:
    """Maps an HMM state in context, a row (state, left phone, phone, right phone), to its pdf."""

    text: str
    """The tree in Kaldi's text format."""
    phone_count: int
    """One more than the highest phone."""

    @classmethod
    def without_context(cls, roots: Sets, states: Sequence[int]) -> "Tree":
        """Monophones: the phones of each root share its pdfs, one for each of its `states`."""
        entries: dict[int, str] = {}
        first = 0
        for phones, count in zip(roots, states, strict=True):
            entries |= dict.fromkeys(phones, _by_state(range(first, first + count)))
            first += count
        size = max(entries) + 1
        table = "\n".join(entries.get(phone, "NULL") for phone in range(size))
        return cls(_WHOLE.format(f"TE 1 {size} ( {table} )"), size)

    def with_phones(self, pdfs: Sets) -> "Tree":
        """With more phones, which have no context. `pdfs` has those of each one's states."""
        size = self.phone_count + len(pdfs)
        added = range(self.phone_count, size)
        table = "NULL " * self.phone_count + " ".join(map(_by_state, pdfs))
        old = self.text.partition("ToPdf")[2].rpartition("EndContextDependency")[0]
        return Tree(_WHOLE.format(_question(1, added, f"TE 1 {size} ( {table} )", old)), size)

    def renumbered(
        self, old_phones: Ints, states: int, fixed: Mapping[int, Sequence[int]]
    ) -> tuple["Tree", Ints]:
        """For a phone set whose phone n is this one's `old_phones[n]`, and has so many `states`.

        The `fixed` phones have no context, and the given pdf in each state. The new tree numbers the pdfs
        that it uses without gaps, and the old number of each comes with it.
        """
        column, children, pdf = self._nodes
        numbers: dict[int, int] = {}

        def number(old: int) -> int:
            return numbers.setdefault(old, len(numbers))

        def subtree(node: int, possible: dict[int, Ints]) -> str:
            """`possible` has, for each column, the answers that can reach the node."""
            if pdf[node] >= 0:
                return f"CE {number(int(pdf[node]))}"
            asked = int(column[node])
            answers = possible[asked]
            targets = children[node, old_phones[answers] if asked else answers]
            yes = targets == targets.min()
            first = subtree(targets.min(), possible | {asked: answers[yes]})
            if yes.all():
                return first
            others = subtree(node, possible | {asked: answers[~yes]})
            return _question(asked - 1, answers[yes].tolist(), first, others)

        phones = np.arange(len(old_phones))
        free = np.setdiff1d(phones[1:], list(fixed))
        text = subtree(0, {0: np.arange(states), 1: phones, 2: free, 3: phones})
        for phone, pdfs in fixed.items():
            text = _question(1, [phone], _by_state(list(map(number, pdfs))), text)
        return Tree(_WHOLE.format(text), len(phones)), np.array(list(numbers))

    def with_edges_as(self, phone: int) -> "Tree":
        """Kaldi gives an utterance's edges the neighbour 0. In the new tree that counts as `phone`."""

        def widened(question: re.Match[str]) -> str:
            return question[0].replace("[", "[ 0") if str(phone) in question[1].split() else question[0]

        return replace(self, text=re.sub(r"SE [02] \[(?! 0 )([^]]*)\]", widened, self.text))

    def answers_as_neighbour(self) -> Ints:
        """[phones, questions]: two phones with equal rows are the same neighbour to this tree."""
        column, children, _ = self._nodes
        return children[np.isin(column, (1, 3))].T

    @cached_property
    def neighbours(self) -> tuple[int, int]:
        """How many it may ask about to the left, and to the right. Ours have one on either side."""
        width, centre = map(int, self.text.split(maxsplit=3)[1:3])
        return centre, width - centre - 1

    @property
    def pdf_count(self) -> int:
        return int(self._nodes[2].max()) + 1

    def pdfs(self, contexts: Ints) -> Ints:
        """contexts: [n, 4] → [n]."""
        column, children, pdf = self._nodes
        node = np.zeros(len(contexts), np.int32)
        rows = np.arange(len(contexts))
        while len(rows := rows[pdf[node[rows]] < 0]):
            node[rows] = children[node[rows], contexts[rows, column[node[rows]]]]
        return pdf[node]

    @cached_property
    def _nodes(self) -> tuple[Ints, Ints, Ints]:
        """Per node: the column it asks about, its child for each answer, and its pdf if it is a leaf."""
        tokens = self.text.split()
        count = sum(map(tokens.count, ("CE", "SE", "TE", "NULL")))
        column = np.zeros(count + 1, np.int32)
        pdf = np.append(np.full(count, -1, np.int32), np.int32(0))  # One more leaf takes any other answer.
        children = np.full((count + 1, self.phone_count), count, np.int32)
        waiting: list[tuple[int, Ints | int]] = []  # parents, with the answers that lead to their next child
        at = tokens.index("ToPdf") + 1
        for node in range(count):
            while tokens[at] in "{}()":
                at += 1
            if waiting:
                children[waiting.pop()] = node
            kind = tokens[at]
            if kind in ("CE", "NULL"):
                pdf[node] = int(tokens[at + 1]) if kind == "CE" else 0
                at += 2 if kind == "CE" else 1
                continue
            key = int(tokens[at + 1])
            column[node] = 0 if key < 0 else key + 2 - self.neighbours[0]
            if kind == "TE":
                waiting += [(node, answer) for answer in reversed(range(int(tokens[at + 2])))]
                at += 3
            else:
                end = tokens.index("]", at)
                yes = np.zeros(self.phone_count, bool)
                yes[list(map(int, tokens[at + 3 : end]))] = True
                waiting += [(node, np.flatnonzero(~yes)), (node, np.flatnonzero(yes))]
                at = end + 1
        return column, children, pdf


def encode_tree_statistics(contexts: Ints, counts: Floats, sums: Floats) -> bytes:
    """What `acc-tree-stats` writes. contexts: [n, 4]; counts: [n]; sums: [n, 2, dim], of x and of x²."""
    dim = sums.shape[2]
    pair = [("size", "i1"), ("key", "<i4"), ("also_size", "i1"), ("value", "<i4")]
    layout = [("open", "V8"), ("pairs", pair, 4), ("tag", "V6"), ("count", "<f8"), ("shape", "V22")]
    records = np.zeros(len(counts), [*layout, ("sums", "<f8", (2, dim))])
    records["open"] = np.void(b"EV " + struct.pack("<bI", -4, 4))
    records["pairs"] = [(4, key, 4, 0) for key in (-1, 0, 1, 2)]
    records["pairs"]["value"] = contexts
    records["tag"] = np.void(b"TGCL \x08")
    records["shape"] = np.void(
        struct.pack("<bd3sbibi", 8, 0.01, b"DM ", 4, 2, 4, dim)
    )  # variance floor first
    records["count"] = counts
    records["sums"] = sums
    return BINARY + b"BTS " + struct.pack("<bI", -4, len(counts)) + records.tobytes()


def cluster_phones(statistics: bytes, roots: Sets) -> list[list[int]]:
    """Sets of phones that sound alike, to serve as questions."""
    with tempfile.TemporaryDirectory() as name:
        Path(name, "roots").write_text(_lines(roots))
        found = run("cluster-phones", "-", "roots", "-", folder=Path(name), stdin=statistics)
    return [list(map(int, line.split())) for line in found.splitlines()]


@dataclass(frozen=True)
class TreeShape:
    """What a tree may ask, and where it starts."""

    topology: str
    tied_roots: Sets
    """Phones whose states start in one leaf, which questions split."""
    fixed_roots: Sets
    """Phones with one pdf per state, whatever their context."""
    about_neighbours: Sets
    about_phone: Sets
    about_state: Sets


def grow_tree(statistics: bytes, shape: TreeShape, leaves: int) -> Tree:
    """Split by greatest gain in likelihood until there are `leaves` leaves, then merge similar ones."""
    asked = {
        -1: shape.about_state,
        0: shape.about_neighbours,
        1: shape.about_phone,
        2: shape.about_neighbours,
    }
    questions = "".join(
        f"<Key> {key} <QuestionsForKey> {len(sets)}\n{_lines(sets, '[ ', ' ]')}"
        "<RefineClustersOptions> 0 2 </RefineClustersOptions> </QuestionsForKey>\n"
        for key, sets in asked.items()
    )
    files = {
        "roots": _lines(shape.fixed_roots, "not-shared not-split ")
        + _lines(shape.tied_roots, "shared split "),
        "questions": f"<Questions> {questions} </Questions>\n",
        "topo": shape.topology,
    }
    with tempfile.TemporaryDirectory() as name:
        for file, content in files.items():
            Path(name, file).write_text(content)
        options = (
            "--binary=false",
            f"--max-leaves={leaves}",
            f"--thresh={MIN_GAIN}",
            "--round-num-leaves=false",
        )
        text = run("build-tree", *options, "-", *files, "-", folder=Path(name), stdin=statistics)
    return Tree(text.decode(), max(map(max, [*shape.tied_roots, *shape.fixed_roots])) + 1)


def _question(key: int, answers: Iterable[int], yes: str, no: str) -> str:
    return f"SE {key} [ {' '.join(map(str, answers))} ] {{ {yes} {no} }}"


def _by_state(pdfs: Sequence[int]) -> str:
    return f"TE -1 {len(pdfs)} ( {' '.join(f'CE {pdf}' for pdf in pdfs)} )"


def _lines(sets: Iterable[Sequence[int]], before: str = "", after: str = "") -> str:
    return "".join(f"{before}{' '.join(map(str, sorted(phones)))}{after}\n" for phones in sets)
