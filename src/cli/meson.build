sources += files('front.cpp', 'parse.cpp', 'run.cpp')
describe_sources = files('describe/main.cpp')
