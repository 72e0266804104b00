sources += files('channel_order.cpp', 'route_search.cpp', 'routes.cpp')
