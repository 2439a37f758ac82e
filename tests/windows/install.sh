#!/usr/bin/env bash
# Installs Python, bpy and pytest for Windows into the user's cache. Needs Wine, micromamba and pip.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
home="${XDG_CACHE_HOME:-$HOME/.cache}/smooth-and-segment/windows"
requirements="$here/../../requirements"

recipe() {
    cat "$here/install.sh" "$requirements/windows.txt" "$requirements/pytest.txt"
}

recipe | cmp -s - "$home/done" && exit
for program in wine micromamba; do
    command -v $program >/dev/null || { echo "Install $program: see CONTRIBUTING.md." && exit 1; }
done
rm -rf "$home"
mkdir -p "$home"
micromamba create --quiet --yes --prefix "$home/python" --platform win-64 \
    --override-channels --channel conda-forge python=3.11
"${PYTHON:-python3}" -m pip install --quiet --no-compile --disable-pip-version-check --no-deps \
    --platform win_amd64 --python-version 3.11 --only-binary :all: \
    --target "$home/python/Lib/site-packages" -r "$requirements/windows.txt"
WINEPREFIX="$home/prefix" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' \
    DISPLAY= wine winecfg -v win10
bash "$here/python" -c "import bpy; print('Blender', bpy.app.version_string, 'for Windows')"
recipe >"$home/done"
