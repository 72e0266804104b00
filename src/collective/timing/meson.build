sources += files(
  'crossings.cpp', 'flits.cpp', 'job.cpp', 'packets.cpp', 'profile.cpp', 'ranks.cpp', 'step_loads.cpp', 'timing.cpp',
)
