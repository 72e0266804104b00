sources += files('scenario.cpp')
subdir('check')
subdir('explain')
subdir('worst_case')
