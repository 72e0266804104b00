sources += files('by_terminal.cpp', 'heaviest_channel.cpp', 'hosts.cpp', 'longest.cpp', 'matching.cpp', 'worst_case.cpp')
