"""Calls of the scientific functions, in the notation of table.py.

Linear algebra is tried on matrices that are small enough to be inlined, `m`, and on batches of
larger ones, `g` and the positive definite `h`. Signs and phases that are arbitrary are left out.
"""


def _lines(text):
    return text.strip().split("\n    ")


ELEMENTWISE = [
    *[f"{f}(u), {f}(q), {f}(z)" for f in ["bitwise_count", "frexp", "modf", "spacing"]],
    *[f"{f}(x, y), {f}(q, v), {f}(z, s)" for f in ["fmax", "fmin", "fmod"]],
    "ldexp(u, 1), ldexp(u, -1070), ldexp(u, -140), ldexp(u, 2000), ldexp(s, i)",
    "nan_to_num(u).real / 2, nan_to_num(u).imag / 2, nan_to_num(q), nan_to_num(z)",
    "nan_to_num(u, nan=1, posinf=2, neginf=-3)",
    "degrees(a.real), radians(a.real)",
]

_REDUCTIONS = "nanmax nanmin nanargmax nanargmin nanvar nanstd median nanmedian"
_METHODS = """lower higher nearest midpoint inverted_cdf averaged_inverted_cdf closest_observation
interpolated_inverted_cdf hazen weibull median_unbiased normal_unbiased"""

STATIC = [
    *[f"{f}(t), {f}(n, 1), {f}(q, 0, keepdims=True)" for f in _REDUCTIONS.split()],
    *[f"quantile(t, [0, 0.3, 0.5, 0.625, 1], 2, method='{m}')" for m in _METHODS.split()],
    *_lines("""
    nancumsum(n), nancumprod(n, 1), nanvar(n, 0, ddof=2), median(t, (0, 2)), median(z, 0)
    nanmax(z, 0)
    quantile(t, 0.3), percentile(n, [[20, 70]], 1), quantile(t, [0.1], (2, 0), keepdims=True)
    nanquantile(n, 0.3, 1), nanpercentile(n, [10, 90]), nanquantile(a, 0.5, method='lower')
    quantile(a, [0, 0.4, 1], 1, method='inverted_cdf', weights=[0, 2, 1, 1.5])
    quantile(a, [0, 1]), interp(0, [-inf, 1], v[:2].real)
    quantile(a, 0.5, 1, method='inverted_cdf', weights=[0, 0, 0, 0])
    quantile(a, 1.5)
    quantile(a, 0.5, method='none')
    cov(a), cov(a, q), cov(a, rowvar=False, bias=True), cov(v), cov(v, a[0], ddof=2)
    cov(a, fweights=[1, 2, 0, 3], aweights=[0.5, 1, 2, 1]), corrcoef(a), corrcoef(v, a[1])
    cov(t)
    partition(a, 2)[:, 2], sort(partition(t, (0, -1), None)), sort_complex(q)
    take_along_axis(a, argpartition(a, 1, 0), 0)[1], lexsort([a[0], a[1]]), lexsort(t, 0)
    partition(a, 4)
    choose(i % 2, [s, v[:3]]), i.choose(a[:, :3], mode='wrap'), choose(i, a[:, :3], mode='clip')
    choose(i, a[:, :3])
    array_equiv(a, a[None]), array_equiv(a, v)
    array_equiv(a, q.T), rollaxis(t, 2), rollaxis(t, 0, 3)
    array_split(a, 3, 1), array_split(v, 6), column_stack([v, a.T]), column_stack([s, s])
    block([[a, q], [v, v]]), block([s, v]), block([[[v]], [[v]]]), block(a)
    block([[a], q])
    insert(a, 1, s), insert(a, -1, v, 0), insert(a, 1, v[:3], 1), insert(a, [1], v[:3, None], 1)
    insert(v, [3, 0, 3, 4], a[0]), insert(a, slice(0, 4, 2), s, 1), insert(v, [], s)
    insert(v, 5, s)
    delete(a, 1), delete(t, -1, 1), delete(a, [0, 2, 0], 1)
    delete(a, slice(1, 3), 0), delete(v, [])
    delete(v, 4)
    resize(a, (2, 7)), resize(q, 5), resize(z, 2), ediff1d(a), ediff1d(v, s, v[:2])
    packbits(a), packbits(t > 1, 0, 'little'), unpackbits(packbits(t > 1), count=-3)
    unpackbits(a.real.astype('uint8'), 0, 26, 'little'), unpackbits(v.real.astype('uint8'))
    indices((2, 3), a.dtype), indices((2, 0), sparse=True), mgrid[0:2, 1:2:3j], ogrid[:2, 3:0:-1]
    mgrid[:3], ogrid[0:1:0.25], tril_indices(3, -1), triu_indices(2, 1, 4), mask_indices(3, triu, 1)
    tril_indices_from(a), triu_indices_from(a, -1)
    diag_indices_from(m), fromiter(range(3), a.dtype)
    ravel_multi_index(i % 2, (2, 3)), ravel_multi_index(i, (2, 3), ('wrap', 'clip'), 'F')
    unravel_index(i + 2, (2, 3)), unravel_index(7, (2, 3, 4), 'F')
    frombuffer(bytes(33), a.dtype, -1, 1)
    unravel_index(i, (2, 3))
    histogram(a.real), histogram(t.real, 3, (1, 2.5))
    histogram(a.real, [0, 1, 1.5, 3], weights=q), histogram(z.real, 2)
    histogram(t.real, 4, density=True), histogram_bin_edges(s.real, 2)
    digitize(a, [1, 2]), digitize(a, [2, 1], True)
    histogram(n.real)
    histogram2d(a[0], v, (2, 3)), histogram2d(a[0], v, [0, 1, 3], density=True, weights=q[0])
    histogramdd(a.T.real, 2, [(0, 2), None, (1, 3)])
    histogramdd([v.real, a[0].real], [2, [0, 2, 9]])
    polyadd(v, a[0, :2]), polysub(s, v), polymul(v, a[0, :2]), polyder(v), polyder(v, 2)
    polyint(v), polyint(v, 2, [1, 2]), polydiv(v, a[0, :2]), polydiv(v[:2], v), poly(v)
    polyfit(arange(4), v, 2), polyfit(arange(4.0), a.T, 1, full=True, w=[1, 2, 1, 3]), poly(m)
    polyfit(arange(4), v.real, 1, cov=True), polyfit(arange(4), a.T.real, 1, cov='unscaled')
    bartlett(5), blackman(4), hamming(1), hanning(0), hamming(6), hanning(7), kaiser(5, 8.5)
    i0(a * 9), i0(-s)
    convolve(v, a[0, :2]), convolve(v[:2], ravel(a), 'same'), convolve(ravel(g), ravel(t), 'valid')
    correlate(ravel(a), v), correlate(v, ravel(a), 'same'), correlate(ravel(a), v, 'same')
    correlate(v, a[0, :3], 'full'), correlate(v[:3], v, 'same'), convolve(s, v)
    convolve(v, z)
    unwrap(a * 9), unwrap(a * 4, 3, 0, period=4), unwrap(z, axis=0)
    gradient(a), gradient(t, 2.0, axis=-1, edge_order=2), gradient(a, [0, 1, 3], 0.5)
    gradient(v, [0, 0.5, 2, 2.25], edge_order=2), trapezoid(a)
    trapezoid(a, v), trapezoid(t, dx=s, axis=0)
    gradient(a[:1])
    interp(a.real, [0.3, 1.1, 2.6], v[:3])
    interp([0.2, 2, 9], [1, 2], v[:2], -1, 7), interp(1, [2], v[:1])
    interp(a.real, [5.1, 0.3, -1.4], v[:3], period=2.7), matvec(t, v), vecmat(a[:2, :3], t)
    apply_along_axis(cumsum, 0, t), apply_along_axis(diag, 1, t), apply_along_axis(sum, -1, a)
    apply_over_axes(sum, t, [0, 2]), fromfunction(add, (2, 3), dtype=a.dtype)
    piecewise(a, [k, ~k[::-1]], [negative, 2, square]), piecewise(v, k[0], [1])
    vectorize(add)(a, v), vectorize(dot, signature='(m,n),(n)->(m)')(t, v)
    vectorize(divmod)(v.real, 2)
    vectorize(dot, signature='(n),(n)->()')(a, a.T)
    linalg.solve(m, v), linalg.solve(m, t.mT), linalg.inv(m), linalg.det(m), linalg.slogdet(m)
    linalg.solve(g, h[0, 0]), linalg.solve(g[0], h), linalg.inv(g), linalg.det(g), linalg.slogdet(g)
    linalg.solve(z[:, :0], z), linalg.inv(g[:0]), linalg.det(z[:, :0]), linalg.inv(s[None, None])
    linalg.solve(m * 0, v)
    linalg.inv(g * 0)
    linalg.inv(a)
    linalg.solve(m, a)
    linalg.solve_triangular(h[0, :4, :4], v), linalg.solve_triangular(h[0, :4, :4], a.T, 'C', True)
    linalg.solve_triangular(h[0], g[0], 1)
    linalg.solve_triangular(h[1] / 9, g[0, 0], 0, True, True)
    linalg.solve_triangular(m * 0, v)
    linalg.tensorsolve(m.reshape(4, 2, 2), v), linalg.tensorinv(m.reshape(2, 2, 4))
    linalg.cholesky(h), linalg.cholesky(h[:, :3, :3]), linalg.cholesky(triu(h[0]), upper=True)
    linalg.cholesky(-h)
    linalg.cholesky(-h[0, :2, :2])
    linalg.qr(a), linalg.qr(t.mT), linalg.qr(g, 'r'), linalg.qr(z.T, 'complete')
    linalg.qr(a.T, 'complete').R, linalg.qr(a.T.real, 'complete').Q
    linalg.eigvalsh(m), linalg.eigvalsh(g, 'U'), linalg.eigh(h)[0], abs(linalg.eigh(m, 'U')[1])
    sort(abs(linalg.eigvals(g))), sort(abs(linalg.eig(m)[0])), sum(abs(linalg.eig(m)[1]), 1)
    linalg.eig(n[:, :3] * inf)
    linalg.svdvals(t), linalg.svd(a, compute_uv=False)
    linalg.svd(z), linalg.svd(h, hermitian=True).S
    tuple(map(abs, linalg.svd(a))), tuple(map(abs, linalg.svd(t.mT, False)))
    linalg.pinv(a), linalg.pinv(t.mT), linalg.pinv(z / 2)
    linalg.pinv(h / 2, hermitian=True, rtol=None)
    linalg.matrix_rank(t), linalg.matrix_rank(v)
    linalg.matrix_rank(outer(v, v)), linalg.matrix_rank(m, 3)
    linalg.lstsq(a.T, v), linalg.lstsq(a, q), linalg.lstsq(g[0, :, :2], h[0], 1e-3)
    linalg.norm(t), linalg.norm(v, 1), linalg.norm(t, inf, 1, True)
    linalg.norm(a, -inf, 0), linalg.norm(z)
    linalg.norm(v, 0), linalg.norm(v, 2.5)
    linalg.vector_norm(t, axis=(0, 2), ord=-1), linalg.norm(s)
    linalg.norm(a, 'nuc'), linalg.norm(t, 2, (2, 0)), linalg.norm(a, 1), linalg.norm(a, -2)
    linalg.matrix_norm(t), linalg.matrix_norm(t, ord=-inf, keepdims=True)
    linalg.norm(a, 3)
    linalg.cond(m), linalg.cond(g, 1), linalg.cond(m, 'fro'), linalg.cond(m, -2)
    linalg.matrix_power(m, 5), linalg.matrix_power(g, 0), linalg.matrix_power(m, -2)
    linalg.expm(m / 32), linalg.expm(g / 64), linalg.expm(-h[0] / 2)
    linalg.multi_dot([v, m, a.T, q]), linalg.multi_dot([a, m, v]), linalg.multi_dot([v, v])
    linalg.cross(a[:, :3], q[0, 1:]), linalg.outer(v, a[0])
    linalg.diagonal(t, offset=1), linalg.trace(t)
    linalg.matmul(a, v), linalg.matrix_transpose(t), linalg.vecdot(a, v), linalg.tensordot(a, q)
    fft.fft(t), fft.ifft(q, 5, 0), fft.fft(ravel(g), norm='ortho'), fft.fft(v, 131), fft.fft(z)
    fft.rfft(a), fft.rfft(g, axis=1, norm='forward'), fft.ihfft(v, 6), fft.rfft(v, 1)
    fft.irfft(a), fft.irfft(t, 7, 1), fft.hfft(v), fft.hfft(v, 3), fft.irfft(v, 2)
    fft.fft2(t), fft.ifft2(a, (2, 5)), fft.fftn(t)
    fft.ifftn(t, axes=(0, 2)), fft.irfftn(t), fft.irfft2(a)
    fft.rfftn(t), fft.rfft2(t, (3, 3), (2, 0))
    fft.fft(v, 0)
    fft.fftfreq(5), fft.rfftfreq(4, 0.5), fft.fftshift(t), fft.ifftshift(q, 0)
    special.erf(a.real), special.erfc(a.real), special.ndtr(-a.real), special.expit(a.real)
    special.erfinv(a.real / 8), special.ndtri(a.real / 8)
    special.logit(a.real / 8), special.xlogy(a, v)
    special.gammaln(a.real * 5), special.digamma(0.1 - a.real)
    special.multigammaln(a.real.astype('float64') + 2, 3)
    special.logsumexp(t.real), special.logsumexp(a.real, 1, v.real, True)
    special.logsumexp(z.real, 0)
    special.logsumexp(a.real, 0, q.real - 1.1, return_sign=True), special.logsumexp(a / 9)
    special.softmax(t.real, 1), special.softmax(a.real), special.log_softmax(t.real * 50, -1)
    """),
]

DYNAMIC = _lines("""
    argwhere(a * k), flatnonzero(a * k), extract(k, a), argwhere(s), trim_zeros(v * k[1])
    trim_zeros(pad(a, 1), 'f'), trim_zeros(pad(a, 2), axis=1), trim_zeros(v * 0)
    union1d(a, v), intersect1d(a, q), intersect1d(a, t, return_indices=True), setdiff1d(a, v)
    setxor1d(a, v), setdiff1d(v[:2], s, True), delete(a, k[0], 1), insert(v, k[0], s)
    bincount(abs(i).ravel()), bincount(abs(i[0]), v[:3].real, 6)
    bincount(i[0])
    bincount(abs(i[0]), v[:3])
    """)
# Values decide the dtype of roots, and the rules for bins read them.
EAGER_ONLY = _lines("""
    sort(abs(roots(v))), sort(roots(poly(v.real * 0 + [1, 2, 0, 4])))
    [histogram_bin_edges(g.real, r) for r in 'auto fd sturges sqrt rice scott doane stone'.split()]
    """)
DYNAMIC += EAGER_ONLY

# Their results compute in these or in a wider one.
DTYPES = ["int32", "float32", "float64", "complex128"]
