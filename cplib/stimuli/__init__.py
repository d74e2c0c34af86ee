"""Stimuli that are generated rather than loaded."""

from cplib.stimuli.continua import interpolate
from cplib.stimuli.gaussians import gaussian_categories, gaussian_posterior

__all__ = ["gaussian_categories", "gaussian_posterior", "interpolate"]
