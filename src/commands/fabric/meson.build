sources += files('jobs.cpp', 'names.cpp', 'paths.cpp', 'rates.cpp')
