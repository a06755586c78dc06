#!/bin/bash
# Loads every model and reads pictures on arm64 Bookworm, emulating a Pi 4's processor, with
# Debian's numpy and the installer's wheels. Compares the texts with those of the edge-lpr on PATH.
# Emulated times mean nothing.
# Usage: arm64.sh PICTURE... [options of edge-lpr read]. Needs root, uv, debootstrap and
# qemu-user-static.
# shellcheck source=benchmarks/platform/common.sh
source "$(dirname "$0")/common.sh"
ROOT=$RIGS/arm64
LIBRARIES=$ROOT/usr/lib/aarch64-linux-gnu

build_root() {
    debootstrap --download-only --variant=minbase --arch=arm64 --include=python3,python3-numpy \
        bookworm "$ROOT" >"$RIGS/arm64.log"
    for package in "$ROOT"/var/cache/apt/archives/*.deb; do dpkg-deb -x "$package" "$ROOT"; done
    # LiteRT picks its kernels from this file, and crashes on the host's.
    for core in 0 1 2 3; do
        printf '%s\t: %s\n' processor $core Features 'fp asimd evtstrm crc32 cpuid' \
            'CPU implementer' 0x41 'CPU architecture' 8 'CPU variant' 0x0 'CPU part' 0xd08 \
            'CPU revision' 3
        echo
    done >"$ROOT/proc/cpuinfo"
}

python_on_arm() {
    qemu-aarch64-static -cpu cortex-a72 -L "$ROOT" -E PYTHONPATH="$CHECKOUT:$ROOT/wheels" \
        -E PYTHONPYCACHEPREFIX="$ROOT/var/cache/python" \
        -E LD_LIBRARY_PATH="$LIBRARIES/blas:$LIBRARIES/lapack" "$ROOT/usr/bin/python3.11" "$@"
}

[[ -f $ROOT/proc/cpuinfo ]] || build_root
uv_for_pi bookworm install --no-deps --target "$ROOT/wheels" \
    --requirements "$CHECKOUT/firmware_config/constraints/bookworm.txt"

python_on_arm -c 'import av, cv2, numpy, platform
print(platform.machine(), "numpy", numpy.__version__, "OpenCV", cv2.__version__, "PyAV", av.__version__)'
python_on_arm -m edge_lpr doctor --only models
edge-lpr read --format json "$@" >"$RIGS/host.jsonl"
python_on_arm -m edge_lpr read --format json "$@" >"$RIGS/arm64.jsonl"
python3 "$HERE/same_texts.py" arm64 "$RIGS/host.jsonl" "$RIGS/arm64.jsonl"
