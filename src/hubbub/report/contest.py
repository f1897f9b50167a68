"""The systems that were scored on the same utterances, and so can be compared."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from hubbub.report.breakdown import Group, break_down
from hubbub.report.figures import word_figures
from hubbub.scoring.bootstrap import interval
from hubbub.scoring.outcome import Outcome
from hubbub.scoring.significance import MatchedPairsTest, compare


@dataclass(frozen=True)
class Contest:
    """Every system's outcome on one split of one corpus, in one condition."""

    corpus: str
    condition: str
    split: str
    outcomes: Mapping[str, Outcome]
    """By system."""
    columns: Sequence[str]
    """The metadata by which results are broken down."""
    extras: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """The metrics of keyword spotting and assessment, by system. Such a system need have no outcome."""

    @cached_property
    def figures(self) -> Mapping[str, Mapping[str, float]]:
        """All that is known of each system, by metric."""
        decoded = {
            system: {**outcome.metrics, **word_figures(outcome.utterances), "rtf": outcome.rtf}
            for system, outcome in self.outcomes.items()
        }
        return decoded | {system: {**own, **decoded.get(system, {})} for system, own in self.extras.items()}

    @cached_property
    def intervals(self) -> Mapping[str, tuple[float, float]]:
        return {
            system: interval(utterance.counts for utterance in outcome.utterances)
            for system, outcome in self.outcomes.items()
        }

    @cached_property
    def groups(self) -> Mapping[str, Mapping[str, list[Group]]]:
        """By column, then by system."""
        return {
            column: {
                system: break_down(outcome.utterances, column) for system, outcome in self.outcomes.items()
            }
            for column in self.columns
        }

    @cached_property
    def comparisons(self) -> list[MatchedPairsTest]:
        """Dev is never tested: the weights were tuned on it. Nor are systems whose references differ."""
        if self.split == "dev":
            return []
        rivals: defaultdict[object, dict[str, list[str]]] = defaultdict(dict)
        for system, outcome in self.outcomes.items():
            utterances = sorted(outcome.utterances, key=lambda utterance: utterance.id)
            references = tuple((utterance.id, utterance.counts.words) for utterance in utterances)
            rivals[references][system] = [utterance.alignment for utterance in utterances]
        return [comparison for systems in rivals.values() for comparison in compare(systems)]
