# A browser has no installed libraries. Boost, fmt and nlohmann-json are headers on the include path, and nothing that
# the lab compiles uses the others.
add_project_arguments('-fwasm-exceptions', '-msimd128', '-Wno-unused-command-line-argument', language: 'cpp')
foreach name : ['boost', 'nlohmann_json', 'tomlplusplus', 'CLI11']
  meson.override_dependency(name, declare_dependency())
endforeach
meson.override_dependency('fmt', declare_dependency(version: '12'))
