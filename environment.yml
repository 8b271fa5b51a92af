# Binder's environment. It installs the same lock as make and CI.
name: bridge-lite
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pip:
      - -r requirements.lock
      - -e .
