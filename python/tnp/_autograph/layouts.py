"""The flat list of arrays in which a native branch or loop passes on its variables."""

from collections.abc import Container, Sequence
from typing import Any

from tnp import _core
from tnp._autograph import aliases
from tnp._autograph.slots import Slot
from tnp._autograph.snapshots import Path, Snapshot
from tnp._core import ndarray


class Again(BaseException):
    """Ends a trace whose layout has turned out too narrow. The next one has the wider layout."""


class Layout:
    def __init__(self, before: Snapshot) -> None:
        self._before = before
        self.slots: dict[Path, Slot] = {}
        self.links: list[aliases.Link] = []

    def slot_for(self, snapshot: Snapshot, path: Path) -> Slot:
        earlier = self._before.leaves.get(path)
        return Slot.of(snapshot.numeric[path], earlier, snapshot.describe(path))

    def admit(self, snapshot: Snapshot, flags: aliases.Flags) -> bool:
        """Makes room for those leaves and links. Says whether there was enough already."""
        links = [link for link in flags if link not in self.links]
        self.links += links
        suffices = not links
        for path in snapshot.numeric:
            slot, known = self.slot_for(snapshot, path), self.slots.get(path)
            self.slots[path] = known.joined(slot, snapshot.describe(path)) if known else slot
            suffices &= self.slots[path] is known
        return suffices

    def encode(
        self, snapshot: Snapshot, flags: aliases.Flags, earlier: dict[Path, Any]
    ) -> list[ndarray]:
        """`earlier` has the leaves that the body has started with."""
        arrays = [_core._weak(_core._operand(flags.get(link, False))) for link in self.links]
        for path, slot in self.slots.items():
            leaf, old = snapshot.numeric.get(path), earlier.get(path)
            arrays += (
                slot.blank(old) if leaf is None else slot.encode(leaf, old, snapshot.describe(path))
            )
        return arrays

    def decode(
        self, arrays: Sequence[ndarray], wanted: Container[Path], possible: Container[aliases.Link]
    ) -> dict[Path, Any]:
        """The `wanted` leaves, with those of their links that are `possible`."""
        leaves, position = {}, len(self.links)
        for path, slot in self.slots.items():
            own = arrays[position : position + 1 + len(slot.ragged)]
            position += len(own)
            if path in wanted:
                leaves[path] = slot.decode(*own)
        for link, flag in zip(self.links, arrays, strict=False):
            ends = [end for end in link[:2] if not isinstance(end, aliases.Outer)]
            if link in possible and all(end in leaves for end in ends):
                is_ragged = any(self.slots[end].ragged for end in ends)
                aliases.connect(link, flag, leaves, link.is_whole and not is_ragged)
        return leaves
