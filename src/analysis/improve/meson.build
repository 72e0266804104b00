sources += files('channel_order.cpp', 'placement.cpp', 'placement_search.cpp', 'route_search.cpp', 'routes.cpp')
