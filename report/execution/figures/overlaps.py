"""Measure the overlaps between the artists of a matplotlib figure, so layouts can be compared."""

import copy
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, Tick
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox
from numpy.typing import NDArray

# The severity of each overlap, by the artists involved: from 0 to 1 (a full label size or more).
type Overlaps = dict[frozenset[Artist], float]
type Overlap = tuple[Artist, Artist, float]  # two artists and a severity; <= 0 means no overlap
type Corners = NDArray[np.float64]  # the 4 vertices of a rotated rectangle, in perimeter order

MAX_NEIGHBORS = 4  # overlaps measured per label, which bounds the time for dense labels
MIN_LABEL_GAP = 0.2  # in ems; labels that are closer than this read as one word


@dataclass(frozen=True)
class LabelBox:
    """The rotated bounding box of a Text or a Legend, in pixels."""

    owner: Artist  # the artist, or the Axis for a tick label, since ticks differ between layouts
    axes: Axes | None
    corners: Corners
    size: float  # the font size of a Text, or the longer side of a Legend


def find_overlaps(figure: Figure) -> Overlaps:
    """Return the overlaps in `figure`.

    These are labels that overlap other labels or other axes, text that overflows its patch, legends
    that cover data, and swarm plots whose points do not fit.
    """
    with warnings.catch_warnings(record=True) as caught_warnings:
        warnings.filterwarnings("always", ".* points cannot be placed")  # from seaborn's swarmplot
        figure.draw_without_rendering()
    overlaps: Overlaps = {}
    if any("points cannot be placed" in str(warning.message) for warning in caught_warnings):
        overlaps[frozenset([figure])] = 1
    labels = list(_iter_label_boxes(figure, None))
    candidates = [*_iter_label_overlaps(labels), *_iter_axes_overlaps(labels, figure)]
    for axes in figure.axes:
        candidates += [*_iter_patch_overflows(axes), *_iter_legend_overlaps(axes)]
    for first, second, severity in candidates:
        if severity > 0:
            pair = frozenset((first, second))
            overlaps[pair] = max(overlaps.get(pair, 0), min(severity, 1))
    return overlaps


def _iter_label_boxes(artist: Artist, axes: Axes | None) -> Iterator[LabelBox]:
    if not artist.get_visible():
        return
    if isinstance(artist, Legend):
        bbox = artist.get_window_extent()
        yield LabelBox(artist, axes, _to_corners(bbox), max(*bbox.size, 1))
    elif isinstance(artist, Text):
        yield from _iter_text_box(artist, artist, axes)
    elif isinstance(artist, Axis):
        if artist.axes.axison or artist.axes.name == "3d":
            yield from _iter_text_box(artist.label, artist.label, axes)
            yield from _iter_text_box(artist.offsetText, artist.offsetText, axes)
            for tick in _get_ticks_in_view(artist):
                yield from _iter_text_box(tick.label1, artist, axes)
                yield from _iter_text_box(tick.label2, artist, axes)
    else:
        for child in artist.get_children():
            yield from _iter_label_boxes(child, artist if isinstance(artist, Axes) else axes)


def _get_ticks_in_view(axis: Axis) -> list[Tick]:
    low, high = sorted(axis.get_view_interval())
    tolerance = 1e-9 * (high - low)
    ticks = [*axis.get_major_ticks(), *axis.get_minor_ticks()]
    return [tick for tick in ticks if low - tolerance <= tick.get_loc() <= high + tolerance]


def _iter_text_box(text: Text, owner: Artist, axes: Axes | None) -> Iterator[LabelBox]:
    if not text.get_visible() or not text.get_text().strip():
        return
    bbox = Text.get_window_extent(text)  # Annotation's override would include the arrow
    unrotated_bbox, angle = bbox, text.get_rotation()
    if angle:
        unrotated_text = copy.copy(text)
        unrotated_text.set(rotation=0, transform_rotates_text=False, wrap=False)
        unrotated_bbox = Text.get_window_extent(unrotated_text)
    elif frame := text.get_bbox_patch():
        unrotated_bbox = bbox = frame.get_window_extent()
    assert text.figure is not None
    font_size = float(text.get_fontsize()) * text.figure.dpi / 72
    half_extent = (
        np.array([unrotated_bbox.width + MIN_LABEL_GAP * font_size, unrotated_bbox.height]) / 2
    )
    transform = Affine2D().rotate_deg(angle).translate(*bbox.get_points().mean(axis=0))
    corners = transform.transform(_to_corners(Bbox([-half_extent, half_extent])))
    if np.isfinite(corners).all():
        yield LabelBox(owner, axes, corners, font_size)


def _to_corners(bbox: Bbox) -> Corners:
    return bbox.corners()[[0, 1, 3, 2]]


def _compute_overlap_depth(first: Corners, second: Corners) -> float:
    """Return how far two rectangles must move to stop overlapping (separating axis theorem)."""
    edges = np.concatenate([np.diff(first[:3], axis=0), np.diff(second[:3], axis=0)])
    directions = edges / np.maximum(np.linalg.norm(edges, axis=1, keepdims=True), 1e-9)
    first_projection, second_projection = first @ directions.T, second @ directions.T
    forward_depths = first_projection.max(0) - second_projection.min(0)
    backward_depths = second_projection.max(0) - first_projection.min(0)
    return float(np.minimum(forward_depths, backward_depths).min())


def _compute_bounds(labels: list[LabelBox]) -> tuple[Corners, Corners]:
    """Return the lower left and upper right corners of each label's axis-aligned bounding box."""
    corners = np.array([label.corners for label in labels]).reshape(-1, 4, 2)
    return corners.min(axis=1), corners.max(axis=1)


def _iter_label_overlaps(labels: list[LabelBox]) -> Iterator[Overlap]:
    low, high = _compute_bounds(labels)
    for i, label in enumerate(labels):
        is_near = ((low[:i] < high[i]) & (high[:i] > low[i])).all(axis=1)
        for other in (labels[j] for j in np.flatnonzero(is_near)[-MAX_NEIGHBORS:]):
            # Twin axes draw the same tick labels at the same position.
            if not np.allclose(label.corners, other.corners):
                depth = _compute_overlap_depth(label.corners, other.corners)
                yield label.owner, other.owner, depth / min(label.size, other.size)


def _iter_axes_overlaps(labels: list[LabelBox], figure: Figure) -> Iterator[Overlap]:
    low, high = _compute_bounds(labels)
    for axes in figure.axes:
        if not axes.get_visible() or not (axes.axison or axes.has_data()):
            continue
        is_near = ((low < axes.bbox.max) & (high > axes.bbox.min)).all(axis=1)
        for label in (labels[i] for i in np.flatnonzero(is_near)):
            is_within_parent_axes = label.axes is not None and label.axes.bbox.fully_overlaps(
                axes.bbox
            )
            if not is_within_parent_axes:
                depth = _compute_overlap_depth(label.corners, _to_corners(axes.bbox))
                yield label.owner, axes, depth / label.size


def _iter_patch_overflows(axes: Axes) -> Iterator[Overlap]:
    """Yield (text, patch, severity) for each text centered in a patch. Positive means overflow."""
    labels = [label for text in axes.texts for label in _iter_label_boxes(text, axes)]
    if not labels:
        return
    low, high = _compute_bounds(labels)
    centers = (low + high) / 2
    for patch in axes.patches:
        bbox = patch.get_window_extent()
        for i in np.flatnonzero(((bbox.min < centers) & (centers < bbox.max)).all(axis=1)):
            overflow = max(*(bbox.min - low[i]), *(high[i] - bbox.max))
            yield labels[i].owner, patch, overflow / labels[i].size


def _iter_legend_overlaps(axes: Axes) -> Iterator[Overlap]:
    """Yield (legend, axes, severity) for each line, patch or collection that the legend covers.

    The severity increases with the fraction of the artist's points that are covered.
    """
    legend = axes.get_legend()
    if legend is None or not legend.get_visible():
        return
    bbox = Bbox.intersection(legend.get_window_extent(), axes.bbox)
    if bbox is None:
        return
    artist: Any
    for artist in (*axes.lines, *axes.patches, *axes.collections):
        if isinstance(artist, PathCollection):
            points = artist.get_offset_transform().transform(artist.get_offsets())
            intersects = False
        elif isinstance(artist, PolyCollection) or hasattr(artist, "get_path"):
            paths = artist.get_paths() if hasattr(artist, "get_paths") else [artist.get_path()]
            paths = [artist.get_transform().transform_path(path) for path in paths]
            points = np.concatenate([np.empty((0, 2)), *(path.vertices for path in paths)])
            intersects = any(path.intersects_bbox(bbox, filled=False) for path in paths)
        else:
            continue
        covered_count = bbox.count_contains(points)
        if artist.get_visible() and len(points) and (covered_count or intersects):
            yield legend, axes, 0.1 + covered_count / len(points)
