#!/bin/bash
# Loads every model under tflite-runtime 2.14 with numpy 1, reads every picture in
# $EDGE_LPR_DATA/dev, and compares the texts with LiteRT's, with all else the same.
# Usage: tflite_runtime.sh [ENGINE...]. Needs uv and Python 3.11.
# shellcheck source=benchmarks/platform/common.sh
source "$(dirname "$0")/common.sh"
DEV=${EDGE_LPR_DATA:?set EDGE_LPR_DATA to the folder that holds dev/}/dev
VENV=$RIGS/tflite-runtime
(($#)) || set -- neural classic

[[ -d $VENV ]] || uv venv --quiet --python 3.11 "$VENV"
install() {
    uv pip install --quiet --compile-bytecode --python "$VENV" \
        --constraints "$CHECKOUT/firmware_config/constraints/bookworm.txt" "$@"
}
install tflite-runtime==2.14.0 'numpy<2' av msgspec opencv-python-headless pillow rich typer
install --no-deps --target "$RIGS/litert" ai-edge-litert

# edge-lpr takes LiteRT if it can import it, and tflite-runtime if not.
# shellcheck disable=SC2317 # read_dev calls it by name
litert() { PYTHONPATH=$CHECKOUT:$RIGS/litert "$VENV/bin/python" -m edge_lpr "$@"; }
former() { PYTHONPATH=$CHECKOUT "$VENV/bin/python" -m edge_lpr "$@"; }

read_dev() {
    local read=("$1" read --format json --engine "$2")
    "${read[@]}" --region my "$DEV"/my-{road,photos}
    "${read[@]}" --region my --cropped "$DEV/my-crops"
    "${read[@]}" "$DEV"/{eu,us,br,no-plates}
}

PYTHONPATH=$RIGS/litert "$VENV/bin/python" -c 'import ai_edge_litert.interpreter'
former doctor --only models
status=0
for engine; do
    read_dev litert "$engine" >"$RIGS/litert.jsonl"
    read_dev former "$engine" >"$RIGS/tflite-runtime.jsonl"
    python3 "$HERE/same_texts.py" "$engine under tflite-runtime 2.14" \
        "$RIGS/litert.jsonl" "$RIGS/tflite-runtime.jsonl" || status=1
done
exit $status
