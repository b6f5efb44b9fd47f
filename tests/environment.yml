# The tools that scripts/test and scripts/lint install into .deps/test.
name: wheelaudit-test
channels:
  - conda-forge
dependencies:
  - actionlint
  - clang-22=22.1.0
  - clang-tools=22.1.0
  - lld=22.1.0
  - pip
  - python=3.12
  - shellcheck=0.11.0
  - pip:
      - abi3audit==0.0.26
      - abi3info==2026.9.25
      - auditwheel==6.8.2
      - email-validator==2.4.0
      - jsonschema==4.26.0
      - junitparser==5.0.3
      - markdown-it-py==4.4.0
      - mypy==2.5.0
      - packaging==26.4
      - patchelf==0.19.3.0
      - pip==26.3.1
      - pre-commit==4.7.0
      - py-rattler==0.30.0
      - pytest==9.2.0
      - pytest-xdist==3.9.0
      - pyyaml==6.0.3
      - rfc3986==2.0.0
      - ruff==0.17.8
      - sarif-pydantic==0.6.2
      - sarif-tools==3.0.5
      - trove-classifiers==2026.9.21.13
      - twine==7.0.0
      - uv==0.13.15
      - wheel==0.48.0
