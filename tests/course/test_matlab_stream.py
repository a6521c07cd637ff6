import numpy as np
import pytest
from scipy import stats

from optreport.course.part_one.matlab_stream import MatlabStream
from optreport.course.part_one.two_classes import Population, SeedDraws

POPULATION = Population([[1, 0.5], [1.8, 2]], [[0.1, 0.2], [0.4, 0.15]], [1.5, 0.6, 0.35], 0.05)


def test_known_answers():
    assert MatlabStream(0).randn(5) == pytest.approx([0.5377, 1.8339, -2.2588, 0.8622, 0.3188], abs=5e-5)
    assert MatlabStream(12345).randn(3) == pytest.approx(
        [2.1130309618, -0.3101214638, -0.3471530452], abs=1e-10
    )
    assert MatlabStream(0).rand(3) == pytest.approx([0.8147, 0.9058, 0.1270], abs=5e-5)


def test_draws_do_not_depend_on_how_they_are_asked_for():
    whole, pieces = MatlabStream(3), MatlabStream(3)
    sizes = [1] * 2000 + [7, 50_000, 2]
    assert np.array_equal(whole.randn(sum(sizes)), np.concatenate([pieces.randn(size) for size in sizes]))
    assert whole.rand(1) == pieces.rand(1)


def test_normals_have_the_right_body_and_tail():
    draws = MatlabStream(1).randn(1_000_000)
    assert stats.kstest(draws, "norm").pvalue > 0.001
    assert (
        stats.binomtest(int(np.sum(np.abs(draws) > 3.7)), len(draws), 2 * stats.norm.sf(3.7)).pvalue > 0.001
    )


@pytest.mark.parametrize("size", [1, 30, 500])
def test_batches_are_the_starts_of_permutations(size):
    stream = MatlabStream(5)
    assert np.array_equal(
        MatlabStream(5).batches(200, size, 400), [stream.randperm(200)[:size] for _ in range(400)]
    )


@pytest.mark.parametrize("n", [2, 7, 100])
def test_a_seed_dataset_gives_what_the_stream_would(n):
    draws = SeedDraws(POPULATION, seed=9, capacity=100, test_samples=501)
    stream = MatlabStream(9)
    for sample, rows in zip(draws.samples(n), (n, 501), strict=True):
        expected = POPULATION.draw(stream, rows)
        assert np.array_equal(sample.design, expected.design)
        assert np.array_equal(sample.targets, expected.targets)
        assert np.sum(sample.labels < 0) == rows // 2
    assert draws.stream_after(n).rand(1) == stream.rand(1)
