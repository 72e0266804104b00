sources += files('exchanges.cpp', 'nodes.cpp', 'options.cpp', 'schedule.cpp', 'step_traffic.cpp', 'trees.cpp')
