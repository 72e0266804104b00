sources += files('improve.cpp', 'routes.cpp')
