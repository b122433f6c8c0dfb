#!/bin/sh
# Put an AArch64 Python into a folder, with the given pip requirements: arm_python.sh FOLDER ...
# FOLDER/bin/python then runs it under qemu-user. This needs no root, and installs nothing elsewhere.
set -eu
mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift

# apt keeps its state here, and so takes this to be an empty arm64 system.
mkdir -p "$folder/apt/lists/partial" "$folder/apt/archives/partial" "$folder/root" "$folder/bin"
: >"$folder/apt/status"
arm_apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1 \
        -o Dir::State="$folder/apt" -o Dir::State::status="$folder/apt/status" \
        -o Dir::Cache="$folder/apt" -o APT::Sandbox::User="$(id -un)" "$@"
}
arm_apt update
arm_apt install --yes --download-only --no-install-recommends python3 libstdc++6
for package in "$folder"/apt/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$folder/root"
done
if [ ! -L "$folder/root/lib" ]; then # Packages use both names of what a system makes one folder.
    if [ -d "$folder/root/lib" ]; then cp -a "$folder/root/lib" "$folder/root/usr"; fi
    rm -rf "$folder/root/lib"
    ln -s usr/lib "$folder/root/lib"
fi

# As a virtual environment, it finds its packages, and names this script as sys.executable.
python=$(basename "$(readlink "$folder/root/usr/bin/python3")")
printf 'home = %s\n' "$folder/root/usr/bin" >"$folder/pyvenv.cfg"
cat >"$folder/bin/python" <<'END'
#!/bin/sh
root=${0%/bin/python}/root
exec "$(PATH=${PATH:-/usr/bin} command -v qemu-aarch64)" -cpu cortex-a76 -L "$root" -0 "$0" \
    "$root/usr/bin/python3" "$@"
END
chmod +x "$folder/bin/python"

"${PYTHON:-python3}" -m pip install --quiet --disable-pip-version-check --upgrade \
    --target "$folder/lib/$python/site-packages" --python-version "${python#python}" \
    --only-binary=:all: --platform manylinux_2_28_aarch64 --platform manylinux_2_27_aarch64 \
    --platform manylinux2014_aarch64 "$@"
# Bytecode is the same on every processor, and slow to make under qemu.
if command -v "$python" >/dev/null; then "$python" -m compileall -q "$folder/root/usr/lib/$python" || :; fi
