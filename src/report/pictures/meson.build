sources += files(
  'cluster_layout.cpp', 'flow.cpp', 'free_layout.cpp', 'grid_layout.cpp', 'layout.cpp', 'level_layout.cpp', 'matrix.cpp',
  'network.cpp', 'ring_layout.cpp', 'scene.cpp', 'strands.cpp',
)
