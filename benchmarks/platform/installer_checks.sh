#!/bin/bash
# An installer's whole life, as an owner would meet it. scratch_root.sh runs this in a chroot.
set -euo pipefail
[[ $0 == /checkout/* && $$ == 1 ]] || { echo "run this through scratch_root.sh" >&2; exit 2; }
exec 3>&2
trap '(($? == 0)) || { echo "FAILED: $BASH_COMMAND"; tail -n 30 /installer.log; } >&3' EXIT

CONFIG=/etc/edge-lpr/config.toml
BOOT=/boot/firmware/config.txt
PYTHON=/opt/edge-lpr/current/bin/python

installer() { SUDO_USER=owner /checkout/firmware_config/install.sh "$@" >/installer.log 2>&1; }
refused() { ! "$@"; }
as() { runuser --user "$1" -- "${@:2}"; }
visits() { as owner edge-lpr log --format json | wc -l; }

useradd --create-home owner
useradd stranger
mkdir -p /boot/firmware
printf 'camera_auto_detect=1\n[cm5]\ndtoverlay=dwc2' >$BOOT

echo "A first install, under a strict umask"
(umask 077 && installer)
[[ $($PYTHON -I -c 'import numpy; print(numpy.__file__)') == /usr/lib/python3/* ]]
[[ $(systemctl is-enabled edge-lpr) == enabled ]]
[[ $(tail -n 3 $BOOT) == $'dtoverlay=dwc2\n[all]\ninclude edge-lpr.txt' ]]
systemd-analyze verify --recursive-errors=no /etc/systemd/system/edge-lpr.service

echo "The service logs plates, which its owner sees with no flags and a stranger does not"
clip=$($PYTHON -I -c 'from edge_lpr.demo import DEMO_CLIP; print(DEMO_CLIP)')
as edge-lpr edge-lpr run --config $CONFIG --source "$clip" >/installer.log 2>&1
logged=$(visits)
((logged > 0))
refused as stranger ls /var/lib/edge-lpr 2>/dev/null
refused as stranger cat $CONFIG 2>/dev/null

echo "A list made with sudo can be changed by the service, and read by its owner"
edge-lpr list add allow WXY1 >/installer.log 2>&1
as edge-lpr edge-lpr list add allow WXY2 >/installer.log 2>&1
[[ $(as owner edge-lpr list show allow --format json | wc -l) == 2 ]]

echo "An upgrade replaces the program, and keeps the config, the boot settings and the data"
echo '# my edit' >>$CONFIG
kept=$(sha256sum $CONFIG $BOOT)
touch /checkout/edge_lpr/newer.py
installer
$PYTHON -I -c 'import edge_lpr.newer'
[[ $(sha256sum $CONFIG $BOOT) == "$kept" && $(visits) == "$logged" ]]

echo "A broken upgrade leaves the working version"
echo damaged >/checkout/edge_lpr/models/reader.tflite
refused installer
grep -q 'reader.tflite' /installer.log
as owner edge-lpr doctor --only models >/installer.log
[[ $(find /opt/edge-lpr -maxdepth 1 -name 'release-*' | wc -l) == 1 ]]

echo "Uninstalling, twice, removes the program and keeps the config and the data"
kept=$(find $CONFIG /var/lib/edge-lpr -type f -exec sha256sum {} +)
installer uninstall
installer uninstall
[[ $(find $CONFIG /var/lib/edge-lpr -type f -exec sha256sum {} +) == "$kept" ]]
[[ -z $(find /opt /usr/local/bin /etc/systemd /boot -name '*edge-lpr*') ]]
refused grep -q edge-lpr $BOOT
