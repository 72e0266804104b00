sources += files('launcher.cpp', 'lines.cpp', 'numbers.cpp', 'separator.cpp', 'table.cpp')
libraries += cpp.find_library('csv', has_headers: 'csv.h')
