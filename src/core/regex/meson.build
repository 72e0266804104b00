sources += files('regex.cpp')
