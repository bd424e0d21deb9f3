velourd(1)

# NAME

velourd - the service that controls Velour's audio effects

# SYNOPSIS

*velourd* [*--help* | *--version*]

# DESCRIPTION

*velourd* runs Velour for each output device, sets its controls, and saves its
settings. On PipeWire its helper, velour-router, links the streams. *velourctl*(1) or the session
bus starts it when it is needed, so there is no need to run it by hand.

No audio passes through it: if it is killed, the sound plays on. A change that
is made behind its back, with *pw-cli*(1) for one, shows up in it.

# ENVIRONMENT

*VELOUR_DEBUG*
	If it is set, the log explains each routing decision.

# D-BUS

It owns _org.velour.Velour1_ on the session bus. This lists its members:

	busctl --user introspect org.velour.Velour1 /org/velour/Velour1

# UNITS

Where there is a systemd user manager, these user units are used. Elsewhere the
same commands run as plain processes.

_velourd.service_
	The service. The effects and the router are its children.

_velour.service_
	Runs *velourctl up* at login. *velourctl up --autostart* enables it.

# SEE ALSO

*velourctl*(1), which also lists the files.
