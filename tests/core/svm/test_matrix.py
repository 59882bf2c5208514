"""The compiled kernel matrix, against scikit-learn's."""

import numpy as np
import pytest
from sklearn.metrics import pairwise_kernels

from orangecontrib.pairsvm.core.svm.matrix import kernel_matrix


@pytest.mark.parametrize("count", [1, 32, 70])
@pytest.mark.parametrize("kernel", ["rbf", "laplacian"])
def test_it_agrees_with_scikit_learn(kernel, count):
    points = np.random.default_rng(0).normal(size=(5 + count, 7)).astype(np.float32)
    vectors, rows = points[:5], points[5:]
    expected = pairwise_kernels(vectors, rows, kernel, gamma=0.2)
    np.testing.assert_allclose(kernel_matrix(kernel, 0.2, vectors, rows), expected, atol=1e-5)


def test_without_columns_all_points_are_alike():
    points = np.zeros((3, 0), np.float32)
    np.testing.assert_allclose(kernel_matrix("rbf", 1.0, points, points), np.ones((3, 3)))
