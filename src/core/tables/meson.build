sources += files('launcher.cpp', 'lines.cpp', 'numbers.cpp', 'separator.cpp', 'table.cpp')
