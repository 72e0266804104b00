sources += files('foreign.cpp', 'headings.cpp', 'lines.cpp', 'numbers.cpp', 'separator.cpp', 'table.cpp')
