# shellcheck shell=bash
# Sourced by the other scripts.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# ensure_environment FILE NAME: installs FILE's packages into .deps/NAME unless they are there.
ensure_environment() {
  cmp -s "$root/$1" "$root/.deps/$2/.installed" ||
    python3 "$root/scripts/conda_env.py" "$root/$1" "$root/.deps/$2"
}

# build_for_tests PRESET: only tests/test_threads.py is meant for ThreadSanitizer, and it needs no helper.
build_for_tests() {
  if [[ $1 == tsan ]]; then
    "$root/scripts/build" tsan wheelaudit unit_tests
  else
    "$root/scripts/build" "$1" all
  fi
}

use_test_tools() {
  ensure_environment tests/environment.yml test
  export PATH="$root/.deps/test/bin:$PATH"
}
