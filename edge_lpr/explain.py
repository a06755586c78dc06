"""Shows why a plate was read or missed: every stage's picture on one sheet."""

from collections.abc import Callable

from edge_lpr.drawing import Captioned, annotate, fit_to_sheet, sheet
from edge_lpr.types import Image, Plate
from edge_lpr.vision.stages import Trace

MAX_STAGES = 80


def explain(
    read: Callable[[Image, Trace], list[Plate]], frame: Image, shown: Image | None = None
) -> tuple[list[Plate], Image]:
    """The plates and a BGR sheet. `read` is a reader's `read` or `read_crop`.

    The result is drawn on `shown`, such as the same picture in colour, or else on the frame.
    """
    stages: list[Captioned] = []
    count = 0

    def trace(caption: str, picture: Image) -> None:
        nonlocal count
        count += 1
        if count <= MAX_STAGES:
            stages.append((f"{count}. {caption}", fit_to_sheet(picture)))

    plates = read(frame, trace)
    found = ", ".join(
        f"{plate.text} ({plate.confidence:.2f}, {plate.box.width} px wide)" for plate in plates
    )
    heading = f"{frame.shape[1]}x{frame.shape[0]}: {found or 'no plate was read'}"
    if count > MAX_STAGES:
        heading += f". The first {MAX_STAGES} of {count} steps are shown."
    return plates, sheet([(heading, annotate(frame if shown is None else shown, plates)), *stages])
