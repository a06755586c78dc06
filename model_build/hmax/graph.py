"""S1 to C2 as one int8 graph. It is convolutional throughout, so it takes any picture shape."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from edge_lpr.errors import ImageError, SettingError
from model_build.hmax.flatbuffer import Graph, Levels, Tensor
from model_build.hmax.front_end import BLOCK, ENERGY_FLOOR, Band, FrontEnd, place_planes
from model_build.hmax.patches import Patch, planes
from model_build.hmax.training import Dictionary, Linear

HINGES = 8  # straight pieces that stand in for the slow RSQRT operator
DARK = 1 / 8  # the share of the energy range that is also kept at a finer scale
EXPONENT = Levels.down_to(-5)  # C2 is under 0.01 beyond
SPAN = 255 / 128  # S2 works on values from -1 to SPAN - 1, whose squares are at most 1
MARGIN = Levels.within(6)
RESPONSE_RANGE = 0.7  # of the most a filter can give, which takes black and white stripes


def build_graph(dictionary: Dictionary, linear: Linear | None, shape: tuple[int, int]) -> bytes:
    """Grey levels less 128 in; C2 out, or `linear`'s margins. `shape` is the usual picture's."""
    front_end = dictionary.front_end
    if not front_end.pyramid:
        raise SettingError("only a dictionary that was trained on the pyramid exports to int8")
    graph = Graph()
    picture = graph.variable((1, *shape, 1), Levels(1 / 255, front_end.zero_grey - 128))
    groups: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, patch in enumerate(dictionary.patches):
        groups[patch.band][patch.size].append(index)
    # S1 is a cosine, and a picture with no negative values can match only half of a filter.
    ceiling = 1.0 if front_end.zero_grey or front_end.places else 0.5**0.5
    exponents, order = [], []
    for band, sizes in groups.items():
        c1 = _c1(graph, picture, front_end, front_end.bands[band], ceiling)
        if front_end.places:
            places = place_planes(*c1.shape[1:3]).transpose(1, 2, 0)[None]
            c1 = graph.join([c1, graph.fixed(SPAN * places / ceiling - 1, c1.levels)])
        terms = _with_squares(graph, c1)
        for size, members in sizes.items():
            if min(c1.shape[1:3]) < size:
                raise ImageError(f"{shape[1]}x{shape[0]} pixels is too small for these patches")
            patches = [dictionary.patches[index] for index in members]
            s2 = _s2_exponent(graph, terms, patches, dictionary.betas[members], ceiling)
            exponents.append(graph.max_everywhere(s2))
            order += members
    c2 = graph.exponential(graph.join(exponents))
    if linear is None:
        return graph.serialise(picture, graph.reorder(c2, np.argsort(order)))
    return graph.serialise(picture, graph.mix(c2, linear.weights[:, order], MARGIN, linear.biases))


def _c1(graph: Graph, picture: Tensor, front_end: FrontEnd, band: Band, ceiling: float) -> Tensor:
    """C1, mapped from 0..ceiling to -1..1, where its squares need the fewest levels."""
    s1 = _s1(graph, _shrink(graph, picture, band), front_end, band, Levels.up_to(ceiling))
    cells = graph.max_pool(graph.depth_to_space(s1, BLOCK), BLOCK, BLOCK)
    pooled = graph.max_pool(cells, 2, 1)
    # The larger of the two filter sizes, as a + relu(b - a): XNNPACK has no int8 MAXIMUM.
    same = np.eye(front_end.orientations)
    parts = graph.mix(pooled, np.kron([[1, 0], [-1, 1]], same), pooled.levels)
    return graph.mix(parts, np.kron([[SPAN, SPAN]], same) / ceiling, Levels(1 / 128, 0), -1.0)


def _shrink(graph: Graph, picture: Tensor, band: Band) -> Tensor:
    """Shrinks each cell to a block, whose pixels become channels: one-channel filters are slow."""
    shares = np.einsum("ay,bx->abyx", band.shrinker(), band.shrinker()) / band.cell**2
    weights = shares.reshape(BLOCK**2, band.cell, band.cell, 1)
    return graph.convolve(picture, weights, picture.levels, stride=band.cell, steps=band.cell**-2)


def _s1(graph: Graph, blocks: Tensor, front_end: FrontEnd, band: Band, levels: Levels) -> Tensor:
    """Channels run over the block's pixels, then the two sizes, then the orientations."""
    filters = band.filters(front_end.orientations).reshape(-1, band.window, band.window)
    strongest = filters.clip(min=0).sum(axis=(1, 2)).max() * RESPONSE_RANGE
    response = graph.convolve(blocks, _over_blocks(filters), Levels.within(strongest))
    gain = _gain(graph, blocks, front_end, band)
    spread = np.eye(gain.shape[3]).repeat(front_end.orientations, axis=0)
    return graph.multiply(graph.absolute(response), graph.mix(gain, spread, gain.levels), levels)


def _gain(graph: Graph, blocks: Tensor, front_end: FrontEnd, band: Band) -> Tensor:
    """1 / sqrt(energy + floor) for each pixel and size, as a sum of hinges."""
    most = (max(front_end.zero_grey, 255 - front_end.zero_grey) / 255) ** 2
    squares = graph.multiply(blocks, blocks, Levels.up_to(most))
    means = _over_blocks(band.averages())
    energies = graph.convolve(squares, np.vstack([means, means / DARK]), squares.levels)
    knots, heights, base = _hinges(most)
    is_dark = knots <= most * DARK
    slopes = -np.stack([~is_dark, is_dark * DARK], axis=1) / knots[:, None]
    same = np.eye(len(means))
    hinges = graph.mix(energies, np.kron(slopes, same), Levels.up_to(1), 1.0)
    return graph.mix(hinges, np.kron([heights], same), Levels.up_to(ENERGY_FLOOR**-0.5), base)


def _hinges(most: float) -> tuple[np.ndarray, np.ndarray, float]:
    """Fits base + sum(height * relu(1 - energy / knot)) for the least relative error."""
    knots = np.geomspace(ENERGY_FLOOR, most + ENERGY_FLOOR, HINGES + 1)[1:] - ENERGY_FLOOR
    floored = np.geomspace(ENERGY_FLOOR, most + ENERGY_FLOOR, 256)[:, None]
    pieces = np.hstack([(1 - (floored - ENERGY_FLOOR) / knots).clip(min=0), floored**0])
    solution = np.linalg.lstsq(pieces * np.sqrt(floored), np.ones(len(floored)), rcond=None)[0]
    return knots, solution[:-1], float(solution[-1])


def _over_blocks(kernels: np.ndarray) -> np.ndarray:
    """The same filters for a picture of blocks: a shifted copy for each pixel of a block."""
    last = BLOCK - 1
    shifted = np.stack(
        [
            np.pad(kernels, ((0, 0), (y, last - y), (x, last - x)))
            for y, x in np.ndindex(BLOCK, BLOCK)
        ]
    )
    span = shifted.shape[-1] // BLOCK
    blocks = shifted.reshape(-1, span, BLOCK, span, BLOCK).swapaxes(2, 3)
    return blocks.reshape(-1, span, span, BLOCK**2)


def _with_squares(graph: Graph, c1: Tensor) -> Tensor:
    """x, then SPAN x^2 - 1, which fills the same levels. Its rounding is S2's largest error."""
    squares = graph.multiply(c1, c1, Levels.up_to(1))
    return graph.join([c1, graph.mix(squares, SPAN * np.eye(c1.shape[3]), c1.levels, -1.0)])


def _s2_exponent(
    graph: Graph, terms: Tensor, patches: Sequence[Patch], betas: np.ndarray, ceiling: float
) -> Tensor:
    """-beta |x - p|^2 as one convolution over x and x^2, so that the terms cancel in int32."""
    step = 1 / SPAN / 31  # makes the squares' weight a whole number, and leaves room for 2p
    size, orientations = patches[0].size, terms.shape[3] // 2
    weights = np.zeros((len(patches), 2, orientations, size, size))
    for kernel, patch in zip(weights, patches, strict=True):
        centred = SPAN * patch.values / ceiling - 1
        kernel[0, planes(patch.orientation)] = np.rint(2 * centred / step) * step
        kernel[1, planes(patch.orientation)] = -1 / SPAN
    biases = (weights[:, 1] - (weights[:, 0] / 2) ** 2).sum(axis=(1, 2, 3))
    factors = betas * (ceiling / SPAN) ** 2
    kernels = weights.reshape(len(patches), -1, size, size).transpose(0, 2, 3, 1)
    scaled = kernels * factors[:, None, None, None]
    return graph.convolve(terms, scaled, EXPONENT, biases * factors, steps=factors * step)
