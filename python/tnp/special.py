"""SciPy's special functions. They compile, differentiate and map."""

from tnp._core import _special

digamma = _special.digamma
erf = _special.erf
erfc = _special.erfc
erfinv = _special.erfinv
expit = _special.expit
gammaln = _special.gammaln
log_softmax = _special.log_softmax
logit = _special.logit
logsumexp = _special.logsumexp
multigammaln = _special.multigammaln
ndtr = _special.ndtr
ndtri = _special.ndtri
softmax = _special.softmax
xlogy = _special.xlogy
