"""The kernel between each of some vectors and each of some rows."""

import numpy as np

from .jit import Singles2, Singles3, compiled
from .kernels import KERNELS
from .lanes import LANES
from .memory import check_shape, pointer, shifted
from .sums import Points, kernel_row


def kernel_matrix(kernel: str, gamma: float, vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Vectors by rows. All three are float32."""
    count, width = -(-len(rows) // LANES), rows.shape[1]
    check_shape(vectors, len(vectors), width)
    blocks = np.resize(rows, (count, LANES, width)).swapaxes(1, 2).copy()
    found = np.empty((len(vectors), count * LANES), np.float32)
    _matrix(KERNELS[kernel].kind, gamma, vectors.copy(), blocks, found)
    return found[:, : len(rows)]


@compiled(entry=True)
def _matrix(kind: int, gamma: float, vectors: Singles2, blocks: Singles3, out: Singles2) -> None:
    size, width = out.shape[1], vectors.shape[1]
    points = Points(pointer(blocks), size, width)
    for k in range(len(vectors)):
        vector = shifted(pointer(vectors), k * width)
        kernel_row(kind, gamma, vector, 1, points, shifted(pointer(out), k * size))
