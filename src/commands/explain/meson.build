sources += files('explain.cpp', 'picture.cpp', 'sections.cpp')
