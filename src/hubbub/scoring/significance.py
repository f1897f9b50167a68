"""The matched-pairs sentence-segment word error test (MAPSSWE), by NIST's sc_stats."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations, groupby

from hubbub.scoring.errors import Alignment, ErrorCounts
from hubbub.scoring.sclite import run_sctk, speaker_id

MIN_SEGMENTS = 10
"""With fewer, z is too far from normally distributed to give a p-value."""

_RESULT = re.compile(r"MTCH_PR_RESULTS \(systems: (\d+) (\d+)\) \(# segs: (\d+)\).*\(Z Stat: *(\S+)\)")

# The test asks only where the errors lie, so one word stands for all.
_STEPS = {"C": 'C,"a","a"', "S": 'S,"a","b"', "D": 'D,"a",', "I": 'I,,"b"'}


@dataclass(frozen=True)
class MatchedPairsTest:
    """How two systems' errors differ on the same utterances."""

    first: str
    second: str
    segments: int
    """Stretches in which either system errs, bounded by two words that both have right."""
    z: float
    """The mean difference in errors per segment over its standard error; negative if `first` makes fewer.
    NaN where the segments are too few, or all have the same difference and so no standard error."""

    @property
    def p_value(self) -> float:
        """Two-tailed. sc_stats derives it from z in the same way, but prints only three decimals."""
        return math.erfc(abs(self.z) / math.sqrt(2))


def compare(systems: Mapping[str, Sequence[Alignment]]) -> list[MatchedPairsTest]:
    """Test each pair of systems, given their alignments of the same utterances in the same order."""
    if len(systems) < 2:
        return []
    # An utterance that every system has right holds no segment.
    rows = [row for row in zip(*systems.values(), strict=True) if any(path.strip("C") for path in row)]
    outputs = {name: tuple(row[column] for row in rows) for column, name in enumerate(systems)}
    # sc_stats reads outside its arrays on a pair without segments, so it gets one flawless system at most.
    flawless = [name for name, paths in outputs.items() if not any(path.strip("C") for path in paths)]
    tested = [name for name in systems if name not in flawless[1:]]
    numbers = {name: tested.index(flawless[0] if name in flawless else name) for name in systems}

    results: dict[tuple[int, int], tuple[int, float]] = {}
    if len(tested) > 1:
        sgml = "".join(_sgml(number, outputs[name]) for number, name in enumerate(tested))
        for a, b, segments, z in _RESULT.findall(run_sctk("sc_stats -p -t mapsswe -v -n -", stdin=sgml)):
            results[int(a), int(b)] = int(segments), float(z)
            results[int(b), int(a)] = int(segments), -float(z)
    results.update({(number, number): (0, 0.0) for number in numbers.values()})

    errors = {name: ErrorCounts.of("".join(paths)).errors for name, paths in outputs.items()}
    tests = []
    for first, second in combinations(systems, 2):
        segments, z = results[numbers[first], numbers[second]]
        # sc_stats also gives z = 0 where the standard error is 0, however large the difference.
        if segments < MIN_SEGMENTS or (z == 0 and errors[first] != errors[second]):
            z = math.nan
        tests.append(MatchedPairsTest(first, second, segments, z))
    return tests


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction of each p-value for the number of tests made. A NaN is no test, and stays NaN."""
    order = sorted((test for test, p in enumerate(p_values) if not math.isnan(p)), key=p_values.__getitem__)
    scaled = (min(1.0, (len(order) - rank) * p_values[test]) for rank, test in enumerate(order))
    corrected = dict(zip(order, accumulate(scaled, max), strict=True))
    return [corrected.get(test, math.nan) for test in range(len(p_values))]


def _sgml(title: int, alignments: Sequence[Alignment]) -> str:
    """One system's alignments, as sclite would pipe them to sc_stats."""
    lines = [
        f'<SYSTEM title="{title}" ref_fname="ref" hyp_fname="hyp" creation_date="" format="2.4" '
        'frag_corr="FALSE" opt_del="FALSE" weight_ali="FALSE" weight_filename="">'
    ]
    for speaker, numbers in groupby(range(len(alignments)), speaker_id):
        lines.append(f'<SPEAKER id="{speaker}">')
        for n in numbers:
            lines.append(f'<PATH id="({speaker}_{n})" word_cnt="{len(alignments[n])}" sequence="{n}">')
            lines += [":".join(_STEPS[step] for step in alignments[n]), "</PATH>"]
        lines.append("</SPEAKER>")
    return "\n".join([*lines, "</SYSTEM>", ""])
