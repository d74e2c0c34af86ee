"""Claims, and the verdicts that results give them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from cplib.errors import check_known
from cplib.measures import Estimate
from cplib.results.collection import NothingToMeasure, Results

VERDICTS = REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE = "reproduced", "not reproduced", "inconclusive"


@dataclass(frozen=True)
class Rule:
    """The values that would bear a claim out: those strictly between ``low`` and ``high``."""

    low: float = -math.inf
    high: float = math.inf

    @classmethod
    def within(cls, tolerance: float, *, of: float) -> Self:
        """Allow values near a target."""
        return cls(of - tolerance, of + tolerance)

    def verdict(self, estimate: Estimate) -> str:
        """Judge by the whole interval. With none, nothing can be concluded."""
        if estimate.low is None or estimate.high is None:
            return INCONCLUSIVE
        if self.low < estimate.low and estimate.high < self.high:
            return REPRODUCED
        if estimate.high <= self.low or self.high <= estimate.low:
            return NOT_REPRODUCED
        return INCONCLUSIVE

    def __str__(self) -> str:
        if self.high == math.inf:
            return f"above {self.low:.4g}"
        if self.low == -math.inf:
            return f"below {self.high:.4g}"
        return f"{self.low:.4g} to {self.high:.4g}"


@dataclass(frozen=True)
class Finding:
    """A claim with our estimate and its verdict. ``basis`` says what the interval is over."""

    id: str
    paper: str
    section: str
    figure: str
    statement: str
    published: float | None
    source: str
    rule: str
    ours: float | None
    low: float | None
    high: float | None
    basis: str
    verdict: str | None


@dataclass(frozen=True)
class Claim:
    """Something that a paper says or shows, put as one number and a rule for it.

    ``shortfall`` says why the results are no fair test of it, if they are not. The number is then
    still reported, and the verdict is inconclusive.
    """

    id: str
    section: str
    figure: str
    statement: str
    published: float | None
    source: str
    rule: Rule
    measure: Callable[[Results], Estimate]
    shortfall: Callable[[Results], str] = lambda results: ""

    def judge(self, results: Results) -> Finding:
        """Measure the claim. The smoke scale is too small to mean anything, and gets no verdict."""
        try:
            estimate, shortfall = self.measure(results), self.shortfall(results)
        except NothingToMeasure:
            estimate, shortfall = None, ""
        verdict = self.rule.verdict(estimate) if estimate and not shortfall else INCONCLUSIVE
        basis = (estimate.over or "one network, no interval") if estimate else "nothing to measure"
        return Finding(
            id=self.id,
            paper=results.study.experiment.paper,
            section=self.section,
            figure=self.figure,
            statement=self.statement,
            published=self.published,
            source=self.source,
            rule=str(self.rule),
            ours=estimate.value if estimate else None,
            low=estimate.low if estimate else None,
            high=estimate.high if estimate else None,
            basis=f"{basis}; no fair test: {shortfall}" if shortfall else basis,
            verdict=None if results.study.scale == "smoke" else verdict,
        )


def findings(results: Results, *sections: str) -> list[Finding]:
    """Judge the claims of the results' experiment: all, or those of some sections."""
    claims = results.study.experiment.claims
    check_known("section", sections, dict.fromkeys(claim.section for claim in claims))
    return [claim.judge(results) for claim in claims if claim.section in sections or not sections]
