sources += files(
  'deadline.cpp', 'files.cpp', 'input.cpp', 'memory.cpp', 'settings.cpp', 'spec.cpp', 'spelling.cpp', 'suggestions.cpp',
  'text.cpp',
)
sources += configure_file(input: 'version.cpp.in', output: 'version.cpp', configuration: {'version': meson.project_version()})
tbb = dependency('tbb', required: get_option('tbb'))
sources += files(tbb.found() ? 'parallel.cpp' : 'no_parallel.cpp')
libraries += tbb
if not for_browser
  sources += files('encoding.cpp')
  libraries += [dependency('threads'), dependency('icu-uc')]
endif
subdir('regex')
subdir('tables')
