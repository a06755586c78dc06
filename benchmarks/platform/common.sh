# shellcheck shell=bash disable=SC2034
# What the platform checks share. They keep their downloads in $RIGS, so a second run is quick.
set -euo pipefail

HERE=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
CHECKOUT=$(dirname "$(dirname "$HERE")")
RIGS=${EDGE_LPR_RIGS:-${XDG_CACHE_HOME:-$HOME/.cache}/edge-lpr-rigs}
mkdir -p "$RIGS"

# Runs `uv pip ...` as for a 64-bit Pi with the given release's Python and glibc, wheels only.
uv_for_pi() {
    local python glibc
    case $1 in
        bookworm) python=3.11 glibc=2_36 ;;
        trixie) python=3.13 glibc=2_40 ;; # it has 2.41, and uv knows tags up to 2.40
    esac
    uv pip "${@:2}" --quiet --only-binary :all: \
        --python-version "$python" --python-platform "aarch64-manylinux_$glibc"
}
