"""The systems that were scored on the same utterances, and their figures side by side."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from hubbub.conditions.settings import CLEAN
from hubbub.report.breakdown import group_by
from hubbub.report.figures import confidence_interval, error_counts, error_rates
from hubbub.scoring.scored_set import ScoredSet, ScoredUtterance
from hubbub.scoring.significance import MatchedPairsTest, compare

type Statistic = Callable[[Sequence[ScoredUtterance]], dict[str, float]]


@dataclass(frozen=True)
class SystemComparison:
    """Every system's scores on one split of one corpus, in one condition."""

    corpus: str
    condition: str
    split: str
    scored_sets: Mapping[str, ScoredSet]
    """By system."""
    columns: Sequence[str]
    """The metadata by which results are broken down."""
    extras: Mapping[str, Mapping[str, float]]
    """The metrics of keyword spotting and assessment, by system. Such a system need not have decoded."""

    @property
    def name(self) -> str:
        return self.corpus if self.condition == CLEAN else f"{self.corpus} ({self.condition})"

    @property
    def unit(self) -> str:
        """What the views count."""
        return "character" if any(scored_set.unspaced for scored_set in self.scored_sets.values()) else "word"

    @property
    def rate_name(self) -> str:
        return "WER" if self.unit == "word" else "CER"

    @cached_property
    def headline(self) -> "SystemComparison":
        """The same comparison, with `unit` in the place of words."""
        if self.unit == "word":
            return self
        return replace(
            self, scored_sets={system: o.in_characters() for system, o in self.scored_sets.items()}
        )

    def tabulate(self, *statistics: Statistic, by: str | None = None) -> pd.DataFrame:
        """A row for each system, the index, and each `group` of its utterances under a metadata column."""

        def figures(utterances: Sequence[ScoredUtterance]) -> dict[str, float]:
            return {name: value for statistic in statistics for name, value in statistic(utterances).items()}

        rows = []
        for system, scored_set in self.scored_sets.items():
            groups = group_by(scored_set.utterances, by) if by else {"": list(scored_set.utterances)}
            rows += [(system, group, *figures(in_group).values()) for group, in_group in groups.items()]
        return pd.DataFrame(rows, columns=["system", "group", *figures(())]).set_index("system")

    @cached_property
    def totals(self) -> pd.DataFrame:
        """Each system's error counts, and its WER with the interval."""
        return self.tabulate(error_counts, confidence_interval)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """A row for each system, and a column for each metric that a study's table may name."""
        rows = {system: dict(extras) for system, extras in self.extras.items()}
        for system, scored_set in self.scored_sets.items():
            rows[system] |= {
                **scored_set.metrics,
                **error_rates(scored_set.utterances),
                "rtf": scored_set.rtf,
            }
        return pd.DataFrame(list(rows.values()), list(rows), dtype=float)

    @cached_property
    def significance(self) -> list[MatchedPairsTest]:
        """Dev is never tested: the weights were tuned on it. Nor are systems whose references differ."""
        if self.split == "dev":
            return []
        comparable: defaultdict[object, dict[str, list[str]]] = defaultdict(dict)
        for system, scored_set in self.scored_sets.items():
            utterances = sorted(scored_set.utterances, key=lambda utterance: utterance.id)
            references = tuple((utterance.id, utterance.counts.words) for utterance in utterances)
            comparable[references][system] = [utterance.alignment for utterance in utterances]
        return [test for systems in comparable.values() for test in compare(systems)]

    def p_values(self, baseline: str) -> dict[str, float]:
        """Of each system that was tested against `baseline`."""
        tests = (test for test in self.significance if baseline in (test.first, test.second))
        return {test.second if test.first == baseline else test.first: test.p_value for test in tests}


def dev_error_rates(test: SystemComparison, comparisons: Sequence[SystemComparison]) -> pd.Series:
    """The dev error rates of the systems of `test`, in its unit. NaN for one that was not scored on dev."""
    dev = (c for c in comparisons if (c.corpus, c.condition, c.split) == (test.corpus, test.condition, "dev"))
    rates = next((c.metrics.get(test.rate_name.lower()) for c in dev), None)
    return pd.Series(rates, list(test.scored_sets), dtype=float)
