"""The table of settings that a page shows for an experiment."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from cplib.results import Protocol, Study

# For the settings whose names do not say it.
MEANINGS = {
    "block": "images measured at once",
    "copies": "inputs made of each digit",
    "dimensions": "principal components kept",
    "every": "run one task in so many",
    "example": "which test image of each digit",
    "filters": "in each convolution",
    "glimpse": "tiles seen of each texture",
    "least_epoch": "smaller sets are repeated to this size",
    "left": "the digit at the start",
    "n_each": "stimuli in each category",
    "n_pairs": "for the sampled indices",
    "n_samples": "noisy responses to each stimulus",
    "n_test": "test images",
    "n_train": "training images",
    "n_trials": "textures shown",
    "per_class": "images, at most",
    "per_pair": "continua for each pair of digits",
    "rate": "of dropout",
    "right": "the digit at the end",
    "schedule": "of the learning rate",
    "shots": "labelled examples of each new digit",
    "site": "where the rate varies; 0 is the input",
    "size": "of an image, in pixels",
    "start": 'how the weights start; "he" makes them larger',
    "threshold": "probability that a continuum's two digits must hold",
    "trials": "runs of each condition",
    "turn": "largest rotation, in whole turns",
    "until_perfect": "most epochs allowed for mastery; 0 for none",
    "weights": "timm is torchvision's",
    "width": "units in a hidden layer",
}


def beside_the_paper(study: Study) -> str:
    """Say how a study compares with its experiment's ``paper`` scale."""
    asked, paper = _conditions(study), study.experiment.scales["paper"]
    if set(asked) != set(paper):
        return "other settings"
    return "the same" if all(asked[one] >= n for one, n in paper.items()) else "fewer trials"


def table(study: Study) -> pd.DataFrame:
    """List a study's settings, with those of the ``paper`` scale where they differ."""
    ours, paper = _column(_conditions(study)), _column(study.experiment.scales["paper"])
    rows = pd.DataFrame({"this page": ours})
    if ours != paper:
        rows["at the paper scale"] = [v if v != ours[k] else "the same" for k, v in paper.items()]
    names = {name: f"{name} ({meaning})" for name, meaning in MEANINGS.items()}
    return rows.rename(index=names).rename_axis("setting")


def _conditions(study: Study) -> Counter[Protocol]:
    return Counter(task.protocol for task in study.tasks)


def _column(conditions: Mapping[Protocol, int]) -> dict[str, str]:
    rows = [{**vars(settings), "trials": n} for settings, n in conditions.items()]
    return {name: "; ".join(dict.fromkeys(str(row[name]) for row in rows)) for name in rows[0]}
