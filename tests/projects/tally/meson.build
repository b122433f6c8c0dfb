project('tally', 'c', default_options: ['c_std=gnu11', 'warning_level=3', 'b_pie=true'])

cc = meson.get_compiler('c')
assert(cc.has_argument('-fwrapv') and not cc.has_argument('-fno-such-flag'))
config = configuration_data()
config.set10('HAVE_UNISTD_H', cc.has_header('unistd.h'))
config.set10('HAVE_NO_SUCH_HEADER_H', cc.has_header('no_such_header.h'))
config.set10('HAVE_STRNLEN', cc.has_function('strnlen'))
config.set10('HAVE_NO_SUCH_FUNCTION', cc.has_function('no_such_function'))
config.set('SIZEOF_LONG', cc.sizeof('long'))
configure_file(output: 'config.h', configuration: config)

headers = include_directories('include')
counting = shared_library(
  'counting',
  'src/tally.c',
  include_directories: headers,
  dependencies: cc.find_library('m'),
  gnu_symbol_visibility: 'hidden',
  version: '1.0.0',
)
executable(
  'tally',
  'src/main.c',
  include_directories: headers,
  dependencies: dependency('threads'),
  link_with: counting,
)
