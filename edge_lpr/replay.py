"""The visits in a video, as `edge-lpr run` would log them, with nothing stored."""

from contextlib import closing
from pathlib import Path

from edge_lpr.config import SceneConfig, VisitsConfig
from edge_lpr.sources.video_file import VideoFile
from edge_lpr.types import Visit
from edge_lpr.visits.tracker import Tracker
from edge_lpr.visits.watcher import ReadsPlates, Watcher


def visits_in_video(path: Path, reader: ReadsPlates) -> list[Visit]:
    """In the order in which they were confirmed."""
    watcher = Watcher(reader, SceneConfig(), Tracker(VisitsConfig()))
    visits: dict[str, Visit] = {}
    with closing(VideoFile(path)) as video:
        for frame in video.frames():
            visits.update((c.visit.id, c.visit) for c in watcher.see(frame).changes)
    visits.update((c.visit.id, c.visit) for c in watcher.finish(resumable=False))
    return list(visits.values())
