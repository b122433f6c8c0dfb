#!/bin/sh
# Put a Windows Python into a folder, with the given pip requirements: windows_python.sh FOLDER ...
# FOLDER/python then runs it under Wine. This needs no root, and installs nothing elsewhere.
set -eu
mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift
version=3.11
command -v micromamba >/dev/null || { echo "This needs micromamba on the PATH." >&2; exit 1; }

if [ ! -e "$folder/env/python.exe" ]; then
    rm -rf "$folder/env"  # micromamba refuses what a failed attempt has left.
    CONDA_OVERRIDE_WIN=10 micromamba create --yes --prefix "$folder/env" --platform win-64 \
        --channel conda-forge "python=$version" 'numpy>=2'
fi
install() {
    "${PYTHON:-python3}" -m pip install --quiet --disable-pip-version-check --upgrade --no-compile \
        --target "$folder/env/Lib/site-packages" --python-version "$version" \
        --only-binary=:all: --platform win_amd64 "$@"
}
install colorama "$@"
install --no-deps scipy  # Or pip would replace NumPy.

# Python comes with Microsoft's own C library, which is preferred to Wine's partial one.
cat >"$folder/python" <<'END'
#!/bin/sh
folder=$(cd "$(dirname "$0")" && pwd)
export WINEPREFIX="$folder/wine" WINEPATH="$folder/env/Library/bin" WINEDEBUG=-all
export WINEDLLOVERRIDES='ucrtbase,vcruntime140,vcruntime140_1,msvcp140=n,b;mscoree,mshtml,winedbg.exe='
[ -e "$WINEPREFIX" ] || { wine winecfg -v win10 && wineserver --wait; } >/dev/null 2>&1
exec wine "$folder/env/python.exe" "$@"
END
chmod +x "$folder/python"
