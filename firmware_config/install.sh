#!/bin/bash
# Installs, upgrades or removes the edge-lpr service on Raspberry Pi OS Bookworm or Trixie.
set -euo pipefail
umask 022

CHECKOUT=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
PREFIX=/opt/edge-lpr
COMMAND=/usr/local/bin/edge-lpr
CONFIG=/etc/edge-lpr/config.toml
DATA=/var/lib/edge-lpr
UNIT=/etc/systemd/system/edge-lpr.service
WATCHDOG=/etc/systemd/system.conf.d/edge-lpr-watchdog.conf
BOOT=/boot/firmware
INCLUDE='include edge-lpr.txt'
PYTHON=/usr/bin/python3

usage() {
    cat <<END
Usage: sudo $0 [install|uninstall]

  install    Install this checkout as a service, or upgrade to it. The default.
  uninstall  Remove the program and the service. The config and the data stay.
END
}

say() { printf '==> %s\n' "$*"; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
systemd_is_running() { [[ -d /run/systemd/system ]]; }
is_a_pi() { [[ -f $BOOT/config.txt ]]; }
os_release() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release; }

check_system() {
    [[ -f $CHECKOUT/firmware_config/constraints/$(os_release).txt ]] ||
        fail "this system is '$(os_release)': edge-lpr installs on Bookworm and Trixie"
    [[ $(dpkg --print-architecture) =~ ^(arm64|amd64)$ ]] ||
        fail "this is a 32-bit system: write the 64-bit Raspberry Pi OS to the card"
}

install_system_packages() {
    local packages=(python3-venv python3-numpy)
    say "Installing system packages"
    apt-get -q update
    if [[ -n $(apt-cache search --names-only '^python3-picamera2$') ]]; then
        packages+=(python3-picamera2 python3-gpiozero python3-lgpio)
    else
        say "apt has no picamera2 here, so only network and USB cameras will work"
    fi
    DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=300 install \
        --no-install-recommends --no-upgrade "${packages[@]}"
}

build_release() {
    local release=$1 numpy
    say "Installing edge-lpr from $CHECKOUT"
    $PYTHON -m venv --system-site-packages "$release"
    # apt's picamera2 is compiled against the system's numpy, and no other may hide it.
    numpy=$($PYTHON -I -c 'import numpy; print(numpy.__version__)')
    # /tmp may be in memory, which a small Pi lacks.
    TMPDIR=/var/tmp "$release/bin/python" -I -m pip install --no-cache-dir \
        --only-binary :all: --constraint "$CHECKOUT/firmware_config/constraints/$(os_release).txt" \
        "numpy==$numpy" "${CHECKOUT}[mqtt,web]"
}

check_release() {
    local release=$1
    say "Checking it"
    if $PYTHON -I -c 'import picamera2' 2>/dev/null; then
        "$release/bin/python" -I -c 'import picamera2'
    fi
    "$release/bin/edge-lpr" doctor --config "$CONFIG" --only config --only models
}

create_user_and_folders() {
    systemd-sysusers "$CHECKOUT/systemd/sysusers.conf"
    if [[ ${SUDO_USER:-root} != root ]]; then
        usermod --append --groups edge-lpr "$SUDO_USER"
    fi
    [[ -d $DATA ]] || install -d -o edge-lpr -g edge-lpr -m 750 "$DATA"
    # The config may come to hold passwords.
    [[ -e $CONFIG ]] ||
        install -D -g edge-lpr -m 640 "$CHECKOUT/firmware_config/config.example.toml" "$CONFIG"
}

install_boot_settings() {
    is_a_pi || return 0
    install -D -m 644 "$CHECKOUT/systemd/hardware-watchdog.conf" "$WATCHDOG"
    [[ -e $BOOT/edge-lpr.txt ]] || cp "$CHECKOUT/firmware_config/config.txt" "$BOOT/edge-lpr.txt"
    if ! grep -q "^$INCLUDE" "$BOOT/config.txt"; then
        # [all] ends whichever board's section the file stops in.
        printf '\n[all]\n%s\n' "$INCLUDE" >>"$BOOT/config.txt"
        say "Changed $BOOT/config.txt: reboot to turn on the hardware watchdog"
    fi
}

switch_to() {
    local release=$1
    sync # a power cut must not leave the link pointing at half-written files
    ln -sfn "$release" "$PREFIX/next"
    mv -T "$PREFIX/next" "$PREFIX/current"
    ln -sfn "$PREFIX/current/bin/edge-lpr" "$COMMAND"
    install -m 644 "$CHECKOUT/systemd/edge-lpr.service" "$UNIT"
    systemctl --quiet enable edge-lpr
    sync
}

restart_service() {
    systemd_is_running || return 0
    say "Starting the service"
    systemctl daemon-reload
    systemctl restart edge-lpr || fail "the service did not start: see 'journalctl -u edge-lpr'"
}

remove_unused_releases() {
    local release
    for release in "$PREFIX"/release-*; do
        [[ $release -ef $PREFIX/current ]] || rm -rf "$release"
    done
}

# Each install is built beside the running one, which goes on until the new one has passed.
install_or_upgrade() {
    local release
    check_system
    install_system_packages
    create_user_and_folders
    mkdir -p "$PREFIX"
    release=$(mktemp -d "$PREFIX/release-XXXXXX")
    chmod 755 "$release"
    trap 'remove_unused_releases; echo "error: not installed; any earlier version stays" >&2' EXIT
    build_release "$release"
    check_release "$release"
    trap remove_unused_releases EXIT
    install_boot_settings
    switch_to "$release"
    restart_service
    say "Installed. Log in again to join the edge-lpr group, then run: edge-lpr doctor"
}

remove_boot_settings() {
    is_a_pi || return 0
    # An edited copy may be what holds a relay's pin, or what finds the camera.
    if [[ -e $BOOT/edge-lpr.txt ]] &&
        ! cmp -s "$CHECKOUT/firmware_config/config.txt" "$BOOT/edge-lpr.txt"; then
        say "Kept $BOOT/edge-lpr.txt, which has been edited"
        return
    fi
    sed -i "/^$INCLUDE/d" "$BOOT/config.txt"
    rm -f "$BOOT/edge-lpr.txt"
}

uninstall() {
    if [[ -e $UNIT ]]; then
        if systemd_is_running; then systemctl stop edge-lpr; fi
        systemctl --quiet disable edge-lpr
    fi
    rm -rf "$UNIT" "$WATCHDOG" "$COMMAND" "$PREFIX"
    remove_boot_settings
    if systemd_is_running; then systemctl daemon-reload; fi
    sync
    say "Removed. Kept $CONFIG, the plates in $DATA, and the edge-lpr user"
}

case "$*" in
    '' | install) action=install_or_upgrade ;;
    uninstall) action=uninstall ;;
    -h | --help) usage; exit ;;
    *) usage >&2; exit 2 ;;
esac
((EUID == 0)) || fail "run this with sudo"
exec 9>/run/edge-lpr-install.lock
flock --nonblock 9 || fail "another edge-lpr installer is running"
$action
