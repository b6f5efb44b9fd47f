name: wheelaudit
description: Check that a release is whole, that PyPI will take it, and that its wheels will load where their tags say
inputs:
  paths:
    description: Wheels, sdists, folders or globs, one a line
    default: dist
  options:
    description: Options of `wheelaudit check`, with quotes as in a shell
    default: --upload
  package:
    description: A wheel of wheelaudit to install. By default it is built from the action's source, which takes minutes
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      env:
        PACKAGE: ${{ inputs.package || github.action_path }}
      run: |
        python3 -I -m venv "$RUNNER_TEMP/wheelaudit"
        "$RUNNER_TEMP/wheelaudit/bin/pip" install --quiet "${PACKAGE}[upload]"
    - shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        OPTIONS: ${{ inputs.options }}
      run: |
        wheelaudit=$RUNNER_TEMP/wheelaudit/bin/wheelaudit
        results=$RUNNER_TEMP/wheelaudit/results.jsonl
        mapfile -t paths < <(grep . <<<"$PATHS")
        # Quotes count, but nothing is expanded or run.
        python3 -I -c 'import os, shlex; print(*(word + "\0" for word in shlex.split(os.environ["OPTIONS"])), sep="", end="")' >"$results.options"
        mapfile -d '' -t options <"$results.options"
        rm -f "$results"
        # The last report gives the verdict.
        "$wheelaudit" check "${options[@]}" --format jsonl -o "$results" -- "${paths[@]}" || test -e "$results"
        "$wheelaudit" report "$results" --format markdown >>"$GITHUB_STEP_SUMMARY" || true
        "$wheelaudit" report "$results" --format github
