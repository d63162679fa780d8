"""Device scopes."""

import contextlib
from collections.abc import Iterator

from tnp._core import Device, _DeviceScope


@contextlib.contextmanager
def device(name_or_device: str | Device) -> Iterator[Device]:
    """A scope in which this thread's operations run on that device, such as "GPU:0".

    Their operands are copied there, and their results stay there. Scopes nest. A device that does
    not exist is a DeviceError.
    """
    chosen = name_or_device if isinstance(name_or_device, Device) else Device(name_or_device)
    with contextlib.closing(_DeviceScope(chosen)):
        yield chosen
