prefix = get_option('prefix')
places = {'bindir': prefix / get_option('bindir')}

# systemd looks for user units in share/ under every usual prefix, but in lib/ only under /usr.
unit_dir = (prefix == '/usr' ? 'lib' : get_option('datadir')) / 'systemd/user'
dbus_dir = get_option('datadir') / 'dbus-1'

foreach name, folder : {
  'velour.service': unit_dir,
  'velourd.service': unit_dir,
  'org.velour.Velour1.service': dbus_dir / 'services',
}
  configure_file(input: name + '.in', output: name, configuration: places, install_dir: folder)
endforeach

install_data('org.velour.Velour1.xml', install_dir: dbus_dir / 'interfaces')
