"""Runs a network on arrays that have a cell for every situation, forward or backward.

Nothing is negative and nothing is subtracted, so each rounding changes a cell by a factor within
1 ± 2**-53, and `roundings` bounds how many of those one pass can pile up.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import Any, NamedTuple
from weakref import ref

import numpy as np
from numpy.typing import NDArray

from rulelang.engine.fight.floats.network import GOING, REPORT, START, Network
from rulelang.limits import Meter, OverLimit

Array = NDArray[Any]
#: On each axis, a first position and one past the last.
Window = tuple[tuple[int, int], ...]
#: How many cells count as one of the `states` limit's situations.
CELLS_PER_STATE = 40
_CELLS_PER_UNIT = 64
_STEP_COST = 150
#: A matrix is kept as dense blocks of this many columns, so that a banded one stays small.
_BLOCK = 32
#: OpenBLAS starts threads for a product of more multiplications than this.
_MOST_AT_ONCE = 250_000
#: Up to this many pieces go through a test one by one, and not as their sum.
_MOST_APART = 16
#: Pieces that wait for a node are summed early if they have more cells than this.
_FEW_CELLS = 500_000
#: Keeping a piece apart costs about as much as this many more cells.
_STEP_CELLS = 30_000


class Piece(NamedTuple):
    """The cells in a window, each times `scale`. All others are 0."""

    window: Window
    cells: Array
    scale: float = 1.0
    #: Whether nothing else uses the cells, so that they may be changed.
    is_own: bool = False

    def within(self, window: Window) -> "Piece | None":
        if not (shared := overlap(self.window, window)):
            return None
        return Piece(shared, self.cells[slices(shared, self.window)], self.scale)

    def total(self) -> float:
        """An axis at a time, so that the roundings are no more than the axes' lengths."""
        cells = self.cells
        while cells.ndim:
            cells = np.add.reduce(cells) if len(cells) > 1 else cells[0]
        return float(cells) * self.scale


def slices(window: Window, outer: Window) -> tuple[slice, ...]:
    return tuple([slice(a - c, b - c) for (a, b), (c, _) in zip(window, outer, strict=True)])


def along(window: Window, axis: int, span: tuple[int, int]) -> Window:
    return (*window[:axis], span, *window[axis + 1 :])


def overlap(one: Window, other: Window) -> Window | None:
    shared = tuple([(max(a, c), min(b, d)) for (a, b), (c, d) in zip(one, other, strict=True)])
    return shared if all(low < high for low, high in shared) else None


def hull(windows: Iterable[Window]) -> Window:
    return tuple([(min(ends)[0], max([b for _, b in ends])) for ends in zip(*windows, strict=True)])


def shape(window: Window) -> list[int]:
    return [high - low for low, high in window]


class _Matrix:
    """From positions on one axis to others."""

    def __init__(
        self, axis: int, rows: Array, columns: Array, chances: Array, meter: Meter
    ) -> None:
        self.axis, self.low, self.high = axis, int(rows.min()), int(rows.max()) + 1
        self._entries = rows, columns, chances
        meter.spend(10 * _STEP_COST + 3 * len(rows) + self.high - self.low + int(np.ptp(columns)))
        self._firsts = np.full(self.high - self.low, 1 << 30, np.int32)
        self._lasts = np.zeros(self.high - self.low, np.int32)
        np.minimum.at(self._firsts, rows - self.low, columns)
        np.maximum.at(self._lasts, rows - self.low, columns + 1)
        moves = columns - rows
        #: If every position moves alike, by how much; and then their chances, or the one chance.
        self.shift = int(moves[0]) if moves.min() == moves.max() else None
        self._diagonal = np.bincount(rows - self.low, chances)
        self.even = float(self._diagonal[0]) if not np.ptp(self._diagonal) else None
        self.is_view = self.shift is not None and self.even is not None
        self._blocks: dict[int, tuple[int, Array]] = {}
        self._spans: dict[tuple[int, int], tuple[int, int]] = {}
        # A sum has no more terms than a column has entries, or going backward, a row.
        terms = max(np.bincount(each - each.min()).max() for each in (rows, columns))
        self.roundings = 3 + int(terms)

    def reversed(self, meter: Meter) -> "_Matrix":
        rows, columns, chances = self._entries
        return _Matrix(self.axis, columns, rows, chances, meter)

    def moves(self) -> tuple[float, int, int]:
        """The sum of its rows' mean moves, and the furthest down and up."""
        rows, columns, chances = self._entries
        moves = columns - rows
        return float(chances @ moves), -int(moves.min(initial=0)), int(moves.max(initial=0))

    def image(self, window: Window) -> Window | None:
        span = window[self.axis]
        if span not in self._spans:
            low, high = (max(0, end - self.low) for end in span)
            self._spans[span] = (
                int(self._firsts[low:high].min(initial=1 << 30)),
                int(self._lasts[low:high].max(initial=0)),
            )
        low, high = self._spans[span]
        return along(window, self.axis, (low, high)) if low < high else None

    def apply(self, piece: Piece, outer: Any, flow: "Flow", exactly: bool) -> Piece | None:
        """Only within the `outer` window, if there is one. With `exactly`, each chance is 1."""
        window = self.image(piece.window)
        if window and outer and (window := overlap(window, outer)):
            piece = piece.within(along(window, self.axis, piece.window[self.axis])) or piece
        if not window:
            return None
        axis, cells, scale = self.axis, piece.cells, piece.scale
        (low, high), (first, last) = piece.window[axis], window[axis]
        before = (slice(None),) * axis
        if self.shift is not None:
            first, last = first - self.shift, last - self.shift
            cells = cells[(*before, slice(first - low, last - low))]
            if self.even is not None:
                return Piece(window, cells, 1.0 if exactly else scale * self.even)
            chances = self._diagonal[first - self.low : last - self.low] * scale
            chances = np.sign(chances) if exactly else chances
            out = flow.empty(window)
            np.multiply(cells, chances.reshape(-1, *[1] * (cells.ndim - axis - 1)), out=out)
            return Piece(window, out, 1.0, True)
        made = out = flow.empty(window)
        if cells.flags.c_contiguous:  # fewer and larger products
            rest = prod(cells.shape[axis + 1 :])
            cells, out = (a.reshape(-1, a.shape[axis], *[rest] * (rest > 1)) for a in (cells, out))
            axis = 1
        order = (*range(axis), *range(axis + 1, cells.ndim), axis)
        cells, out = cells.transpose(order), out.transpose(order)
        for start in range(first - first % _BLOCK, last, _BLOCK):
            top, block = self._blocks.get(start) or self._block(start, flow)
            left, right = max(first, start), min(last, start + _BLOCK)
            above, below = max(low, top), max(low, top, min(high, top + len(block)))
            block = block[above - top : below - top, left - start : right - start]
            block = np.sign(block) if exactly else block * scale
            flow.pay(made.size // (last - first) * block.size // 24)
            source = cells[..., above - low : below - low]
            _multiply(source, block, out[..., left - first : right - first])
        return Piece(window, np.sign(made, out=made) if exactly else made, 1.0, True)

    def _block(self, start: int, flow: "Flow") -> tuple[int, Array]:
        rows, columns, chances = self._entries
        chosen = (columns >= start) & (columns < start + _BLOCK)
        top, bottom = rows[chosen].min(initial=self.high), rows[chosen].max(initial=0) + 1
        block = flow.zeros(((0, max(0, int(bottom - top))), (0, _BLOCK)))
        flow.pay(8 * len(rows))
        np.add.at(block, (rows[chosen] - top, columns[chosen] - start), chances[chosen])
        self._blocks[start] = int(top), block
        return self._blocks[start]


def _multiply(cells: Array, block: Array, out: Array) -> None:
    """In products so small that BLAS starts no threads, which would only spin."""
    rows, step = cells.shape[-2], max(1, _MOST_AT_ONCE // (block.size or 1))
    whole = rows - rows % step if rows > step else 0
    if whole:
        left, made = (
            a[..., :whole, :].reshape(*a.shape[:-2], whole // step, step, a.shape[-1])
            for a in (cells, out)
        )
        np.matmul(left, block, out=made)
    np.matmul(cells[..., whole:, :], block, out=out[..., whole:, :])


class _Graph:
    def __init__(self, edges: Sequence[tuple[int, int, _Matrix]]) -> None:
        """Each edge comes after all that lead to its source."""
        self.out: dict[int, list[tuple[int, _Matrix]]] = {}
        for source, target, matrix in edges:
            self.out.setdefault(source, []).append((target, matrix))
        #: The nodes that pass each piece straight on. A sum could be larger than all its pieces.
        self.passing: set[int] = set()
        arriving: Counter[int] = Counter()
        for node, out in self.out.items():
            is_test = all(matrix.is_view and matrix.even == 1 for _, matrix in out)
            if 0 < arriving[node] <= (_MOST_APART if is_test else 1):
                self.passing.add(node)
            for target, _ in out:
                arriving[target] += arriving[node] if node in self.passing else 1


class Flow:
    def __init__(self, network: Network, meter: Meter) -> None:
        self.meter = meter
        #: The network's axes in the arrays' order. Products are quickest with the longest last.
        self.order = sorted(range(len(network.axes)), key=lambda n: len(network.axes[n].values))
        self.axes = [network.axes[number] for number in self.order]
        #: The size of each array that is still in use, by a weak reference to it.
        self._arrays: dict[int, tuple[Any, int]] = {}
        self._held = 0
        # Once glibc has freed a block this large, it reuses smaller ones without new page faults.
        np.empty(4_000_000)
        self._edges: list[tuple[int, int, _Matrix]] = []
        self._reports: list[tuple[int, int, _Matrix]] = []
        #: The nodes that a round can come to.
        self.targets = {START}
        for source, (axis, edges) in network.nodes.items():
            is_in_round = source in self.targets
            self.targets.update(edges if is_in_round else ())
            for target, entries in edges.items():
                rows, columns, chances = map(np.array, zip(*entries, strict=True))
                matrix = _Matrix(self.order.index(axis), rows, columns, chances, meter)
                (self._edges if is_in_round else self._reports).append((source, target, matrix))
        self._forward = _Graph(self._edges)
        self._backward: _Graph | None = None
        worst: Counter[int] = Counter()
        for source, target, matrix in self._edges + self._reports:
            if source == REPORT:
                worst[REPORT] = max(worst[node] for node in self.targets)
            worst[target] = max(worst[target], worst[source] + matrix.roundings)
        #: The roundings in a piece's total. They don't carry on into the next round.
        self.summing = sum(len(axis.values) for axis in self.axes)
        self._fixed = network.roundings + max(worst.values())
        #: The worst path's, and one for every piece that was added to another in a pass so far.
        self.roundings, self._added = self._fixed, 0

    def slopes(self, window: Window) -> list[int]:
        """A weight for each axis, such that a round tends to lower the weighted sum of positions.

        An axis that never turns back, such as potions left, outweighs what the others regain.
        """
        moves, reached = np.zeros((len(self.axes), 3)), self._windows(window)
        for matrix in (matrix for source, _, matrix in self._edges if source in reached):
            drift, *furthest = matrix.moves()
            own = moves[matrix.axis]
            own[:] = own[0] + drift, *np.maximum(own[1:], furthest)
        regained = [int(down if drift > 0 else up) for drift, down, up in moves]
        return [
            (-1 if drift > 0 else 1) * (1 if back else 1 + sum(regained))
            for drift, back in zip(moves[:, 0], regained, strict=True)
        ]

    def forward(self, piece: Piece, exactly: bool = False) -> tuple[Piece | None, Counter[int]]:
        """One round: what goes on, and the total that comes to each of the other ends.

        With `exactly`, a cell says only whether it can be reached, by being above 0.
        """
        return self._run(self._forward, {START: piece}, GOING, None, exactly)

    def report(self, piece: Piece, endings: Iterable[int]) -> Counter[int]:
        """One round, and then for these endings, the total that comes to the end of each report."""
        unchanged = self._edges[0][2]
        graph = _Graph([*self._edges, *((n, REPORT, unchanged) for n in endings), *self._reports])
        return self._run(graph, {START: piece}, GOING, None, False)[1]

    def backward(
        self, window: Window, ends: Mapping[int, Piece | None], exactly: bool = False
    ) -> Piece:
        """For each cell in the window, the mean of the ends' values a round on. None is all 1."""
        if not self._backward:
            order = {node: n for n, node in enumerate(self._forward.out)}
            edges = sorted(self._edges, key=lambda edge: -order.get(edge[1], len(order)))
            self._backward = _Graph(
                [(to, node, matrix.reversed(self.meter)) for node, to, matrix in edges]
            )
        parts, total, smallest = [window], None, 1 + prod(shape(window)) // 16
        while parts:
            part, found = parts.pop(), None
            try:
                found = self._back_over(self._backward, part, ends, exactly)
            except OverLimit as fault:
                # A node here has a cell for all that may come to it, so half at a time needs less.
                axis = int(np.argmax(shape(part)))
                low, high = part[axis]
                if fault.limit != "states" or prod(shape(part)) <= smallest:
                    raise
                middle = (low + high) // 2
                parts += along(part, axis, (low, middle)), along(part, axis, (middle, high))
            if found:
                total = self.summed([total, found] if total else [found], window)
        return total or self.summed([], window)

    def _windows(self, window: Window) -> dict[int, Window]:
        """For each node that a round from this window may come to, with what."""
        windows = {START: window}
        for source, target, matrix in self._edges:
            if source in windows and (image := matrix.image(windows[source])):
                windows[target] = hull([image, windows.get(target, image)])
        self.meter.spend(_STEP_COST * len(self._edges))
        return windows

    def _back_over(
        self, graph: _Graph, window: Window, ends: Mapping[int, Piece | None], exactly: bool
    ) -> Piece | None:
        windows = self._windows(window)
        pieces = {
            end: piece.within(seen) if piece else Piece(seen, np.broadcast_to(1.0, shape(seen)))
            for end, piece in ends.items()
            if (seen := windows.get(end))
        }
        starts = {end: piece for end, piece in pieces.items() if piece}
        return self._run(graph, starts, START, windows, exactly)[0]

    def empty(self, window: Window) -> Array:
        """Every large array comes from here, but for one or two that last a moment."""
        size = prod(shape(window))
        self.meter.limits.check("states", (self._held + 2 * size) // CELLS_PER_STATE)
        self.pay(size)
        cells = np.empty(shape(window))
        self._held += size
        reference = ref(cells, self._release)
        self._arrays[id(reference)] = reference, size
        return cells

    def zeros(self, window: Window) -> Array:
        cells = self.empty(window)
        cells.fill(0)
        return cells

    def _release(self, reference: Any) -> None:
        self._held -= self._arrays.pop(id(reference))[1]

    def pay(self, cells: int) -> None:
        self.meter.spend(_STEP_COST + cells // _CELLS_PER_UNIT)

    def summed(self, pieces: list[Piece], window: Window | None = None) -> Piece:
        """A piece of its own, with no scale."""
        window = window or hull(piece.window for piece in pieces)
        total = next((p for p in pieces if p.is_own and p.window == window), None)
        if not total:
            total = Piece(window, self.zeros(window), 1.0, True)
        self._added += 2 * len(pieces)
        for piece in pieces:
            if piece is not total:
                self.pay(piece.cells.size * (1 + (piece.scale != 1)))
                part = total.cells[slices(piece.window, window)]
                part += piece.cells if piece.scale == 1 else piece.cells * piece.scale
        return total

    def _run(
        self,
        graph: _Graph,
        starts: Mapping[int, Piece],
        goal: int,
        windows: Mapping[int, Window] | None,
        exactly: bool,
    ) -> tuple[Piece | None, Counter[int]]:
        totals: Counter[int] = Counter()
        inboxes = {node: [piece] for node, piece in starts.items()}
        sizes: Counter[int] = Counter()
        self._added = 0
        for node, out in graph.out.items():
            pending = [
                (piece, *edge)
                for piece in self._gathered(inboxes.pop(node, []), exactly)
                for edge in out
            ]
            while pending:
                piece, target, matrix = pending.pop()
                self.meter.spend(_STEP_COST)
                if windows is not None and target not in windows:
                    continue
                if not (made := matrix.apply(piece, windows and windows[target], self, exactly)):
                    continue
                if target in graph.passing and target != goal:
                    pending += [(made, *edge) for edge in graph.out[target]]
                elif target == goal or target in graph.out:
                    inboxes.setdefault(target, []).append(made)
                    sizes[target] += made.cells.size
                    if sizes[target] > 2 * max(_FEW_CELLS, inboxes[target][0].cells.size):
                        inboxes[target] = self._gathered(inboxes[target], exactly)
                        sizes[target] = inboxes[target][0].cells.size
                else:
                    self.pay(made.cells.size)
                    self._added += 1
                    totals[target] += made.total()  # type: ignore[assignment]
                del piece, made
        found = self.summed(inboxes[goal]) if goal in inboxes else None
        self.roundings = max(self.roundings, self._fixed + self._added)
        return found, totals

    def _gathered(self, pieces: list[Piece], exactly: bool) -> list[Piece]:
        """Sums them in groups, so that no sum is larger than its pieces."""
        if len(pieces) < 2:
            return pieces
        groups: list[tuple[Window, int, list[Piece]]] = []
        for piece in sorted(pieces, key=lambda piece: -piece.cells.size):
            self.meter.spend(_STEP_COST // 5 * min(len(groups), _MOST_APART))
            for number, (window, size, group) in enumerate(groups[:_MOST_APART]):
                both = hull([window, piece.window])
                if (cells := prod(shape(both))) <= 1.1 * size + piece.cells.size + _STEP_CELLS:
                    group.append(piece)
                    groups[number] = both, cells, group
                    break
            else:
                groups.append((piece.window, piece.cells.size, [piece]))
        sums = []
        for window, _, group in groups:
            sums.append(self.summed(group, window) if group[1:] else group[0])
            if exactly and group[1:]:
                np.sign(sums[-1].cells, out=sums[-1].cells)
        return sums
