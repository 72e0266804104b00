sources += files(
  'computed.cpp',
  'definitions.cpp',
  'demand_routes.cpp',
  'dependencies.cpp',
  'forwarding.cpp',
  'table_reader.cpp',
  'tables.cpp',
)
