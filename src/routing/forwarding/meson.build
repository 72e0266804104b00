sources += files(
  'computed.cpp',
  'demand_routes.cpp',
  'dependencies.cpp',
  'forwarding.cpp',
  'port_tables.cpp',
  'table_reader.cpp',
  'tables.cpp',
)
