sources += files('audit.cpp', 'host_pairs.cpp')
