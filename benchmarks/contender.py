"""One reader on one thread, in a process of its own, driven by `peers.py`.

Each line in is a picture's path; each line out is its cost as JSON. It imports as little as it
can, since its peak memory is part of the result, and it also runs where edge-lpr is not installed.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2

Read = Callable[[Any], list[str]]


def edge_lpr(engine: str) -> Read:
    from edge_lpr import PlateReader

    reader = PlateReader(engine=engine)
    return lambda frame: [plate.text for plate in reader.read(frame)]


def rapidocr() -> Read:
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    engine = RapidOCR(params={**threads, "Global.log_level": "error"})
    return lambda frame: list(getattr(engine(frame), "txts", None) or ())


def fast_alpr() -> Read:
    import onnxruntime
    from fast_alpr import ALPR

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    alpr = ALPR(
        detector_providers=["CPUExecutionProvider"],
        detector_sess_options=options,
        ocr_device="cpu",
        ocr_sess_options=options,
    )
    return lambda frame: [result.ocr.text for result in alpr.predict(frame) if result.ocr]


def peak_megabytes(status: str) -> float:
    """From /proc/self/status, as getrusage's peak carries over from the parent process."""
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def main(name: str) -> None:
    replies, sys.stdout = sys.stdout, sys.stderr  # what a library prints is no reply
    cv2.setNumThreads(1)
    peers = {"rapidocr": rapidocr, "fast-alpr": fast_alpr}
    read = peers[name]() if name in peers else edge_lpr(name)
    for line in sys.stdin:
        frame = cv2.imread(line.rstrip("\n"))
        started = time.process_time()
        texts = read(frame)
        seconds = time.process_time() - started
        del frame
        peak = peak_megabytes(Path("/proc/self/status").read_text())
        reply = {"seconds": seconds, "texts": texts, "peak_mb": peak}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
