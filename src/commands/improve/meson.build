sources += files('failures.cpp', 'improve.cpp', 'links.cpp', 'placement.cpp', 'routes.cpp', 'worst_case.cpp')
