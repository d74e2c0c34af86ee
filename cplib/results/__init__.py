"""The result store, the trial runner and claims."""

from cplib.results.claims import Claim, Rule
from cplib.results.collection import NothingToMeasure, Results, mean_over_networks, over_networks
from cplib.results.experiment import SCALES, Experiment, Study
from cplib.results.output import Output
from cplib.results.runner import Plan, Reuse, lacking, load, plan, reuse_from, run
from cplib.results.store import Store, Trial, read_trial
from cplib.results.verdicts import Finding, findings

__all__ = [
    "SCALES",
    "Claim",
    "Experiment",
    "Finding",
    "NothingToMeasure",
    "Output",
    "Plan",
    "Results",
    "Reuse",
    "Rule",
    "Store",
    "Study",
    "Trial",
    "findings",
    "lacking",
    "load",
    "mean_over_networks",
    "over_networks",
    "plan",
    "read_trial",
    "reuse_from",
    "run",
]
