"""The theory of Bonnasse-Gahot & Nadal (2022, section 2 and Appendix A), in NumPy and SciPy.

Stimuli ``x`` are shaped ``(n,)`` on a line, where a Fisher information is one number for each, or
``(n, K)`` in K dimensions, where it is a K x K matrix for each. Information is in nats.
"""

from cplib.theory.categories import Categories
from cplib.theory.discrimination import abx, d_prime, haskins, response_d_prime
from cplib.theory.information import coding_cost, decode, estimate, mutual_information
from cplib.theory.noise import Gaussian, Poisson, gaussian_dropout, neural_fisher
from cplib.theory.optimisation import optimise
from cplib.theory.populations import Population

__all__ = [
    "Categories",
    "Gaussian",
    "Poisson",
    "Population",
    "abx",
    "coding_cost",
    "d_prime",
    "decode",
    "estimate",
    "gaussian_dropout",
    "haskins",
    "mutual_information",
    "neural_fisher",
    "optimise",
    "response_d_prime",
]
