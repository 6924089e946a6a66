"""Draw labelled discs with curved arrows between them. One unit of the axes is about a point."""

import re
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch
from matplotlib.path import Path

from chainwalk.core.arrays import Flags, Floats, Integers
from chainwalk.plot.labels import as_text
from chainwalk.plot.placing import Room, fit_into, fit_to_scale, push_apart, text_size
from chainwalk.plot.style import GREY, INK, Axes

MOST_ARROWS = 250
_MOST_NUMBERED = 24
_LEAST_RADIUS = 0.25  # Of the largest, so that every disc can be seen.
_LEAST_SIZE = np.array([280, 70])  # Room for the caption.
_PLACES = np.array([0.5, 0.4, 0.6, 0.3, 0.7])
_ALONG = np.linspace(0, 1, 41)[:, None]


@dataclass
class Sketch:
    """`shares` are the discs' areas, at most 1; `chances` are those of the arrows."""

    names: list[str]
    points: Floats
    shares: Floats
    colours: list[str]
    is_ringed: Flags
    sources: Integers
    targets: Integers
    chances: Floats

    @property
    def is_flat(self) -> bool:
        return bool(np.ptp(self.points[:, 1]) <= 1e-6 * np.ptp(self.points[:, 0]))

    def figure_size(self) -> tuple[float, float]:
        if self.is_flat:
            return 1.2 * len(self.names) + 1, 2.4
        room = 1.0 + 0.03 * max(map(len, self.names))
        width = float(np.clip(2.6 + 0.8 * room * len(self.names) ** 0.5, 4, 12))
        return width, 0.72 * width

    def draw(self, ax: Axes, *, keep_points: bool, numbered: bool, crop: bool) -> None:
        """With `crop`, the figure is this sketch's alone, and shrinks to fit it."""
        size, count = np.array(ax.bbox.size) * 72 / ax.figure.dpi, len(self.names)
        spacing = min((size.prod() / count) ** 0.5, size[0] / count if self.is_flat else np.inf)
        font, largest = float(np.clip(spacing / 8, 6.5, 10)), min(0.2 * spacing, 23)
        names = [_wrapped(name) for name in self.names]
        extents = np.array([text_size(name, font) for name in names])
        radii = largest * np.sqrt(self.shares).clip(_LEAST_RADIUS)
        margin = np.minimum(np.full(2, 1.5 * largest + 6), size / 2.01)
        centres = (fit_to_scale if keep_points else fit_into)(self.points, size, margin)
        if not (keep_points or self.is_flat):
            centres = push_apart(centres, radii + 0.32 * spacing, size, margin)
        curves = self._curves(centres, radii)
        for curve, chance in zip(curves, self.chances, strict=True):
            _arrow(ax, curve, chance, is_crowded=len(curves) > _MOST_NUMBERED)
        room = Room(size, centres, radii, np.concatenate([np.empty((0, 2)), *curves]))
        for at in np.argsort(-radii, kind="stable"):
            disc = Circle(tuple(centres[at]), radii[at], facecolor=self.colours[at], zorder=3)
            disc.set(
                edgecolor=INK if self.is_ringed[at] else GREY, linewidth=0.6 + self.is_ringed[at]
            )
            ax.add_patch(disc)
            if np.hypot(*extents[at]) <= 2.15 * radii[at]:
                _write(ax, centres[at], names[at], font, boxed=False)
            else:
                _write(ax, room.claim_beside(centres[at], radii[at], extents[at]), names[at], font)
        if numbered and len(curves) <= _MOST_NUMBERED:
            self._number(ax, room, curves, font - 1)
        low, high = room.bounds() if crop else (np.zeros(2), size)
        if crop and isinstance(ax.figure, Figure):
            spare = (_LEAST_SIZE - (high - low)).clip(0) / 2
            low, high = low - spare, high + spare
            ax.figure.set_size_inches(*((high - low) / 72 + [0.1, 0.3]))
        ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
        ax.set_axis_off()

    def _number(self, ax: Axes, room: Room, curves: list[Floats], font: float) -> None:
        for curve, chance, is_loop in zip(
            curves, self.chances, self.sources == self.targets, strict=True
        ):
            text = "≈1" if f"{chance:.3g}" == "1" and chance < 1 else f"{chance:.3g}"
            extent, places = text_size(text, font), curve[(_PLACES * len(curve)).astype(int)]
            if is_loop:  # Beyond its tip, since a number would hide most of it.
                outward = places[0] - curve[[0, -1]].mean(axis=0)
                places = places[:1] + outward / np.hypot(*outward) * (extent / 2 + 1)
            _write(ax, room.claim(places, extent), text, font)

    def _curves(self, centres: Floats, radii: Floats) -> list[Floats]:
        """Points along each arrow. One bends further, or the other way, to miss a disc."""
        arcs, curves = list(zip(self.sources.tolist(), self.targets.tolist(), strict=True)), []
        for source, target in arcs:
            if source == target:
                others = [end for arc in arcs if source in arc for end in arc if end != source]
                curves.append(_loop(centres[source], radii[source], centres[others]))
                continue
            start, way = centres[source], centres[target] - centres[source]
            bends = [0.17, 0.3, 0.45] + [0, -0.17, -0.3] * ((target, source) not in arcs)
            options = [
                start + way * _ALONG + 2 * bend * _ALONG * (1 - _ALONG) * [-way[1], way[0]]
                for bend in bends
            ]
            gaps = [np.hypot(*(each[:, None] - centres).T).T - radii for each in options]
            hits = [(14 - np.delete(each, [source, target], 1)).clip(0).sum() for each in gaps]
            best = int(np.argmin(hits))
            curve = options[best][gaps[best][:, [source, target]].min(axis=1) > 1.5]
            curves.append(curve if len(curve) > 2 else options[best][19:22])
        return curves


def _wrapped(name: str) -> str:
    """A long name on two lines, broken at the word nearest to its middle."""
    breaks = [found.end() for found in re.finditer(r"[-_/ .…]", name[:-2]) if found.end() > 4]
    if len(name) <= 13 or not breaks:
        return name
    middle = min(breaks, key=lambda at: abs(2 * at - len(name)))
    return f"{name[:middle].rstrip()}\n{name[middle:]}"


def _loop(centre: Floats, radius: float, neighbours: Floats) -> Floats:
    """A loop on the side furthest from the neighbours, and upward if there is a choice."""
    angles = np.pi / 2 + np.arange(16) * np.pi / 8
    ways, towards = np.c_[np.cos(angles), np.sin(angles)], neighbours - centre
    nearness = (ways @ towards.T / np.hypot(*towards.T).clip(1e-9)).max(axis=1, initial=0)
    way, size = ways[nearness.round(2).argmin()], 0.4 * radius + 4
    turn = np.arctan2(way[1], way[0]) + np.pi - 2 * np.pi * _ALONG
    ring: Floats = centre + way * (radius + 0.55 * size) + size * np.c_[np.cos(turn), np.sin(turn)]
    return np.asarray(ring[np.hypot(*(ring - centre).T) > radius])


def _arrow(ax: Axes, curve: Floats, chance: float, is_crowded: bool) -> None:
    width = (0.45 + 1.1 * chance) if is_crowded else (0.7 + 1.1 * chance)
    colour = str(0.3 + 0.38 * (1 - chance**0.5) * is_crowded)
    head = 7 + 3 * width + 3 * (not is_crowded)
    shaft = curve[np.hypot(*(curve - curve[-1]).T) > 0.25 * head]
    ax.plot(*shaft.T, color=colour, linewidth=width, solid_capstyle="butt", zorder=1 + chance)
    back = shaft[-1] if len(shaft) else curve[0]
    ax.add_patch(
        FancyArrowPatch(
            path=Path([back, curve[-1]]),
            arrowstyle="-|>",
            mutation_scale=head,
            color=colour,
            linewidth=0,
            zorder=1 + chance,
        )
    )


def _write(ax: Axes, place: Floats, text: str, font: float, boxed: bool = True) -> None:
    box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 0.6} if boxed else None
    ax.text(
        place[0],
        place[1],
        as_text(text),
        size=font,
        ha="center",
        va="center",
        bbox=box,
        zorder=4,
    )
