#!/bin/sh
# Check that the Debian packages named as arguments, or their like on another system, are there.
# Name those that are missing and fail. With --list, only print their names.

has_command() { command -v "$1" >/dev/null 2>&1; }

has_file() {
    for path; do [ -e "$path" ] && return 0; done
    return 1
}

is_present() {
    case $1 in
    python3-venv) "${PYTHON:-python3}" -c 'import ensurepip, venv' 2>/dev/null ;;
    binutils) has_command ld && has_command as ;;
    libc6-dev) has_file /usr/include/stdio.h ;;
    # Linking needs the start files that come with gcc, and not gcc itself.
    libgcc) has_file /usr/lib*/gcc/"$(uname -m)"-*linux*/*/crtbeginS.o ;;
    libcsmith-dev) has_file /usr/include/csmith*/csmith.h /usr/local/include/csmith*/csmith.h ;;
    libuv1-dev) has_file /usr/include/uv.h ;;
    libev-dev) has_file /usr/include/ev.h ;;
    liblua5.4-dev) has_file /usr/include/lua5.4/lua.h ;;
    hsail-tools) has_command HSAILasm ;;
    qemu-user) has_command qemu-aarch64 ;;
    gcc-aarch64-linux-gnu) has_command aarch64-linux-gnu-gcc ;;
    libc6-dev-arm64-cross) has_file /usr/aarch64-linux-gnu/include/stdio.h ;;
    libtool) has_command libtoolize ;;
    ninja-build) has_command ninja ;;
    *) has_command "$1" ;;
    esac
}

only_list=
[ "$1" = --list ] && only_list=yes && shift

missing=
for package; do
    is_present "$package" && continue
    [ "$package" = libgcc ] && package=gcc
    missing="$missing $package"
done

if [ -n "$only_list" ]; then
    echo "${missing# }"
elif [ -n "$missing" ]; then
    echo "Missing system packages. On Debian or Ubuntu, run: sudo apt-get install$missing" >&2
    exit 1
fi
