sources += files('curve.cpp', 'finding.cpp', 'latency.cpp', 'reports.cpp', 'routings.cpp', 'simulate.cpp')
