sources += files('finding.cpp', 'latency.cpp', 'reports.cpp', 'routings.cpp', 'simulate.cpp')
