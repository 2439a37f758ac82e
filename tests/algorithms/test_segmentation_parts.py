"""The segmenter's parts, against exhaustive search, closed forms and scipy."""

from itertools import combinations, groupby, pairwise, product

import numpy as np
import pytest

from smooth_and_segment.algorithms.numerics.arrays import ease, squared_distances, unit
from smooth_and_segment.algorithms.numerics.progress import silent
from smooth_and_segment.algorithms.segmentation import dasr, links, mstcs, partition, transitions
from smooth_and_segment.algorithms.segmentation.descriptors import RATE, Descriptors
from smooth_and_segment.algorithms.segmentation.kmeans import adaptive_kmeans, kmeans
from smooth_and_segment.algorithms.segmentation.names import letters
from smooth_and_segment.algorithms.segmentation.runs import Run, without_passages


def random_graph(cells, seed):
    """A symmetric matrix of weights, and the same as a band."""
    band = np.random.default_rng(seed).random((cells, cells)) ** 6
    matrix = np.zeros((cells, cells))
    for cell in range(cells):
        matrix[cell, : cell + 1] = band[cell, cell::-1] / 2
    return matrix + matrix.T, band


def descriptors_of(angles):
    still = np.zeros((len(angles), 3))
    return Descriptors(still[:, None], still[:, 0], still, still[:, 0], angles, (), False, False)


@pytest.mark.parametrize("seed", range(4))
def test_split_finds_the_best_of_all_partitions(seed):
    matrix, band = random_graph(11, seed)
    chance = 1.5 / matrix.sum()

    def gain(edges):
        return sum(
            matrix[a:b, a:b].sum() - chance * matrix[a:b].sum() ** 2 for a, b in pairwise(edges)
        )

    options = [[0, *inner, 11] for count in range(5) for inner in combinations(range(1, 11), count)]
    best = max((edges for edges in options if np.diff(edges).min() >= 2), key=gain)
    assert partition.split(band, chance, 2, silent) == best


@pytest.mark.parametrize("seed", range(4))
def test_reassign_finds_the_best_of_all_labellings(seed):
    matrix, band = random_graph(8, seed)
    rough = np.array([0, 0, 0, 1, 1, 2, 2, 2])
    votes = matrix @ np.eye(3)[rough]
    assert links.votes(band, rough) == pytest.approx(votes)

    def gain(kinds):
        lengths = [len(list(run)) for _, run in groupby(kinds)]
        total = votes[range(8), kinds].sum() - partition.SWITCH * len(lengths)
        return total if min(lengths) >= 2 else -np.inf

    best = max(map(gain, product(range(3), repeat=8)))
    assert gain(partition.reassign(band, rough, 2)) == pytest.approx(best)


def test_links_stay_within_a_cluster():
    features = np.random.default_rng(0).normal(size=(900, 4)).astype("f4")
    features[450:] += 20
    halves = np.repeat([0, 1], 150)
    votes = links.votes(links.link(features, silent), halves)
    assert votes[range(300), 1 - halves].sum() == 0
    assert votes.sum() == pytest.approx(60, rel=1e-4)


@pytest.mark.parametrize("length", [0.3, 0.8, 1.4])
def test_a_known_blend_is_measured(length):
    rng = np.random.default_rng(1)
    times = np.arange(0, 10, 1 / RATE)[:, None, None]
    first, second = (
        0.3 * rng.normal(size=(12, 3)) + 0.3 * np.sin(speed * times + rng.uniform(0, 6, (12, 3)))
        for speed in (5, 8)
    )
    angles = first + ease((times - 5.2) / length + 0.5) * (second - first)
    angles += rng.normal(0, 0.003, angles.shape)
    middle, found = transitions.measure(descriptors_of(angles), 0, 5, 10, slack=1)
    assert middle == pytest.approx(5.2, abs=0.1)
    assert found == pytest.approx(length, abs=0.2)


def test_only_a_brief_one_off_between_unlike_kinds_becomes_a_transition():
    descriptors = descriptors_of(np.zeros((900, 1, 3)))

    def kept(kinds, edges, detail=0.0):
        runs = [Run(kind, *span, None) for kind, span in zip(kinds, pairwise(edges), strict=True)]
        return without_passages(descriptors, runs, detail)

    assert kept([0, 1, 2], [0, 8, 10, 18]) == [Run(0, 0, 9, None), Run(2, 9, 18, 2)]
    assert len(kept([0, 1, 2], [0, 8, 10, 18], detail=1.0)) == 3
    assert kept([0, 1, 2], [0, 1.5, 8, 9.5]) == [Run(1, 0, 9.5, 0)]
    assert len(kept([0, 1, 0], [0, 8, 10, 18])) == 3
    assert len(kept([0, 1, 2], [0, 3, 5, 8])) == 3
    assert len(kept([0, 1, 2, 1], [0, 8, 10, 18, 26])) == 4


def test_matching_pursuit_with_every_atom_is_least_squares():
    rng = np.random.default_rng(0)
    rows, dictionary = rng.normal(size=(5, 7)), unit(rng.normal(size=(3, 7)))
    fitted = dictionary.T @ np.linalg.lstsq(dictionary.T, rows.T, rcond=None)[0]
    assert dasr.residuals(rows, dictionary, 3) == pytest.approx(rows - fitted.T)


def test_dasr_counts_subspaces_and_knows_one_that_returns():
    phases = np.arange(150) * 0.4
    circle = np.column_stack([np.cos(phases), np.sin(phases)])
    poses = np.vstack([circle @ np.eye(6)[first : first + 2] for first in (0, 2, 0, 4, 2)])
    assert [(seed + dasr.WINDOW) // 150 for seed in dasr.new_kinds(poses, 0.14, silent)] == [
        0,
        1,
        3,
    ]


def test_the_embedding_reproduces_the_gaussian_kernel():
    vectors = np.random.default_rng(0).normal(size=(100, 3))
    squares, rows = squared_distances(vectors, vectors), mstcs.embed(vectors)
    assert rows @ rows.T == pytest.approx(np.exp(-squares / np.median(squares)), abs=0.01)


def test_mstcs_finds_known_cuts_from_rough_centres():
    truth = np.repeat([0, 1, 2, 0], [23, 31, 17, 29])
    rows = np.eye(3)[truth] + np.random.default_rng(0).normal(0, 0.15, (100, 3))
    found = mstcs.assign(rows, 0.4 * np.eye(3), [0, 100], 4, silent)
    assert [kind for kind, _ in groupby(found)] == [0, 1, 2, 0]
    assert np.flatnonzero(np.diff(found)) == pytest.approx(np.flatnonzero(np.diff(truth)), abs=2)


def test_adaptive_kmeans_finds_the_number_of_clusters():
    truth = np.arange(40) % 4
    points = np.eye(4)[truth] + np.random.default_rng(0).normal(0, 0.02, (40, 4))
    clusters = adaptive_kmeans(points)
    assert len(set(clusters)) == len(set(zip(clusters, truth, strict=True))) == 4


@pytest.mark.scipy
def test_kmeans_ends_where_scipy_stays():
    pytest.importorskip("scipy")
    from scipy.cluster.vq import kmeans2

    points = np.random.default_rng(0).normal(size=(60, 3))
    clusters, centres = kmeans(points, 4)
    their_centres, theirs = kmeans2(points, centres.copy(), minit="matrix")
    assert (clusters == theirs).all()
    assert centres == pytest.approx(their_centres)


def test_letters_go_on_past_z():
    assert [letters(index) for index in (0, 25, 26, 27, 701, 702)] == [
        "A",
        "Z",
        "AA",
        "AB",
        "ZZ",
        "AAA",
    ]
