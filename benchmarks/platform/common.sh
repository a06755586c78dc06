# shellcheck shell=bash disable=SC2034
# What the platform checks share. They keep their downloads in $RIGS, so a second run is quick.
set -euo pipefail

HERE=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
CHECKOUT=$(dirname "$(dirname "$HERE")")
RIGS=${EDGE_LPR_RIGS:-${XDG_CACHE_HOME:-$HOME/.cache}/edge-lpr-rigs}
mkdir -p "$RIGS"

# Each release's Python, numpy and glibc. Trixie's glibc is 2.41, but uv knows tags up to 2.40.
declare -A PYTHON=([bookworm]=3.11 [trixie]=3.13)
declare -A NUMPY=([bookworm]=1.24.2 [trixie]=2.2.4)
declare -A GLIBC=([bookworm]=36 [trixie]=40)

# Runs `uv pip ...` as for a 64-bit Pi with the given release, wheels only.
uv_for_pi() {
    uv pip "${@:2}" --quiet --only-binary :all: \
        --python-version "${PYTHON[$1]}" --python-platform "aarch64-manylinux_2_${GLIBC[$1]}"
}
