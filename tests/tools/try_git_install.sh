#!/usr/bin/env bash
# Installs the committed tree with `pip install git+file://...`, with only Python, git and sh on PATH, then
# deletes the checkout and audits a wheel. It compiles everything, so it takes minutes.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

git clone --quiet "$root" "$work/checkout"
python3 -m venv "$work/venv"
mkdir "$work/path"
# git's own helpers, and CMake's look at the system, need sh and uname.
for program in git git-upload-pack sh uname; do ln -s "$(command -v "$program")" "$work/path"; done
PATH=$work/path "$work/venv/bin/pip" install --no-cache-dir "git+file://$work/checkout"

cp "$work"/checkout/testdata/sound-*.whl "$work"
rm -rf "$work/checkout"
cd /
"$work/venv/bin/wheelaudit" check "$work"/sound-*.whl
