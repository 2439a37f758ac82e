#!/usr/bin/env bash
# Installs the readers that judge exports: ufbx, three.js, Khronos's validator and Godot 4.
# They go to the user's cache, where the tests look for them. Needs Python, npm and Debian's apt.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
home="${XDG_CACHE_HOME:-$HOME/.cache}/smooth-and-segment/readers"
mkdir -p "$home"

# Runs install_NAME in an empty folder, unless it has run with the same file.
once() {
    cmp -s "$2" "$home/$1/done" && return
    rm -rf "${home:?}/$1"
    mkdir "$home/$1"
    cd "$home/$1"
    "install_$1" "$2"
    cp "$2" done
}

install_ufbx() {
    "${PYTHON:-python3}" -m venv .
    bin/python -m pip install --quiet --disable-pip-version-check -r "$1"
}

install_three() {
    cp "$here/package.json" "$1" .
    npm ci --silent --ignore-scripts
}

# Only Debian unstable has Godot 4. It is unpacked with its own libraries, and not installed.
install_godot() {
    local mirror keys=/usr/share/keyrings/debian-archive-keyring.gpg
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -v security | sed -n 1p)
    mkdir -p apt/lists/partial apt/archives/partial apt/parts
    touch apt/status
    echo "deb [signed-by=$keys] $mirror sid main" >apt/sources.list
    local apt=(apt-get -qq -o Acquire::Retries=3 -o Acquire::Languages=none
        -o "Dir::State=$PWD/apt" -o "Dir::State::status=$PWD/apt/status" -o "Dir::Cache=$PWD/apt"
        -o "Dir::Etc::SourceList=$PWD/apt/sources.list" -o "Dir::Etc::SourceParts=$PWD/apt/parts")
    "${apt[@]}" update --error-on=any
    "${apt[@]}" install --yes --download-only --no-install-recommends godot
    find apt/archives -name '*.deb' -exec dpkg-deb --extract {} . \;
    rm -r apt
    local loader=("$PWD"/usr/lib/*-linux-gnu/ld-linux*.so.*)
    local libraries=${loader%/*}
    printf '#!/bin/sh\nexec "%s" --library-path "%s" "%s" "$@"\n' \
        "$loader" "$libraries:$libraries/pulseaudio" "$PWD/usr/bin/godot" >run
    chmod +x run
    ./run --headless --version
}

once ufbx "$here/../../requirements/readers.txt"
once three "$here/package-lock.json"
once godot "$here/install.sh"
