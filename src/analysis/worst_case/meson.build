sources += files('by_host.cpp', 'by_terminal.cpp', 'crossings.cpp', 'heaviest_channel.cpp', 'heuristic.cpp', 'hosts.cpp', 'matching.cpp', 'worst_case.cpp')
