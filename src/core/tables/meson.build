sources += files('foreign.cpp', 'headings.cpp', 'launcher.cpp', 'lines.cpp', 'numbers.cpp', 'separator.cpp', 'table.cpp')
