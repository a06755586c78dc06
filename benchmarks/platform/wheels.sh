#!/bin/bash
# Resolves the installer's packages to aarch64 wheels for both releases, each with its own numpy,
# and writes the versions to firmware_config/constraints/. Pass --upgrade to move to newer ones.
# Needs uv.
# shellcheck source=benchmarks/platform/common.sh
source "$(dirname "$0")/common.sh"

for system in bookworm:1.24.2 trixie:2.2.4; do
    release=${system%:*}
    pins=$CHECKOUT/firmware_config/constraints/$release.txt
    echo "numpy==${system#*:}" >"$RIGS/numpy.txt"
    # uv keeps the versions that its output file already has, where they still fit.
    if [[ -f $pins ]]; then cp "$pins" "$RIGS/pins.txt"; else rm -f "$RIGS/pins.txt"; fi
    uv_for_pi "$release" compile "$CHECKOUT/pyproject.toml" --extra mqtt --extra web \
        --constraints "$RIGS/numpy.txt" --no-emit-package numpy --no-header --no-annotate \
        --output-file "$RIGS/pins.txt" "$@"
    {
        echo "# Written by benchmarks/platform/wheels.sh. numpy is the system's own."
        grep '==' "$RIGS/pins.txt"
    } >"$pins"
    echo "$release: $(grep -c '==' "$pins") aarch64 wheels fit numpy ${system#*:}"
done
