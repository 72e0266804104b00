# Benchmark programs are built on demand, never by default.
executable('kernels', 'kernels.cpp', dependencies: loadline_dep, build_by_default: false)
executable('solves', 'solves.cpp', dependencies: loadline_dep, build_by_default: false)
executable('warm_starts', 'warm_starts.cpp', dependencies: loadline_dep, build_by_default: false)
