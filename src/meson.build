# What each module may include, besides whatever those may. The build fails on any other include.
module_uses = {
  'core': [],
  'topology': ['core'],
  'traffic': ['topology'],
  'routing': ['traffic'],
  'lp': ['core'],
  'throughput': ['routing', 'traffic', 'lp'],
  'sim': ['routing', 'traffic'],
  'latency': ['throughput', 'sim'],
  'collective': ['throughput', 'sim'],
  'analysis': ['throughput', 'sim', 'collective'],
  'report': ['traffic'],
  'study': ['analysis', 'latency', 'report'],
  'commands': ['study', 'collective'],
  'cli': ['commands'],
}

# Every folder adds its files to `sources` and the libraries that it calls to `libraries`.
libraries = [fmt, boost, json]
library_sources = []
module_table = []
fs = import('fs')
foreach module, used : module_uses
  sources = []
  subdir(module)
  module_table += module + '=' + ','.join(used)

  # Most of a file's compile time goes to the headers that it shares with its neighbours.
  if get_option('by_folder')
    units = {}
    generated = []
    foreach source : sources
      path = meson.global_source_root() / fs.parent(source) / fs.name(source)
      if fs.exists(path)
        unit = fs.parent(source).underscorify() + '.cpp'
        # A relative path lets ccache serve one checkout from another's builds.
        relative = path.replace(meson.current_source_dir() + '/', '')
        units += {unit: units.get(unit, '') + '#include "@0@"\n'.format(relative)}
      else
        generated += source
      endif
    endforeach
    sources = generated
    foreach unit, lines : units
      sources += configure_file(input: 'folder.cpp.in', output: unit, configuration: {'includes': lines})
    endforeach
  endif

  if module == 'cli'
    cli_sources = sources
  elif module == 'commands'
    command_sources = sources
  else
    library_sources += sources
  endif
endforeach

modules_checked = custom_target(
  output: 'modules.checked',
  depfile: 'modules.checked.d',
  command: [find_program('../scripts/check_modules.py'), meson.project_source_root(), '@OUTPUT@', module_table],
)

# Code that only reads options and words results compiles faster so.
lightly_optimised = get_option('optimization') == '0' ? [] : ['optimization=1']
shared = {'include_directories': includes, 'dependencies': libraries}
commands = static_library('loadline-commands', command_sources, override_options: lightly_optimised, kwargs: shared)
library = static_library(
  'loadline',
  library_sources,
  objects: commands.extract_all_objects(recursive: false),
  install: not get_option('wheel'),
  kwargs: shared,
)
loadline_dep = declare_dependency(link_with: library, include_directories: includes, dependencies: libraries)

cli = static_library(
  'loadline-cli',
  cli_sources,
  dependencies: [loadline_dep, dependency('CLI11')],
  override_options: lightly_optimised,
)
cli_dep = declare_dependency(link_with: cli, dependencies: loadline_dep)
