"""Discrete Fourier transforms of any length. They compile, differentiate and map."""

from tnp._core import _fft

fft = _fft.fft
fft2 = _fft.fft2
fftfreq = _fft.fftfreq
fftn = _fft.fftn
fftshift = _fft.fftshift
hfft = _fft.hfft
ifft = _fft.ifft
ifft2 = _fft.ifft2
ifftn = _fft.ifftn
ifftshift = _fft.ifftshift
ihfft = _fft.ihfft
irfft = _fft.irfft
irfft2 = _fft.irfft2
irfftn = _fft.irfftn
rfft = _fft.rfft
rfft2 = _fft.rfft2
rfftfreq = _fft.rfftfreq
rfftn = _fft.rfftn
