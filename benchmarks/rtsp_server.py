"""A real RTSP camera on loopback: mediamtx, fed a looping video by ffmpeg."""

import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Self

USER, PASSWORD = "admin", "hunter2"

_SETTINGS = """
logLevel: error
rtspAddress: 127.0.0.1:{port}
rtspTransports: [tcp]
rtmp: false
hls: false
webrtc: false
srt: false
api: false
authInternalUsers:
  - user: {user}
    pass: {password}
    permissions: [{{action: publish}}, {{action: read}}]
paths:
  camera:
"""


class RtspCamera:
    def __init__(self, video: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"rtsp://{USER}:{PASSWORD}@127.0.0.1:{self.port}/camera"
        self._video, self._folder = video.absolute(), tempfile.TemporaryDirectory()
        self._settings = Path(self._folder.name, "mediamtx.yml")
        self._settings.write_text(_SETTINGS.format(port=self.port, user=USER, password=PASSWORD))
        self._processes: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._folder.cleanup()

    def start(self) -> None:
        self._spawn("mediamtx", str(self._settings))
        self._wait_for_port()
        self._spawn(
            *("ffmpeg", "-nostdin", "-v", "error", "-re", "-stream_loop", "-1"),
            *("-i", str(self._video), "-c", "copy", "-f", "rtsp", "-rtsp_transport", "tcp"),
            self.url,
        )

    def kill(self) -> None:
        while self._processes:
            process = self._processes.pop(0)
            process.kill()
            process.wait()

    def freeze(self) -> None:
        """Connections stay open and carry nothing, as when a cable is pulled."""
        self._processes[0].send_signal(signal.SIGSTOP)

    def _spawn(self, *command: str) -> None:
        self._processes.append(
            subprocess.Popen(command, cwd=self._folder.name, stderr=subprocess.DEVNULL)
        )

    def _wait_for_port(self) -> None:
        for _ in range(400):
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.05)
        raise TimeoutError("mediamtx did not start")
