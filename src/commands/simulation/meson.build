sources += files('latency.cpp', 'reports.cpp', 'simulate.cpp')
