"""Where a diagram's discs and labels go, in points."""

import numpy as np

from chainwalk.core.arrays import Floats, Integers
from chainwalk.core.errors import InputError

_MOST_ON_CIRCLE = 5


def lay_out(count: int, sources: Integers, targets: Integers, name: str | None) -> Floats:
    """Positions by one of igraph's layouts, with their longest spread lying across."""
    import igraph

    pairs = {
        (min(pair), max(pair)) for pair in zip(sources.tolist(), targets.tolist(), strict=True)
    }
    graph = igraph.Graph(count, sorted(pair for pair in pairs if pair[0] != pair[1]))
    if name is None and count <= _MOST_ON_CIRCLE and not graph.is_tree():
        angles = np.pi / 2 + np.pi * (count % 2 == 0) / count - 2 * np.pi * np.arange(count) / count
        return np.column_stack([np.cos(angles), np.sin(angles)])
    if name is None and graph.is_tree() and graph.maxdegree() <= 2:  # A path: in rows, as a snake.
        order = graph.bfs(min(graph.farthest_points()[:2]))[0]
        row, column = np.divmod(np.argsort(order), across := max(7, int((2 * count) ** 0.5)))
        return np.column_stack([np.where(row % 2, across - 1 - column, column), -row]).astype(float)
    try:
        points = np.array(graph.layout(name or "kk").coords)[:, :2]
    except (KeyError, ValueError, TypeError, igraph.InternalError):
        raise InputError(
            f"{name!r} is not a layout of igraph's that suits this graph; try 'kk' or 'circle'"
        ) from None
    points -= points.mean(axis=0)
    return points if name else np.asarray(points @ np.linalg.svd(points)[2].T)


def fit_into(points: Floats, size: Floats, margin: Floats) -> Floats:
    spread = np.ptp(points, axis=0)
    is_flat = spread <= 1e-6 * spread.max()
    shares = np.where(is_flat, 0.5, (points - points.min(axis=0)) / np.where(is_flat, 1, spread))
    return np.asarray(margin + shares * (size - 2 * margin))


def fit_to_scale(points: Floats, size: Floats, margin: Floats) -> Floats:
    """Centre the points, keeping their proportions."""
    spread = np.ptp(points, axis=0)
    unit = (spread / (size - 2 * margin)).max() or 1
    return np.asarray(size / 2 + (points - points.min(axis=0) - spread / 2) / unit)


def push_apart(points: Floats, reach: Floats, size: Floats, margin: Floats) -> Floats:
    """Move the points until each has its `reach` to itself, as far as there is room."""
    points = points + 1e-3 * np.sin(np.arange(points.size)).reshape(points.shape)
    for _ in range(200):
        offsets = points[:, None] - points
        lengths = np.hypot(*offsets.T) + np.eye(len(points)) * 1e9
        overlap = (reach[:, None] + reach - lengths).clip(0) / np.maximum(lengths, 1e-9)
        points = (points + 0.3 * (overlap[..., None] * offsets).sum(axis=1)).clip(
            margin, size - margin
        )
    return points


def text_size(text: str, font: float) -> Floats:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    measure, lines = text_to_path.get_text_width_height_descent, text.split("\n")
    width = max(measure(line, FontProperties(size=font), False)[0] for line in lines)
    return np.array([width + 2, 1.15 * font * len(lines)])


class Room:
    """Rectangles that are taken, and points on arrows that labels had better not cover."""

    def __init__(self, size: Floats, centres: Floats, radii: Floats, strokes: Floats) -> None:
        self._size, self._strokes = size, strokes
        self._centres, self._halves = centres, np.c_[radii, radii] * 0.92

    def claim(self, candidates: Floats, extent: Floats) -> Floats:
        """Take the place that covers the least, preferring the earlier."""
        half = extent / 2
        shared = (
            (half + self._halves - abs(candidates[:, None] - self._centres)).clip(0).prod(axis=2)
        )
        outside = ((half - candidates).clip(0) + (candidates + half - self._size).clip(0)).sum(
            axis=1
        )
        crossed = (abs(candidates[:, None] - self._strokes) < half).all(axis=2).sum(axis=1)
        costs = 10 * shared.sum(axis=1) + 20 * outside + crossed / 3 + np.arange(len(candidates))
        best: Floats = candidates[costs.argmin()]
        self._centres, self._halves = np.r_[self._centres, [best]], np.r_[self._halves, [half]]
        return best

    def claim_beside(self, centre: Floats, radius: float, extent: Floats) -> Floats:
        angles = np.pi * np.array([6, 2, 0, 4, 7, 5, 1, 3]) / 4
        ways = np.c_[np.cos(angles), np.sin(angles)].round(6)
        return self.claim(centre + ways * (radius + 1) + np.sign(ways) * extent / 2, extent)

    def bounds(self) -> tuple[Floats, Floats]:
        """The corners of all that has been placed."""
        corners = np.r_[self._centres - self._halves, self._centres + self._halves, self._strokes]
        return corners.min(axis=0) - 8, corners.max(axis=0) + 8
