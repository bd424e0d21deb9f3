velourd(1)

# NAME

velourd - the service that controls Velour's audio effects

# SYNOPSIS

*velourd* [*--filter* | *--help* | *--version*]

# DESCRIPTION

*velourd* finds Velour in PipeWire or PulseAudio, sets its controls, keeps it in
front of the right device, and saves its settings. *velourctl*(1) or the session
bus starts it when it is needed, so there is no need to run it by hand.

No audio passes through it: if it is killed, the sound plays on. A change that
is made behind its back, with *pw-cli*(1) for one, shows up in it.

# OPTIONS

*--filter*
	Check the config that the service has prepared, and become the PipeWire
	process that runs the effects. The service and its systemd unit use this.

# D-BUS

It owns _org.velour.Velour1_ on the session bus. This lists its members:

	busctl --user introspect org.velour.Velour1 /org/velour/Velour1

# UNITS

Where there is a systemd user manager, these user units are used. Elsewhere the
same commands run as plain processes.

_velourd.service_
	The service.

_velour-filter.service_
	The effects, on PipeWire.

_velour.service_
	Runs *velourctl up* at login. *velourctl up --autostart* enables it.

# SEE ALSO

*velourctl*(1), which also lists the files.
