velour-keys(7)

# NAME

velour-keys - the settings of Velour's audio effects

# VALUES

*velourctl*(1), *velour-render*(1) and presets take keys and values in any letter
case, and in the same way in every locale:

Numbers
	6, -1, 4.5 or 4,5. The unit may follow: 6dB, 2.5kHz, 40%, 300ms, 0.3s.
	1,500 is refused as ambiguous.

Switches
	on or off, yes or no, true or false, 1 or 0.

Choices
	A name such as hard, or its number.

Steps
	2+ or 0.5dB- moves a value, as far as the end of its range. Presets have no
	steps.

A PipeWire config takes only lower-case keys and plain numbers with a decimal
point.

# KEYS

Each key is shown with its default.

%man
# SEE ALSO

*velourctl*(1), *velour-render*(1)
