# One program for each folder, which sets `test_sources`. Tests are not optimised, because that builds much faster.
cpp.has_header('doctest/doctest.h', required: true)
# Under a new Clang, doctest names its functions by line, and those clash once a folder is one unit.
doctest_counter = cpp.get_id() == 'clang' ? ['-DDOCTEST_COUNTER=__COUNTER__'] : []
test_options = {
  'include_directories': include_directories('.'),
  'cpp_args': ['-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS'] + doctest_counter,
  'dependencies': cli_dep,
  'override_options': ['optimization=0'] + (get_option('by_folder') ? ['unity=on', 'unity_size=1000'] : []),
  'build_by_default': false,
}
test_support = static_library('test-support', 'support/main.cpp', 'support/support.cpp', kwargs: test_options)

test_programs = []
foreach suite : [
  'core', 'topology', 'traffic', 'formats', 'routing', 'throughput', 'sim', 'check', 'latency', 'collective', 'selection',
  'explain', 'fabric', 'report', 'pictures', 'study', 'cli',
]
  subdir(suite)
  test_programs += executable('test-' + suite, test_sources, link_whole: test_support, kwargs: test_options)
  test(suite, test_programs[-1], workdir: meson.project_source_root(), timeout: 600)
endforeach
alias_target('tests', test_programs, installed)
alias_target('installed', installed)
