# shellcheck shell=bash
# Sourced by the other scripts. Installs whatever is missing or outdated into .dev, puts it on PATH,
# and moves to the top of the checkout. Progress goes to standard error.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
DEV="$PWD/.dev"
export PATH="$DEV/venv/bin:$DEV/programs/bin:$DEV/programs/sbin:$PATH"
export PYTHONPATH="$PWD/scripts"

# install NAME DESCRIPTION FILE...: runs install_NAME unless it has run here on these same files.
install() {
  local name=$1 description=$2 stamp
  shift 2
  stamp="$DEV $(cat requirements/programs.txt "$@" | cksum)"
  if [[ "$(cat "$DEV/$name/.stamp" 2>/dev/null)" != "$stamp" ]]; then
    echo "Installing $description into .dev/$name"
    "install_${name//-/_}"
    echo "$stamp" >"$DEV/$name/.stamp"
  fi >&2
}

new_conda_environment() {
  local name=$1 conda
  shift
  conda=$(type -P micromamba || type -P mamba || type -P conda) || {
    echo "Install micromamba, mamba or conda first. It is the only prerequisite."
    exit 2
  }
  "$conda" create --yes --quiet --prefix "$DEV/$name" --override-channels --channel conda-forge \
    "$@" >/dev/null
}

install_programs() {
  # The other environments stand on this one's Python, and none of them can be moved.
  rm -rf "$DEV"
  new_conda_environment programs --file requirements/programs.txt
}

new_venv() {
  uv venv --quiet --allow-existing --python "$DEV/programs/bin/python" "$DEV/$1"
  uv pip sync --quiet --python "$DEV/$1" "requirements/$2"
}

install_venv() {
  new_venv venv dev.txt
  uv pip install --quiet --python "$DEV/venv" --no-deps --editable .
}

# Holds neither the library nor a test tool, so that it shows whether the zip can stand alone.
install_home_assistant() {
  new_venv home-assistant home-assistant.txt
}

# Runs a command where only loopback exists, on systems that let a user have such a network.
on_loopback() {
  local up='ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo'
  if unshare --map-root-user --net sh -c "$up" 2>/dev/null; then
    exec unshare --map-root-user --net sh -c "$up"' && exec "$@"' sh "$@"
  fi
  exec "$@"
}

install programs "Python, uv, Mosquitto and MediaMTX"
install venv "the library and its tools" requirements/dev.txt pyproject.toml
install home-assistant "Home Assistant" requirements/home-assistant.txt
