sources += files('improve.cpp', 'placement.cpp', 'routes.cpp')
