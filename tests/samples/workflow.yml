# A workflow that uses the action, so that actionlint checks the two against each other.
on: push
jobs:
  wheels:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./
        with:
          paths: testdata/sound-*.whl
          options: --upload --strict
