sources += files('capacity.cpp', 'explain.cpp', 'flows.cpp', 'readable_lp.cpp', 'what_if.cpp')
