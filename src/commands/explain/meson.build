sources += files('explain.cpp', 'gain.cpp', 'limits.cpp', 'picture.cpp', 'sections.cpp')
