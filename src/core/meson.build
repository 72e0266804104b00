sources += files('deadline.cpp', 'files.cpp', 'input.cpp', 'killable.cpp', 'memory.cpp', 'parallel.cpp', 'settings.cpp', 'spec.cpp', 'text.cpp')
sources += configure_file(input: 'version.cpp.in', output: 'version.cpp', configuration: {'version': meson.project_version()})
libraries += [dependency('tbb'), dependency('threads')]
subdir('tables')
