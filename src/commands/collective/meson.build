sources += files('commands.cpp', 'plan.cpp', 'time.cpp')
