"""The smooth optimisation that PRO and expected BLEU share."""

import threading
from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import ThreadpoolController

from groundmt.learning.line_search import Array

_MOST_STEPS = 100

_blas = ThreadpoolController()
# The limit on its threads is the whole process's.
_blas_lock = threading.Lock()


def minimize_near(loss: Callable[[Array], tuple[float, Array]], start: Array, pull: float) -> Array:
    """L-BFGS on a loss with its gradient, plus `pull` / 2 times the squared way moved."""

    def penalised(weights: Array) -> tuple[float, Array]:
        value, gradient = loss(weights)
        moved = weights - start
        return value + pull / 2 * float(np.sum(moved * moved)), gradient + pull * moved

    # On several threads BLAS is slower here, and its sums depend on how many there are.
    with _blas_lock, _blas.limit(limits=1, user_api="blas"):
        return minimize(
            penalised, start, jac=True, method="L-BFGS-B", options={"maxiter": _MOST_STEPS}
        ).x
