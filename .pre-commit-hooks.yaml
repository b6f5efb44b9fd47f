# Built files are not tracked, so the hooks look in dist whatever is staged.
- id: wheelaudit
  name: wheelaudit
  description: Check the release in dist. The first run builds wheelaudit, which takes minutes.
  language: python
  additional_dependencies: [readme-renderer]
  entry: wheelaudit check
  args: [--upload, dist]
  pass_filenames: false
  always_run: true
  stages: [pre-push, manual]
- id: wheelaudit-system
  name: wheelaudit
  description: Check the release in dist, with the wheelaudit on PATH.
  language: system
  entry: wheelaudit check
  args: [--upload, dist]
  pass_filenames: false
  always_run: true
  stages: [pre-push, manual]
