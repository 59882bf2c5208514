#!/bin/sh
# system-libraries.sh PYTHON [PACKAGE...]
# On Debian and its relatives, install what Qt needs, and these packages, or say how to.
# Elsewhere, do nothing.
set -eu
command -v dpkg-query >/dev/null && command -v apt-get >/dev/null || exit 0

installed() { dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed'; }
python=${1:-python3}
[ $# = 0 ] || shift
missing=""
for package in "$@" fonts-dejavu-core \
    git libasound2 libdbus-1-3 libegl1 libfontconfig1 libgbm1 libgl1 \
    libglib2.0-0 libgssapi-krb5-2 libnss3 libxcb-cursor0 libxcb-dri3-0 libxcb-icccm4 \
    libxcb-image0 libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 libxcb-xinerama0 \
    libxcomposite1 libxcursor1 libxdamage1 libxi6 libxkbcommon-x11-0 libxkbfile1 libxrandr2 \
    libxtst6; do
    installed "$package" || installed "${package}t64" || missing="$missing $package"
done
"$python" -c 'import ensurepip' 2>/dev/null || missing="$missing python3-venv"
[ -n "$missing" ] || exit 0

if [ "$(id -u)" != 0 ]; then
    echo "These system packages are missing:$missing" >&2
    echo "Install them with this command, and then try again:" >&2
    echo "    sudo sh $0 $(command -v "$python") $*" >&2
    exit 1
fi
echo "Installing system packages:$missing"
apt-get update -qq
names=""
for package in $missing; do
    # Newer releases renamed some libraries.
    if apt-cache show "${package}t64" >/dev/null 2>&1; then package="${package}t64"; fi
    names="$names $package"
done
# shellcheck disable=SC2086
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $names
