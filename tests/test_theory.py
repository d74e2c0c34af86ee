"""The theory, against closed forms, SciPy and Monte Carlo estimates."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from scipy.spatial.distance import pdist
from scipy.special import expit, rel_entr

from cplib import measures, theory

NOISES = pytest.mark.parametrize(
    "noise", [theory.Poisson(), theory.Gaussian(2.0), theory.gaussian_dropout(0.3)], ids=str
)
LINE, PAIR = np.linspace(-3, 3, 601), theory.Categories()


def log_likelihood(noise, responses, means):
    if isinstance(noise, theory.Poisson):
        return stats.poisson.logpmf(responses, means).sum(axis=-1)
    sd = noise.sd * (means if noise.multiplicative else 1)
    return stats.norm.logpdf(responses, means, sd).sum(axis=-1)


def even(n, **options):
    return theory.Population(np.linspace(-3, 3, n), **options)


def test_two_equal_categories_have_the_logistic_closed_form():
    p = expit(4 * LINE)
    np.testing.assert_allclose(PAIR.posterior(LINE)[:, 1], p)
    np.testing.assert_allclose(PAIR.fisher(LINE), 16 * p * (1 - p), rtol=1e-8)
    expected = stats.norm.pdf(LINE[:, None], [-0.5, 0.5], 0.5).mean(axis=1)
    np.testing.assert_allclose(PAIR.density(LINE), expected)


@given(st.integers(0, 999), st.integers(2, 4), st.integers(1, 3))
def test_f_cat_is_the_curvature_of_the_divergence_between_posteriors(seed, m, k):
    random = np.random.default_rng(seed)
    categories = theory.Categories(random.normal(size=(m, k)), *random.uniform(0.7, 2, (2, m)))
    x, step = random.normal(size=(1, k)), 1e-3 * random.normal(size=k)
    p, q = categories.posterior(x - step / 2), categories.posterior(x + step / 2)
    divergence = (rel_entr(p, q) + rel_entr(q, p)).sum()
    assert step @ categories.fisher(x)[0] @ step == pytest.approx(divergence, rel=1e-3, abs=1e-13)


def test_samples_follow_the_density_and_the_priors():
    categories = theory.Categories([0, 3], [1, 0.5], [3, 1])
    x, labels = categories.sample(20_000)
    assert labels.mean() == pytest.approx(0.25, abs=0.01)
    assert stats.kstest(x[labels == 1], stats.norm(3, 0.5).cdf).pvalue > 0.01


@NOISES
def test_f_code_is_the_covariance_of_the_score_in_two_dimensions(noise):
    population = theory.Population(np.random.default_rng(0).normal(size=(9, 2)), 0.8, noise=noise)
    x = np.array([[0.2, -0.1]])
    r = population.respond(np.repeat(x, 40_000, axis=0))
    scores = [
        log_likelihood(noise, r, population.means(x + h))
        - log_likelihood(noise, r, population.means(x - h))
        for h in 1e-4 * np.eye(2)
    ]
    fisher = population.fisher(x)[0]
    # The standard error is about 1%.
    np.testing.assert_allclose(np.cov(scores) / 2e-4**2, fisher, atol=0.04 * fisher.max())


def test_a_dense_poisson_population_has_the_textbook_information():
    population = even(601, width=0.3, gain=7, baseline=1e-9)  # 100 neurons a unit
    assert population.fisher(0)[0] == pytest.approx(100 * 7 * np.sqrt(2 * np.pi) / 0.3, rel=1e-4)


@NOISES
def test_the_divergence_is_a_mean_log_ratio_and_tends_to_eq_3(noise):
    population, n = even(12, noise=noise), 40_000
    means, x = population.means([0, 0.3]), np.repeat([0, 0.3], n)
    r = population.respond(x)
    ratio = log_likelihood(noise, r, means[0]) - log_likelihood(noise, r, means[1])
    found = population.divergence(0, 0.3)[0]
    assert found == pytest.approx(ratio[:n].mean() - ratio[n:].mean(), rel=0.03)
    np.testing.assert_allclose(noise.log_likelihood(r, means) @ [1, -1], ratio, atol=1e-8)
    near = population.divergence(0.1 - 5e-4, 0.1 + 5e-4)
    assert near == pytest.approx(1e-6 * population.fisher(0.1), rel=1e-4)


def test_mutual_information_matches_the_integral_of_eq_a7():
    def integrand(x):
        each = stats.norm.pdf(x, [-0.5, 0.5], 0.5)
        return rel_entr(each, each.mean()).mean()

    found = theory.mutual_information(PAIR.posterior(LINE), PAIR.density(LINE))
    assert found == pytest.approx(integrate.quad(integrand, -5, 5)[0], rel=1e-5)


@NOISES
def test_the_information_lost_by_a_large_population_is_eq_2(noise):
    population, (x, _) = even(200, noise=noise), PAIR.sample(20_000)
    read = theory.decode(population, PAIR, population.respond(x), LINE)
    lost = rel_entr(PAIR.posterior(x), read).sum(axis=1).mean()
    cost = theory.coding_cost(PAIR.fisher(LINE), population.fisher(LINE), PAIR.density(LINE))
    assert lost == pytest.approx(cost, rel=0.06)  # 4 standard errors


def test_the_cost_in_a_plane_ignores_the_direction_along_the_boundary():
    f_cat, f_code = np.array([[[4.0, 0], [0, 0]]]), np.array([[[10.0, 0], [0, 1e-3]]])
    turn = stats.special_ortho_group.rvs(2, random_state=0)
    assert theory.coding_cost(turn @ f_cat @ turn.T, turn @ f_code @ turn.T, [1]) == pytest.approx(
        0.2
    )


def test_estimates_reach_the_cramer_rao_bound_and_the_predicted_d_prime():
    population, fine = even(60), np.linspace(-0.5, 0.5, 501)
    a, b = (
        theory.estimate(population, population.respond(np.full(8000, x), seed=i), fine)
        for i, x in enumerate((-0.05, 0.05))
    )
    assert a.var() == pytest.approx(1 / population.fisher(-0.05)[0], rel=0.07)
    expected = theory.d_prime(population.fisher(0), 0.1)[0]
    assert (b.mean() - a.mean()) / a.std() == pytest.approx(expected, rel=0.05)
    linear = theory.response_d_prime(*population.means([-0.05, 0.05])[:, None], theory.Poisson())
    assert linear[0] == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("dimensions", [1, 2])
def test_optimising_ends_where_no_small_move_helps(dimensions):
    categories = theory.Categories(np.outer([-0.5, 0.5], np.ones(dimensions)))
    random = np.random.default_rng(0)
    grid = random.uniform(-1, 1, (150, dimensions))
    start = theory.Population(random.uniform(-1.5, 1.5, (8, dimensions)), 0.7)

    def cost(population):
        return theory.coding_cost(
            categories.fisher(grid), population.fisher(grid), categories.density(grid)
        )

    course = theory.optimise(start, categories, grid, steps=300)
    end = course[-1]
    assert course[0] is start
    assert cost(end) < cost(start)
    for move in random.normal(0, 0.02, (20, 8, dimensions)):
        assert cost(replace(end, centres=end.centres + move)) > cost(end)


def test_the_abx_formulas_match_simulated_listeners():
    random, n = np.random.default_rng(0), 200_000
    a, b, x = random.normal([[0], [1.5], [0]], size=(3, n))  # X is A
    assert theory.abx(1.5) == pytest.approx(np.mean((a < b) == (x < 0.75)), abs=0.005)
    p = np.array([0.8, 0.3])
    a, b, x = random.random((3, n)) < [np.full(n, p[0]), np.full(n, p[1]), np.resize(p, n)]
    says_a = np.where(a == b, random.random(n) < 0.5, x == a)
    right = says_a == np.resize([True, False], n)
    assert theory.haskins(*p)[0] == pytest.approx(right.mean(), abs=0.005)


@given(st.lists(st.integers(1, 6), min_size=1, max_size=4), st.integers(0, 99))
def test_unit_selectivity_is_the_mean_over_pairs_of_categories(sizes, seed):
    labels = np.random.default_rng(seed).permutation(np.repeat(range(len(sizes) + 1), [2, *sizes]))
    unit = np.random.default_rng(seed).normal(labels)
    groups = [unit[labels == label] for label in range(len(sizes) + 1)]
    within = np.mean([pdist(g[:, None]).mean() for g in groups if len(g) > 1])
    between = np.mean(
        [abs(g - h[:, None]).mean() for i, g in enumerate(groups) for h in groups[:i]]
    )
    found = measures.unit_selectivity(unit[:, None], labels)
    assert found[0] == pytest.approx((between - within) / (between + within))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theory.Categories(sds=[1, 0]), "sds must be one positive number, or 2"),
        (lambda: PAIR.fisher([[0, 0]]), r"x must have shape \(n,\)"),
        (lambda: even(5, baseline=0), "baseline must be above 0"),
        (lambda: theory.gaussian_dropout(0), "rate must be above 0"),
        (lambda: theory.neural_fisher([[0.0]], [[1.0]], theory.Poisson()), "F_code is infinite"),
        (lambda: theory.neural_fisher([[-1.0]], [[1.0]], theory.Poisson()), "0 or more"),
        (lambda: theory.coding_cost([1], [0], [1]), "f_code is zero"),
        (lambda: theory.mutual_information([[0.2, 0.2]]), "summing to 1"),
        (lambda: theory.estimate(even(5), [[1, 2]], LINE), r"shape \(n, 5\)"),
        (lambda: theory.haskins(50, 20), "from 0 to 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
