sources += files('channel_order.cpp', 'failures.cpp', 'links.cpp', 'placement.cpp', 'placement_search.cpp', 'route_search.cpp', 'routes.cpp')
