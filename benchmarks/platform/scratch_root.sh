#!/bin/bash
# Runs the installer in a fresh Debian root of this machine's architecture, through
# installer_checks.sh. Usage: scratch_root.sh bookworm|trixie. Needs root and debootstrap.
# shellcheck source=benchmarks/platform/common.sh
source "$(dirname "$0")/common.sh"
RELEASE=${1:?name a release: bookworm or trixie}
BASE=$RIGS/$RELEASE-base

if [[ ! -x $BASE/usr/bin/systemctl ]]; then
    debootstrap --variant=minbase --include=python3,systemd,ca-certificates "$RELEASE" "$BASE" \
        >"$RIGS/$RELEASE.log"
fi
ROOT=$(mktemp -d "$RIGS/scratch-XXXXXX")
trap 'rm -rf --one-file-system "$ROOT"' EXIT
cp -a "$BASE/." "$ROOT"

# It reaches apt and PyPI the way this machine does.
cp -L /etc/resolv.conf "$ROOT/etc/resolv.conf"
cp -L /etc/ssl/certs/ca-certificates.crt "$ROOT/etc/host-certificates.crt"
apt-config dump Acquire::Check-Valid-Until Acquire::Check-Date Acquire::http \
    >"$ROOT/etc/apt/apt.conf.d/host"

mkdir "$ROOT/checkout"
git -C "$CHECKOUT" ls-files -z --cached --others --exclude-standard |
    tar -C "$CHECKOUT" --null --files-from - --ignore-failed-read -c | tar -C "$ROOT/checkout" -x

unshare --mount --pid --fork --mount-proc="$ROOT/proc" chroot "$ROOT" \
    env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8 PIP_CERT=/etc/host-certificates.crt \
    bash /checkout/benchmarks/platform/installer_checks.sh
echo "$RELEASE: the installer passed"
