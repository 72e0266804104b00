sources += files('commands.cpp')
