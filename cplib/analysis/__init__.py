"""`cplib analyze`: the book's measures on your own table of activity, or your own model."""

from cplib.analysis.activity import Activity, read_activity
from cplib.analysis.report import write_report
from cplib.analysis.summary import Summary, analyze_activity, analyze_model

__all__ = [
    "Activity",
    "Summary",
    "analyze_activity",
    "analyze_model",
    "read_activity",
    "write_report",
]
