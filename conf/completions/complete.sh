#!/bin/sh
# complete PROGRAM [WORD...] PARTIAL: what bash, zsh and fish offer for velourctl and velour-render.
# Prints a candidate on each line, with any help after a tab, or the one line ":files".

keys() {
	cat <<'END'
%keys
END
}

switches() {
	cat <<'END'
%switches
END
}

# command|what its arguments are|its options|help
commands() {
	cat <<'END'
up||--engine --autostart --wait|Put the desktop's sound through Velour
down||--autostart|Undo that
status||--follow --json --waybar --device|Show what is on, and where the sound goes
on|effect|--device|Switch Velour or one effect on
off|effect|--device|Switch Velour or one effect off
toggle|effect|--device|Switch Velour or one effect on or off
get|key|--json --device|Print a value
set||--device|Change values
reset||--device|Go back to the config's values
list|key|--all --json --device|Show the keys
help|key|--device|Explain a key or an effect
undo|||Take back the last change
redo|||Make it again
tune||--device|Change the main keys with the arrows
compare|preset|--device|Switch between two sounds, equally loud
eq|||Correct a device with an equaliser
eq import|file device|--device|Read an AutoEQ, Equalizer APO or REW file
eq show|device|--json --device|Draw the correction
eq export|device|--device|Print it as Equalizer APO text
eq clear|device|--device|Remove it
ir|||Correct a device with an impulse response
ir load|file device|--device|Read an impulse response
ir show|device|--json --device|Draw its curve
ir clear|device|--device|Remove it
preset|||Load and save sets of values
preset list||--json --device|Show the presets
preset load|preset|--device|Use a preset
preset save|preset|--device|Save the present values
preset delete|preset||Delete one of your presets
preset next||--device|Use the next preset
preset prev||--device|Use the previous preset
preset show|preset|--json --device|Print a preset
preset import|file||Bring presets over from Easy Effects
device|||Give an output device its own preset
device list||--json|Show the devices
device bind|preset device|--device|Give a device a preset
device unbind|device|--device|Give a device the ordinary settings
app|||Send apps around Velour
app list||--json|Show the apps
app exclude|app||Send an app around Velour
app include|app||Send an app through Velour
action||--device|Fire the action envelope
meter||--json --device|Show levels and cuts, live
edit||--engine|Edit, check and reload the config
check|file|--engine --json|Find mistakes in a config
reload|||Run the config again
export||--json --device|Print the values as a control block
doctor||--json --device|Find out why it doesn't work
END
}

# field KEY_OR_COMMAND NUMBER, of the table on standard input
field() {
	name=$1 awk -F '|' -v n="$2" '$1 == ENVIRON["name"] { print $n }'
}

lines() {
	tr ' ' '\n' | grep .
}

# offer KIND, offer key SUFFIX, or offer value KEY
offer() {
	case $1 in
	effect) switches ;;
	key) keys | awk -F '|' -v end="${2:-}" '{ print $1 end "\t" $3 }' ;;
	value) keys | field "$2" 2 | lines ;;
	preset) velourctl preset list | sed -E 's/  +(\* )?/\t/' ;;
	device) velourctl device list | sed -E 's/^. //; s/  +/\t/' ;;
	app) velourctl app list | sed -E 's/  +/\t/' ;;
	file) echo :files ;;
	esac
}

# Those that follow a prefix such as "preset ", or the first words for "".
subcommands() {
	commands | sed -n "s/^$1\([a-z]*\)|.*|/\1\t/p"
}

complete_velourctl() {
	command='' count=0 skip='' last=''
	while [ $# -gt 1 ]; do
		case $skip:$1:$command in
		--*) skip='' ;;
		:--engine:* | :--device:*) skip=$1 ;;
		:--*) ;;
		*: | *:preset | *:device | *:app | *:eq | *:ir) command=${command:+$command }$1 ;;
		*) count=$((count + 1)) last=$1 ;;
		esac
		shift
	done
	kind=$(commands | field "$command" 2 | lines | sed -n "$((count + 1))p")

	case $skip:$command:$1 in
	--engine:*) echo filter-chain native | lines ;;
	--device:*) offer device ;;
	::-*) echo --help --version --json --device | lines ;;
	:set:*) if [ $((count % 2)) = 0 ]; then offer key; else offer value "$last"; fi ;;
	:*:-*) commands | field "$command" 3 | lines ;;
	::* | :preset:* | :device:* | :app:* | :eq:* | :ir:*) subcommands "${command:+$command }" ;;
	:reset:*) offer key ;;
	*) offer "$kind" ;;
	esac
}

complete_render() {
	previous=''
	while [ $# -gt 1 ]; do
		previous=$1
		shift
	done
	case $previous:$1 in
	-p:* | --preset:*) offer preset ;;
	-f:* | --format:*) echo 24 16 float | lines ;;
	-s:*=* | --set:*=*) offer value "${1%%=*}" | while read -r word; do echo "${1%%=*}=$word"; done ;;
	-s:* | --set:*) offer key = ;;
	*:-*) echo --preset --set --eq --ir --volume --sidechain --learn --tail --format --plot --force --help --version | lines ;;
	*) offer file ;;
	esac
}

program=$1
shift
case $program in
*velour-render) complete_render "$@" ;;
*) complete_velourctl "$@" ;;
esac 2>/dev/null
