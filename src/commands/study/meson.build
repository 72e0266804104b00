sources += files('compare.cpp', 'design.cpp', 'ranking.cpp', 'study.cpp', 'table.cpp')
