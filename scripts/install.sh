# shellcheck shell=bash
# Installs the system packages that a machine lacks. Sourced by ./run and tests/run.

missing_packages=()

fail() {
    echo "error: $*" >&2
    exit 1
}

# Each `need_*` takes what to look for, then the Debian package that brings it.
need_command() {
    PATH=$PATH:/usr/sbin:/sbin command -v "$1" >/dev/null || missing_packages+=("$2")
}

need_library() {
    [[ $(PATH=$PATH:/usr/sbin:/sbin ldconfig -p) == *"$1 "* ]] || missing_packages+=("$2")
}

# The path may be a pattern.
need_file() {
    compgen -G "$1" >/dev/null || missing_packages+=("$2")
}

need_to_build() {
    # A toolchain that rustup has just installed is not yet on this shell's PATH.
    PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    command -v cargo >/dev/null || fail "Muster needs Rust. Install it from https://rustup.rs, then run this again."
    need_command cc gcc
    [[ $OSTYPE != linux* ]] || need_file /usr/include/stdlib.h libc6-dev
}

need_x11() {
    need_library libX11.so.6 libx11-6
    need_library libX11-xcb.so.1 libx11-xcb1
    need_library libXcursor.so.1 libxcursor1
    need_library libXi.so.6 libxi6
    need_library libxkbcommon-x11.so.0 libxkbcommon-x11-0
}

need_wayland() {
    need_library libwayland-client.so.0 libwayland-client0
    need_library libxkbcommon.so.0 libxkbcommon0
}

# Any Vulkan driver will do. Mesa's cover Intel and AMD, and draw in software where there is no GPU.
need_vulkan() {
    need_library libvulkan.so.1 libvulkan1
    compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null || need_file '/usr/share/vulkan/icd.d/*.json' mesa-vulkan-drivers
}

install_missing() {
    ((${#missing_packages[@]})) || return 0
    local names=${missing_packages[*]} as_root=(env DEBIAN_FRONTEND=noninteractive)
    command -v apt-get >/dev/null || fail "Install your system's equivalents of these Debian packages: $names"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "There is no sudo here. As root, run: apt-get install $names"
        as_root=(sudo "${as_root[@]}")
    fi
    echo "Installing $names" >&2
    # One broken package source fails the update, yet the packages may well be in another.
    "${as_root[@]}" apt-get update -qq >&2 || echo "warning: could not update every package list" >&2
    "${as_root[@]}" apt-get install -qq -y --no-install-recommends "${missing_packages[@]}" >&2
}
