# Lays the package out whole in the build folder, so that PYTHONPATH=build/python imports it.
python = import('python').find_installation(pure: false)
for_wheel = {'install': get_option('wheel'), 'install_dir': python.get_install_dir() / 'loadline'}

extension = python.extension_module(
  '_core',
  'core.cpp',
  dependencies: [cli_dep, python.dependency(), dependency('pybind11', include_type: 'system')],
  # Calls inside the library stay direct, and its names cannot meet those of another extension.
  link_args: cpp.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  override_options: lightly_optimised,
  install: get_option('wheel'),
  subdir: 'loadline',
)

copies = []
foreach file : [
  '__init__.py', '_call.py', '_core.pyi', '_demand.py', '_display.py', '_network.py', '_plot.py', '_problem.py',
  '_records.py', '_result.py', 'py.typed',
]
  copies += fs.copyfile(file)
  if get_option('wheel')
    python.install_sources(file, subdir: 'loadline', pure: false)
  endif
endforeach

python_package = custom_target(
  output: 'commands.py',
  command: [python, files('../write_commands.py'), meson.current_build_dir()],
  depends: [extension, copies],
  capture: true,
  build_by_default: true,
  kwargs: for_wheel,
)
alias_target('python-package', python_package)
