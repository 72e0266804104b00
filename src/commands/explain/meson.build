sources += files('explain.cpp', 'gain.cpp', 'picture.cpp', 'sections.cpp')
