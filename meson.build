project(
  'loadline',
  'cpp',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'warning_level=2'],
)

cpp = meson.get_compiler('cpp')
add_project_arguments('-fopenmp-simd', '-Wno-missing-field-initializers', '-Wno-psabi', language: 'cpp')
# The library is position-independent, which would otherwise stop calls between its own functions being inlined.
add_project_arguments('-fno-semantic-interposition', language: 'cpp')
if meson.version().version_compare('>=1.4') and not get_option('debug') and get_option('b_sanitize') == 'none'
  # These versions turn on the standard library's bounds checks, also in the kernels' inner loops.
  add_project_arguments('-U_GLIBCXX_ASSERTIONS', language: 'cpp')
endif
if get_option('by_folder')
  # g++ takes an included .cpp file for a header.
  add_project_arguments(cpp.get_supported_arguments('-Wno-subobject-linkage'), language: 'cpp')
endif

for_browser = host_machine.system() == 'emscripten'
if for_browser
  subdir('lab/libraries')
endif

includes = include_directories('include', 'src')
fmt = dependency('fmt')
if fmt.version().version_compare('>=12')
  # Keeps fmt::format in fmt/core.h, which older versions compile much faster than fmt/format.h.
  add_project_arguments('-DFMT_DEPRECATED_HEAVY_CORE', language: 'cpp')
endif
# Only Boost's headers are used. Meson does not find a copy that comes with no libraries.
boost = dependency('boost', required: false)
if not boost.found()
  cpp.has_header('boost/graph/compressed_sparse_row_graph.hpp', required: true)
endif
json = dependency('nlohmann_json')

subdir('src')
if for_browser
  subdir('lab')
  subdir_done()
endif
loadline = executable('loadline', 'src/cli/main.cpp', modules_checked, dependencies: cli_dep, install: true)

if get_option('python') or get_option('wheel')
  subdir('python/loadline')
endif
if get_option('wheel')
  subdir_done()
endif

# What other programs build against: the public headers alone.
meson.override_dependency(
  'loadline',
  declare_dependency(link_with: library, include_directories: 'include', dependencies: boost),
)
import('pkgconfig').generate(library, description: 'Saturation throughput of interconnection networks')
install_subdir('include/loadline', install_dir: get_option('includedir'))

describe = executable('loadline-describe', describe_sources, dependencies: cli_dep, override_options: ['optimization=0'])
installed = [loadline, measure_programs]
foreach file, folder : {
  'loadline.1': get_option('mandir') / 'man1',
  'loadline.bash': get_option('datadir') / 'bash-completion/completions',
}
  installed += custom_target(output: file, command: [describe, file], capture: true, install: true, install_dir: folder)
endforeach
foreach folder : ['topologies', 'patterns', 'studies']
  install_subdir(folder, install_dir: get_option('datadir') / 'loadline')
endforeach
install_data('README.md', 'LICENSE', install_dir: get_option('datadir') / 'doc/loadline')
install_subdir('docs', install_dir: get_option('datadir') / 'doc/loadline')

if not meson.is_subproject()
  if get_option('tests')
    subdir('tests')
  endif
  subdir('benchmarks')
endif
