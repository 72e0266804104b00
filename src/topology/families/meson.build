sources += files(
  'clos.cpp', 'dragonfly.cpp', 'family.cpp', 'fattree.cpp', 'field.cpp',
  'grid.cpp', 'jellyfish.cpp', 'leafspine.cpp', 'diameter_two.cpp',
)
