"""Stimuli that are generated rather than loaded."""

from cplib.stimuli.continua import interpolate
from cplib.stimuli.gaussians import gaussian_categories, gaussian_posterior
from cplib.stimuli.microfeatures import microfeature_layout, microfeature_task
from cplib.stimuli.textures import draw_texture, texture_task

__all__ = [
    "draw_texture",
    "gaussian_categories",
    "gaussian_posterior",
    "interpolate",
    "microfeature_layout",
    "microfeature_task",
    "texture_task",
]
