# What ./run, tests/run and .ci/run share: installing missing packages, and building.
# Source it with $root set to the checkout. It writes only to standard error.

# Meson uses ccache where it is installed. ccache takes precompiled headers only with this sloppiness, which is safe
# because no source defines a macro before them or uses the time of compiling.
export CCACHE_SLOPPINESS=pch_defines,time_macros
# Checkouts in different places share what is cached.
export CCACHE_BASEDIR="${root:?}" CCACHE_NOHASHDIR=1

# Each line: who needs it, how to tell that it is there, its Debian package, its Fedora package.
needs() {
    cat <<'END'
engine  command:cc               gcc                  gcc
engine  header:stdio.h           libc6-dev            glibc-devel
engine  command:meson            meson                meson
engine  command:ninja            ninja-build          ninja-build
engine  command:pkg-config       pkg-config           pkgconf-pkg-config
engine  command:msgfmt           gettext              gettext
engine  command:protoc-c         protobuf-c-compiler  protobuf-c-compiler
engine  module:gio-2.0           libglib2.0-dev       glib2-devel
engine  module:libcjson          libcjson-dev         cjson-devel
engine  module:libprotobuf-c     libprotobuf-c-dev    protobuf-c-devel
engine  header:stb/stb_image.h   libstb-dev           stb-devel
engine  module:libcurl           libcurl4-openssl-dev libcurl-devel
engine  module:nettle            nettle-dev           nettle-devel
engine  module:libjpeg           libjpeg-dev          libjpeg-turbo-devel
engine  module:pangocairo        libpango1.0-dev      pango-devel
engine  module:zlib              zlib1g-dev           zlib-devel
engine  module:libarchive        libarchive-dev       libarchive-devel
engine  module:gdk-pixbuf-2.0    libgdk-pixbuf-2.0-dev gdk-pixbuf2-devel
engine  loader:webp              webp-pixbuf-loader   webp-pixbuf-loader
engine  loader:gif               libgdk-pixbuf-2.0-0  gdk-pixbuf2-modules
engine  loader:pnm               libgdk-pixbuf-2.0-0  gdk-pixbuf2-modules-extra
engine  module:hdf5              libhdf5-dev          hdf5-devel
engine  header:gif_lib.h         libgif-dev           giflib-devel
engine  command:fc-list          fontconfig           fontconfig
window  module:gtk4              libgtk-4-dev         gtk4-devel
window  module:libadwaita-1      libadwaita-1-dev     libadwaita-devel
window  data:icons/Adwaita       adwaita-icon-theme   adwaita-icon-theme
window  loader:svg               librsvg2-common      librsvg2
engine  font:Cantarell           fonts-cantarell      abattis-cantarell-fonts
tests   command:ccache           ccache               ccache
tests   command:g++              g++                  gcc-c++
tests   command:xvfb-run         xvfb                 xorg-x11-server-Xvfb
tests   command:xauth            xauth                xorg-x11-xauth
tests   command:xdotool          xdotool              xdotool
tests   command:dbus-run-session dbus-daemon          dbus-daemon
tests   data:i18n/locales/de_DE  locales              glibc-locale-source
tests   data:libonnx-testdata    libonnx-testdata     onnx-devel
tests   command:parallel         parallel             parallel
tests   command:mandoc           mandoc               mandoc
tests   command:zsh              zsh                  zsh
tests   command:fish             fish                 fish
peers   python:ensurepip         python3-venv         python3
deb     command:dpkg-shlibdeps   dpkg-dev             dpkg-dev
lint    command:appstreamcli     appstream            appstream
lint    command:desktop-file-validate desktop-file-utils desktop-file-utils
lint    command:update-mime-database shared-mime-info shared-mime-info
lint    command:git              git                  git
pack    static:busybox           busybox-static       busybox
pack    command:xz               xz-utils             xz
neon    command:aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu gcc-aarch64-linux-gnu
neon    data:doc/libc6-dev-arm64-cross libc6-dev-arm64-cross sysroot-aarch64-glibc
neon    command:qemu-aarch64     qemu-user            qemu-user
lint    command:clang-format     clang-format         clang-tools-extra
lint    command:clang-tidy       clang-tidy           clang-tools-extra
lint    command:clang            clang                clang
lint    command:shellcheck       shellcheck           ShellCheck
END
}

is_present() {
    name=${1#*:}
    case $1 in
    command:*) command -v "$name" ;;
    static:*) command -v "$name" && ! ldd "$(command -v "$name")" ;;
    module:*) pkg-config --exists "$name" ;;
    python:*) python3 -c "import $name" ;;
    header:*) echo "#include <$name>" | cc -E - ;;
    data:*) test -e "/usr/share/$name" ;;
    font:*) fc-list | grep "$name" ;;
    loader:*) find /usr/lib /usr/lib64 -maxdepth 5 -name "libpixbufloader?$name.so" | grep . || test -d /usr/libexec/glycin-loaders ;;
    esac >/dev/null 2>&1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "Installing needs root, and sudo is missing. As root, run: $*"
        return 1
    fi
}

# install_packages GROUP...
install_packages() {
    missing=$(needs | while read -r group probe debian fedora; do
        case " $* " in *" $group "*) ;; *) continue ;; esac
        is_present "$probe" && continue
        if command -v apt-get >/dev/null; then echo "$debian"; else echo "$fedora"; fi
    done | sort -u | tr '\n' ' ')
    [ -n "$missing" ] || return 0

    # shellcheck disable=SC2086 # One word for each package
    set -- $missing
    echo "Diverge needs these packages, and will install them now: $*"
    if command -v apt-get >/dev/null; then
        as_root apt-get update -qq || echo "Some package lists could not be updated. Going on with those at hand."
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
    elif command -v dnf >/dev/null; then
        as_root dnf install -y "$@"
    else
        echo "Neither apt nor dnf is here. Install their equivalents yourself; trying to build without them."
    fi
} >&2 </dev/null

# quietly COMMAND...: shows the output only if the command fails.
quietly() {
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output"
        return 1
    }
} >&2 </dev/null

# timed PHASE COMMAND...: says afterwards how long the command took.
timed() {
    phase=$1 phase_start=$(date +%s) phase_status=0
    shift
    "$@" || phase_status=$?
    echo "$phase took $(($(date +%s) - phase_start)) s" >&2
    return "$phase_status"
}

# configure FOLDER [MESON OPTION...]: does nothing if the folder was last given these options.
configure() {
    folder=$1
    shift
    if [ ! -f "$folder/build.ninja" ]; then
        echo "Building Diverge in $folder" >&2
        quietly meson setup "$@" "$folder" "$root" || return
    elif [ $# -gt 0 ] && [ "$(cat "$folder/.options" 2>/dev/null)" != "$*" ]; then
        quietly meson setup --reconfigure "$@" "$folder" "$root" || return
    fi
    [ $# = 0 ] || echo "$*" >"$folder/.options"
}
