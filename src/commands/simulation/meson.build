sources += files('latency.cpp', 'reports.cpp', 'routings.cpp', 'simulate.cpp')
