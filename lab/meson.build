# The library and its bridge to the page, as WebAssembly. scripts/lab makes the page from that.

# Folders that the page never calls, and so need not be compiled.
unused = [
  'analysis_audit', 'analysis_check', 'collective_plan', 'collective_selection',
  'commands_collective', 'commands_selection', 'commands_study', 'latency', 'study',
]
parts = []
foreach level, units : {'2': library_sources, '1': command_sources + files('libraries/fmt.cpp')}
  wanted = []
  foreach unit : units
    is_used = true
    foreach folder : unused
      is_used = is_used and not fs.name(unit).startswith('src_' + folder)
    endforeach
    wanted += is_used ? [unit] : []
  endforeach
  parts += static_library('lab-O' + level, wanted, override_options: ['optimization=' + level], kwargs: shared)
endforeach

bridge = files(
  'bridge/bridge.cpp', 'bridge/catalogue.cpp', 'bridge/diagram.cpp', 'bridge/inquiry.cpp', 'bridge/live_run.cpp',
  'bridge/request.cpp', 'bridge/stand_ins.cpp',
)
executable(
  'engine',
  bridge,
  link_with: parts,
  override_options: ['optimization=1', 'unity=on', 'unity_size=100'],
  link_args: [
    # Any higher level calls Binaryen, and conda-forge's is too old for this compiler. The objects stay optimised.
    '-O0', '-sASSERTIONS=0', '-Wl,--strip-all', '-fwasm-exceptions', '--no-entry',
    '-sMODULARIZE', '-sEXPORT_NAME=createEngine', '-sENVIRONMENT=worker',
    '-sALLOW_MEMORY_GROWTH', '-sALLOW_TABLE_GROWTH', '-sSTACK_SIZE=4MB',
    '-sEXPORTED_FUNCTIONS=_lab_call,_malloc,_free',
    '-sEXPORTED_RUNTIME_METHODS=addFunction,stringToNewUTF8,UTF8ToString',
  ],
  kwargs: shared,
)
