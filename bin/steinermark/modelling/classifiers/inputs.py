"""What a classifier is fitted on: the training patients' outcomes, and one set of their features."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from steinermark.core.arrays import Bools, Floats
from steinermark.core.cohort import Outcome
from steinermark.core.settings import Settings
from steinermark.core.survival import kaplan_meier, risk_table
from steinermark.modelling.classifiers.columns import Columns


class RiskSets(NamedTuple):
    event: Floats
    order: np.ndarray
    deaths: Floats


@dataclass(frozen=True)
class Targets:
    """The training patients' outcomes, labelled patients first, in the forms that the classifiers need."""

    outcome: Outcome

    def __len__(self) -> int:
        return len(self.outcome.label)

    @cached_property
    def labels(self) -> Floats:
        return self.outcome.label[self.outcome.labelled].astype(float)

    @cached_property
    def signs(self) -> Floats:
        return 2 * self.labels - 1

    @cached_property
    def log_odds(self) -> float:
        return float(np.log(self.labels.sum() / (len(self.labels) - self.labels.sum())))

    @cached_property
    def has_both_classes(self) -> bool:
        return bool(0 < self.labels.sum() < len(self.labels))

    @cached_property
    def within_horizon(self) -> Bools:
        return self.outcome.label == 1

    @cached_property
    def all_events(self) -> RiskSets:
        return self._risk_sets(self.outcome.follow_up[1])

    @cached_property
    def early_events(self) -> RiskSets:
        return self._risk_sets(self.within_horizon)

    @cached_property
    def survival_to_horizon(self) -> float:
        return float(np.clip(kaplan_meier(self.outcome.follow_up[0], self.within_horizon).survival[-1], 1e-3, 0.999))

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(-self.outcome.follow_up[0], kind="stable")

    def _risk_sets(self, event: Bools) -> RiskSets:
        _, events, at_risk = risk_table(self.outcome.follow_up[0], event)
        deaths = np.zeros(len(event))
        deaths[at_risk.astype(int) - 1] = events
        return RiskSets(event.astype(float), self._order, deaths)


@dataclass(frozen=True)
class Training:
    """One feature set of the training patients."""

    x: Floats
    """Patients by features, in the order of `targets`. Any further rows are never read."""
    targets: Targets
    settings: Settings
    importance: Floats | None = None
    """Each feature's prior standard deviation, relative to the ridge; by default all are alike."""
    parts: tuple["Training", ...] = ()
    """Where `x` joins other feature sets, those. What is known of them is not computed again."""
    rough_gram: Callable[[], Floats] | None = None
    """Gives something like `range_gram`, at less cost."""

    @cached_property
    def by_feature(self) -> Floats:
        """This is no copy if each feature's values lie together, as a block's do."""
        return np.ascontiguousarray(self.x.T, dtype=np.float32)

    @cached_property
    def labelled_columns(self) -> Columns:
        if self.parts:
            return Columns.side_by_side([part.labelled_columns for part in self.parts])
        return Columns.describe(self.by_feature, len(self.targets.labels))

    @cached_property
    def columns(self) -> Columns:
        if len(self.targets) == len(self.targets.labels):
            return self.labelled_columns
        if self.parts:
            return Columns.side_by_side([part.columns for part in self.parts])
        return Columns.describe(self.by_feature, len(self.targets))

    @cached_property
    def range_gram(self) -> Floats:
        """The labelled patients' products, once each feature's range is 1. Those of joined features add up."""
        if self.parts:
            return reduce(np.add, (part.range_gram for part in self.parts))
        return self.labelled_columns.range_gram(self.by_feature)
