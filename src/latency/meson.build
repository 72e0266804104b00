sources += files(
  'adaptive.cpp', 'choices.cpp', 'fixed.cpp', 'orbits.cpp', 'latency.cpp', 'routes.cpp', 'sharing.cpp',
  'steered_queue.cpp', 'steering.cpp', 'vc_chain.cpp', 'worms.cpp',
)
