"""Orders any number of comments parent before child, in a few bytes of memory for each."""

from array import array
from collections.abc import Iterable, Iterator

NONE = 0


class Forest:
    """Comments numbered from 1, each with its parent's number."""

    def __init__(self, size: int) -> None:
        self.parents = array("i", [NONE]) * (size + 1)

    def break_cycles(self) -> list[int]:
        """Makes the first comment of each cycle a root, and lists those."""
        parents, broken = self.parents, []
        reached_from = array("i", [NONE]) * len(parents)
        for start in range(1, len(parents)):
            node = start
            while node != NONE and reached_from[node] == NONE:
                reached_from[node] = start
                node = parents[node]
            if node != NONE and reached_from[node] == start:
                first, member = node, parents[node]
                while member != node:
                    first, member = min(first, member), parents[member]
                parents[first] = NONE
                broken.append(first)
        return broken

    def depth_first(self, candidates: Iterable[int]) -> Iterator[int]:
        """The roots among `candidates`, in that order, each followed by its descendants."""
        parents = self.parents
        first_child = array("i", [NONE]) * len(parents)
        next_sibling = array("i", [NONE]) * len(parents)
        for node in range(len(parents) - 1, 0, -1):
            if parent := parents[node]:
                next_sibling[node], first_child[parent] = first_child[parent], node
        for root in candidates:
            pending = [] if parents[root] else [root]
            while pending:
                node = pending.pop()
                yield node
                pending += filter(None, (next_sibling[node], first_child[node]))
