# What scripts/lab builds with.
name: loadline-lab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - emscripten=4.0.9
  - fmt=12
  - libboost-headers
  - meson
  - ninja
  - nlohmann_json
