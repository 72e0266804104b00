sources += files(
  'channel_order.cpp', 'failures.cpp', 'links.cpp', 'oblivious.cpp', 'oblivious_lp.cpp', 'placement.cpp',
  'placement_search.cpp', 'route_search.cpp', 'routes.cpp', 'symmetry.cpp',
)
