"""Linear algebra on the last two axes, for each matrix of a batch."""

import importlib.util as _modules
import os as _os
from types import EllipsisType as _Absent
from typing import Any as _Any
from typing import NamedTuple as _NamedTuple

from numpy.linalg import LinAlgError as LinAlgError
from numpy.typing import ArrayLike as _ArrayLike

from tnp import _core
from tnp._core import _linalg

# Importing the package would load its LAPACK, which can wait until it is needed.
if (_openblas := _modules.find_spec("scipy_openblas32")) and _openblas.origin:
    _core._set_lapack_path(
        _os.path.join(_os.path.dirname(_openblas.origin), "lib", "libscipy_openblas.so")
    )

cholesky = _linalg.cholesky
cond = _linalg.cond
cross = _linalg.cross
det = _linalg.det
diagonal = _linalg.diagonal
eigvals = _linalg.eigvals
eigvalsh = _linalg.eigvalsh
expm = _linalg.expm
inv = _linalg.inv
lstsq = _linalg.lstsq
matrix_norm = _linalg.matrix_norm
matrix_power = _linalg.matrix_power
matrix_rank = _linalg.matrix_rank
multi_dot = _linalg.multi_dot
norm = _linalg.norm
outer = _linalg.outer
solve = _linalg.solve
solve_triangular = _linalg.solve_triangular
svdvals = _linalg.svdvals
tensorinv = _linalg.tensorinv
tensorsolve = _linalg.tensorsolve
trace = _linalg.trace
vector_norm = _linalg.vector_norm
matmul = _core.matmul
matrix_transpose = _core.matrix_transpose
tensordot = _core.tensordot
vecdot = _core.vecdot


class EigResult(_NamedTuple):
    """What `eig` returns. Each column is a vector."""

    eigenvalues: _core.ndarray
    eigenvectors: _core.ndarray


class EighResult(_NamedTuple):
    """What `eigh` returns. The values ascend, and each column is a vector."""

    eigenvalues: _core.ndarray
    eigenvectors: _core.ndarray


class QRResult(_NamedTuple):
    """The factors of `Q @ R`."""

    Q: _core.ndarray
    R: _core.ndarray


class SlogdetResult(_NamedTuple):
    """A determinant, as `sign * exp(logabsdet)`."""

    sign: _core.ndarray
    logabsdet: _core.ndarray


class SVDResult(_NamedTuple):
    """The factors of `U @ diag(S) @ Vh`."""

    U: _core.ndarray
    S: _core.ndarray
    Vh: _core.ndarray


def eig(a: _ArrayLike) -> EigResult:
    """The eigenvalues, in no order, and eigenvectors of length 1. Both are always complex."""
    return EigResult(*_linalg.eig(a))


def eigh(a: _ArrayLike, UPLO: str = "L") -> EighResult:
    """The ascending eigenvalues and the eigenvectors of a Hermitian matrix, from one triangle."""
    return EighResult(*_linalg.eigh(a, UPLO))


def qr(a: _ArrayLike, mode: str = "reduced") -> _Any:
    """Orthonormal columns and an upper triangle whose product is `a`.

    With the `mode` "complete" the first is square, and "r" gives the second alone.
    """
    factors = QRResult(*_linalg.qr(a, mode))
    return factors.R if mode == "r" else factors


def slogdet(a: _ArrayLike) -> SlogdetResult:
    """The determinant's sign and the logarithm of its magnitude, without overflow."""
    return SlogdetResult(*_linalg.slogdet(a))


def svd(
    a: _ArrayLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> _Any:
    """Orthonormal columns, the descending singular values, and orthonormal rows; or the values."""
    factors = _linalg.svd(a, full_matrices, compute_uv, hermitian)
    return SVDResult(*factors) if compute_uv else factors[0]


def pinv(
    a: _ArrayLike,
    rcond: _ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: _ArrayLike | _Absent | None = ...,
) -> _core.ndarray:
    """The pseudoinverse. Singular values up to `rcond` or `rtol` times the largest count as zero.

    That is 1e-15 by default. `rtol=None` is the dtype's `eps` times the longer side.
    """
    if rtol is ...:
        return _linalg.pinv(a, 1e-15 if rcond is None else rcond, hermitian)
    if rcond is not None:
        raise ValueError("pinv: needs rcond or rtol, not both")
    return _linalg.pinv(a, rtol, hermitian)
