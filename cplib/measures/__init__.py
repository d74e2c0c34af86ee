"""Arrays in, numbers out. NumPy and SciPy only."""

from cplib.measures.clustering import clustering_index
from cplib.measures.continua import align, boundary_frame, clean_continua, crossings
from cplib.measures.distance import neural_distance
from cplib.measures.intervals import Estimate, mean_interval
from cplib.measures.selectivity import unit_selectivity
from cplib.measures.separation import categoricality, shuffled_categoricality
from cplib.measures.task_complexity import complexity
from cplib.measures.warping import global_cp

__all__ = [
    "Estimate",
    "align",
    "boundary_frame",
    "categoricality",
    "clean_continua",
    "clustering_index",
    "complexity",
    "crossings",
    "global_cp",
    "mean_interval",
    "neural_distance",
    "shuffled_categoricality",
    "unit_selectivity",
]
