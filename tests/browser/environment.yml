# The second browser of the tests, which scripts/lab installs. Chromium comes from Debian.
name: loadline-firefox
channels:
  - conda-forge
  - nodefaults
dependencies:
  - firefox
  - geckodriver
