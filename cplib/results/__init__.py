"""Experiments as data: their definition, the result store, the trial runner and claims."""

from cplib.results.claims import Claim, Finding, Rule, findings
from cplib.results.collection import NothingToMeasure, Results
from cplib.results.experiment import SCALES, Experiment, Job, Protocol, Study
from cplib.results.runner import Plan, downloads_for, load, plan, run
from cplib.results.store import RECORDED, Output, Store, Trial, read_trial

__all__ = [
    "RECORDED",
    "SCALES",
    "Claim",
    "Experiment",
    "Finding",
    "Job",
    "NothingToMeasure",
    "Output",
    "Plan",
    "Protocol",
    "Results",
    "Rule",
    "Store",
    "Study",
    "Trial",
    "downloads_for",
    "findings",
    "load",
    "plan",
    "read_trial",
    "run",
]
