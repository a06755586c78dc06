"""The bundled clip: four cars on a road, drawn by `model_build.render.demo_clip`."""

from pathlib import Path

DEMO_CLIP = Path(__file__).parent / "road.mp4"
DEMO_REGION = "my"
