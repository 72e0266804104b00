sources += files('addressing.cpp', 'dumps.cpp', 'fabric.cpp')
