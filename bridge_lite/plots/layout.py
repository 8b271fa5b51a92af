"""Places the boxes of a graph, and leads its edges around them. Lengths are in points."""

import itertools
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats, Ints

COLUMN_GAP, ROW_GAP = 52.0, 30.0
NARROW = 0.35  # radians
CLEARANCE = 7.0
BENDS = (0, 0.08, 0.14, 0.2, 0.28, 0.38, 0.5)
# How many placements to try, divided by the cost of judging one.
EFFORT = 1_500_000


def causal_columns(arrows: Sequence[tuple[int, int]], earliest: Ints) -> Ints:
    """Put each node to the right of its causes, and a first cause just before its first effect."""
    column = earliest.tolist()
    for _, (cause, effect) in itertools.product(earliest, arrows):  # ends even if there is a cycle
        column[effect] = max(column[effect], column[cause] + 1)
    for first in [] if earliest.any() else {a for a, _ in arrows} - {b for _, b in arrows}:
        column[first] = min(column[effect] for cause, effect in arrows if cause == first) - 1
    return np.asarray(np.unique(column, return_inverse=True)[1])


def arrange(column: Ints, half_sizes: Floats, edges: Ints) -> Floats:
    """Choose rows so that straight edges miss the boxes, seldom cross, and are short."""
    widths = np.array([2 * half_sizes[column == c, 0].max() for c in range(column.max() + 1)])
    crowded = int(np.bincount(column).max())
    gap = COLUMN_GAP + 8 * max(crowded - 3, 0)
    x = (np.cumsum(widths + gap) - widths / 2)[column]
    step = half_sizes[:, 1].max() + ROW_GAP / 2  # half a row
    n_slots = 2 * crowded + 3

    def cost(slot: Ints) -> float:
        return _untidiness(np.column_stack([x, step * slot]), half_sizes, edges)

    def improve(slot: Ints) -> tuple[float, Ints]:
        best = cost(slot)
        for node, new in list(itertools.product(range(len(x)), range(n_slots))) * n_sweeps:
            moved = slot.copy()
            moved[(column == column[node]) & (slot == new)] = slot[node]
            moved[node] = new
            beside = np.abs(moved[column == column[node]] - new) == 1
            if not beside.any() and (trial := cost(moved)) < best - 1e-9:
                best, slot = trial, moved
        return best, slot

    def start() -> Ints:
        slot = np.empty(len(x), dtype=np.intp)
        for c, size in enumerate(np.bincount(column)):
            slot[column == c] = 2 * rng.permutation(size) + crowded - size + rng.integers(4)
        return slot

    rng = np.random.default_rng(0)  # the same graph always gets the same picture
    n_tries = EFFORT // (len(x) * n_slots * (1000 + len(edges) ** 2))
    n_sweeps = int(np.clip(n_tries, 0, 3))
    tries = [improve(start()) for _ in range(int(np.clip(n_tries // 3, 1, 8)))]
    return np.column_stack([x, -step * min(tries, key=lambda found: found[0])[1]])


def spread_out(positions: Floats, half_sizes: Floats) -> Floats:
    """Scale the given positions until there is room for an arrow between any two boxes."""
    positions = positions * [1, -1]
    i, j = np.triu_indices(len(positions), 1)
    needed = half_sizes[i] + half_sizes[j] + [0.7 * COLUMN_GAP, ROW_GAP]
    return positions * (1 / (np.abs(positions[i] - positions[j]) / needed).max(axis=1)).max()


def route(start: int, end: int, centres: Floats, half_sizes: Floats, *, bowed: bool) -> Floats:
    """Return a line from one box to another that touches no third: straight, bowed or bent."""
    others = np.setdiff1d(np.arange(len(centres)), [start, end])
    boxes = centres[others], half_sizes[others] + CLEARANCE
    a, b = centres[start], centres[end]
    t = np.linspace(0, 1, 41)[:, None]
    sideways = (b - a)[::-1] * [-1, 1]
    outwards = 1 if sideways @ ((a + b) / 2 - centres.mean(axis=0)) >= 0 else -1
    for bend, side in itertools.product(BENDS[3 if bowed else 0 :], (outwards, -outwards)):
        line = a + t * (b - a) + 4 * t * (1 - t) * side * bend * sideways
        if not hits(line[:-1], line[1:], *boxes).any():
            break
    else:
        line = _detour(a, b, *boxes)
    line = _outside(line, a, half_sizes[start])
    return _outside(line[::-1], b, half_sizes[end])[::-1]


def hits(starts: Floats, ends: Floats, centres: Floats, half_sizes: Floats) -> Floats:
    """Say, as [segment, box], which straight segments enter which boxes."""
    along = (ends - starts)[:, None]
    along = np.where(along == 0, 1e-12, along)
    middle, reach = (centres - starts[:, None]) / along, half_sizes / np.abs(along)
    enters, leaves = (middle - reach).max(axis=2), (middle + reach).min(axis=2)
    return np.asarray(np.maximum(enters, 0) < np.minimum(leaves, 1))


def _untidiness(centres: Floats, half_sizes: Floats, edges: Ints) -> float:
    a, b = centres[edges[:, 0]], centres[edges[:, 1]]
    through = hits(a, b, centres, half_sizes + CLEARANCE).sum() - 2 * len(edges)
    normal = (b - a)[:, ::-1] * [-1, 1]
    offset = (normal * a).sum(axis=1, keepdims=True)
    straddles = (normal @ a.T - offset) * (normal @ b.T - offset) < -1e-6
    crossings = (straddles & straddles.T).sum() / 2
    # Edges that meet at a narrow angle are hard to tell apart.
    angle = np.arctan2(*(b - a).T[::-1])
    meet = (edges[:, None] == edges).any(axis=2)
    narrow = np.triu(meet * np.maximum(1 - np.abs(angle[:, None] - angle) / NARROW, 0), 1).sum()
    return float(3 * through + crossings + 2 * narrow + (((b - a)[:, 1] / 100) ** 2).sum() / 2)


def _detour(a: Floats, b: Floats, centres: Floats, half_sizes: Floats) -> Floats:
    """The shortest way round, from corner to corner of the boxes."""
    import networkx as nx

    signs = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    corners = centres[:, None] + signs * (half_sizes[:, None] + 1)
    points = np.vstack([a, b, corners.reshape(-1, 2)])
    clear = [~hits(np.full(points.shape, p), points, centres, half_sizes).any(1) for p in points]
    visible = nx.Graph(np.linalg.norm(points - points[:, None], axis=2) * clear)
    turns = points[nx.dijkstra_path(visible, 0, 1)]
    return np.vstack([np.linspace(p, q, 20) for p, q in itertools.pairwise(turns)])


def _outside(line: Floats, centre: Floats, half_size: Floats) -> Floats:
    """Drop the start of a line, up to where it leaves a box."""
    depth = (np.abs(line - centre) - half_size - 2).max(axis=1)
    last = np.flatnonzero(depth < 0)[-1]
    share = depth[last] / (depth[last] - depth[last + 1])
    return np.vstack([line[last] + share * (line[last + 1] - line[last]), line[last + 1 :]])
