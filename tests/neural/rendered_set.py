import json
from random import Random

import cv2

from model_build.render.plates import random_plate
from model_build.render.road import road_scene


def write_rendered_set(folder, crops=24, scenes=3):
    """A labelled folder of rendered pictures."""
    folder.mkdir(exist_ok=True)
    rng, pictures = Random(1), []
    for _ in range(crops):
        plate, text = random_plate(rng)
        pictures.append((plate, [{"text": text}]))
    for seed in range(scenes):
        frame, labels = road_scene(480, 320, seed % 3, seed)
        pictures.append((frame, [{"text": each.text, "box": each.box} for each in labels]))
    with (folder / "labels.jsonl").open("w") as file:
        for index, (image, plates) in enumerate(pictures):
            cv2.imwrite(str(folder / f"{index}.png"), image)
            print(json.dumps({"image": f"{index}.png", "plates": plates}), file=file)
    return folder
