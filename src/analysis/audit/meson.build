sources += files('audit.cpp')
