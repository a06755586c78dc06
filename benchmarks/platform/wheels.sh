#!/bin/bash
# Resolves the installer's packages to aarch64 wheels for both releases, each with its own numpy,
# and writes the versions to firmware_config/constraints/. Pass --upgrade to move to newer ones.
# Needs uv and pip.
# shellcheck source=benchmarks/platform/common.sh
source "$(dirname "$0")/common.sh"

# The installer uses pip, which is stricter than uv, so pip has the last word.
check_with_pip() {
    local release=$1 pins=$2 platforms
    mapfile -t platforms < <(seq -f --platform=manylinux_2_%g_aarch64 17 "${GLIBC[$release]}")
    pip download --quiet --dest "$RIGS/wheels" --only-binary :all: \
        --python-version "${PYTHON[$release]}" --platform manylinux2014_aarch64 "${platforms[@]}" \
        --requirement "$pins" "numpy==${NUMPY[$release]}"
}

for release in bookworm trixie; do
    pins=$CHECKOUT/firmware_config/constraints/$release.txt
    # LiteRT needs backports-strenum, whose 1.3 refuses Python 3.11 and later. uv overlooks that.
    printf '%s\n' "numpy==${NUMPY[$release]}" 'backports-strenum<1.3' >"$RIGS/limits.txt"
    cp "$pins" "$RIGS/pins.txt" # uv keeps these versions where they still fit
    uv_for_pi "$release" compile "$CHECKOUT/pyproject.toml" --extra mqtt --extra web \
        --constraints "$RIGS/limits.txt" --no-emit-package numpy --no-header --no-annotate \
        --output-file "$RIGS/pins.txt" "$@"
    check_with_pip "$release" "$RIGS/pins.txt"
    {
        echo "# Written by benchmarks/platform/wheels.sh. numpy is the system's own."
        grep '==' "$RIGS/pins.txt"
    } >"$pins"
    echo "$release: $(grep -c '==' "$pins") aarch64 wheels fit numpy ${NUMPY[$release]}"
done
